#include "flow/trips/hub/loads.h"

#include "engine/config.h"
#include "ops/json.h"

static json_t *jobs_of(const Trip *trip, Arena *arena)
{
    json_t *jobs = json_array();
    Orders orders = trip_orders(trip, arena);
    for (size_t i = 0; i < orders.n; i++) {
        const Order *order = orders.items[i];
        json_array_append_new(jobs, json_pack("{ss ss sI ss ss ss ss}", "id", order->oms_ref, "type", "D",
                                              "sequence", (json_int_t)g_ascii_strtoll(order->stop, NULL, 10),
                                              "name", order->name, "address", order->address, "phone",
                                              order->phone, "instructions", order->instructions));
    }
    return jobs;
}

void loads_hand_over(Work *work, const Trip *trip)
{
    if (!work->owner->next || !trip->known)
        return;
    const Heading *heading = &trip->heading;
    bool gone = trip->deleted || !*heading->driver;
    const char *id = arena_printf(work->arena, "%s-%s", heading->schedule, heading->trip_id);
    json_auto_t *load = gone ? json_pack("{ss sb}", "id", id, "deleted", true)
                             : json_pack("{ss ss ss ss% so}", "id", id, "driver", heading->driver, "vehicle",
                                         heading->vehicle, "date", heading->depart,
                                         strcspn(heading->depart, "T"), "jobs", jobs_of(trip, work->arena));
    const char *text = json_indented(load, work->arena);
    const char *source = arena_printf(work->arena, "%s\n%s", work->owner->next->name, text);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    bool is_news =
        gone ? db_number(work->tx, "DELETE FROM trip_loads WHERE flow = :flow AND trip = :trip RETURNING 1",
                         work->flow, trip->key)
             : db_number(work->tx,
                         "INSERT INTO trip_loads VALUES (:flow, :trip, :digest) ON CONFLICT (flow, trip) "
                         "DO UPDATE SET digest = :digest WHERE trip_loads.digest <> :digest RETURNING 1",
                         work->flow, trip->key, (const char *)digest);
    if (is_news)
        work_hand_over(work, &(Output){.name = "load.json", .body = str_of(text), .message = trip->message});
}
