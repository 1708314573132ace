#include "ops/overview.h"

#include "engine/hospital/groups.h"
#include "engine/intake/arrival.h"
#include "engine/upkeep/alert_list.h"
#include "format/json/values.h"
#include "ops/status.h"

enum { HOURS = 24, GROUPS = 10 };

static json_t *count_open(Tx *tx, const char *table, const char *const *states, const char *flow)
{
    json_t *counts = json_object();
    for (; *states; states++)
        json_object_set_new(counts, *states, json_integer(status_count(tx, table, flow, *states)));
    return counts;
}

static json_t *traffic_of(Tx *tx, const char *flow, int64_t now)
{
    const char *form = "{so sI sI sI}";
    int64_t first = now / G_TIME_SPAN_HOUR - (HOURS - 1);
    json_int_t counts[HOURS][3] = {0};
    Rows rows = db_query(tx,
                         "SELECT hour, handled, refused, delivered FROM traffic WHERE flow = :flow "
                         "AND hour >= :first AND hour < :end",
                         flow, first, PARAM(end, first + HOURS));
    for (int64_t hour, handled, refused, delivered; rows_next(&rows, &hour, &handled, &refused, &delivered);)
        memcpy(counts[hour - first], (json_int_t[]){handled, refused, delivered}, sizeof counts[0]);

    json_t *list = json_array();
    for (int i = 0; i < HOURS; i++)
        json_array_append_new(
            list, json_pack(form, "hour", json_time((first + i) * G_TIME_SPAN_HOUR, tx_arena(tx)), "handled",
                            counts[i][0], "refused", counts[i][1], "delivered", counts[i][2]));
    return list;
}

static json_t *flow_overview(Tx *tx, const Flow *flow, const char *name, int64_t now)
{
    Arena *arena = tx_arena(tx);
    Rows rows =
        db_query(tx, "SELECT kind, paused, number_in_doubt FROM flows WHERE name = :flow", PARAM(flow, name));
    const char *kind = "";
    bool paused = false, in_doubt = false;
    rows_next(&rows, &kind, &paused, &in_doubt);
    return json_pack("{ss ss sb sb sb so so so so so so}", "name", name, "kind", kind, "configured",
                     flow != NULL, "paused", paused, "needs_sequence",
                     in_doubt && flow && flow->kind->numbers_files, "last_arrival",
                     json_time(arrival_last_time(tx, name), arena), "oldest_waiting",
                     json_time(status_oldest_waiting(tx, name), arena), "messages",
                     count_open(tx, "messages", CHOICES("waiting", "held", "hospital"), name), "deliveries",
                     count_open(tx, "deliveries", CHOICES("waiting", "hospital"), name), "endpoints",
                     status_endpoints(tx, flow, name), "traffic", traffic_of(tx, name, now));
}

json_t *overview_report(Tx *tx, const Config *config, const Caller *caller)
{
    int64_t now = clock_now();
    json_t *flows = json_array();
    Strs shown = status_flows(tx, config), names = {0};
    for (size_t i = 0; i < shown.n; i++) {
        const char *name = shown.items[i].p;
        if (!caller_may_use(caller, name))
            continue;
        list_add(tx_arena(tx), &names, shown.items[i]);
        json_array_append_new(flows, flow_overview(tx, config_flow(config, name), name, now));
    }
    json_t *report = json_pack("{so so so}", "now", json_time(now, tx_arena(tx)), "flows", flows, "groups",
                               groups_list(tx, config, &names, GROUPS));
    json_object_update_new(report, alerts_summary(tx, caller));
    return report;
}
