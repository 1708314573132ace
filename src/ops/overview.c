#include "ops/overview.h"

#include "engine/hospital/groups.h"
#include "engine/intake/arrival.h"
#include "engine/trace/stats.h"
#include "engine/trace/traffic.h"
#include "engine/upkeep/alert_list.h"
#include "format/json/values.h"
#include "ops/status.h"

enum { HOURS = 24, GROUPS = 10 };

static json_t *count_open(Tx *tx, StatsSubject subject, const char *const *states, const char *flow)
{
    json_t *counts = json_object();
    for (; *states; states++)
        json_object_set_new(counts, *states, json_integer(stats_count_capped(tx, subject, flow, *states)));
    return counts;
}

static json_t *traffic_of(Tx *tx, const char *flow, int64_t now)
{
    int64_t first = now / G_TIME_SPAN_HOUR - (HOURS - 1);
    Traffic hours[HOURS];
    traffic_by_hour(tx, flow, first, hours, HOURS);

    json_t *list = json_array();
    for (int i = 0; i < HOURS; i++)
        json_array_append_new(
            list, json_pack("{so sI sI sI}", "hour", json_time((first + i) * G_TIME_SPAN_HOUR, tx_arena(tx)),
                            "handled", (json_int_t)hours[i].handled, "refused", (json_int_t)hours[i].refused,
                            "delivered", (json_int_t)hours[i].delivered));
    return list;
}

static json_t *partners_of(const Flow *flow)
{
    json_t *names = json_array();
    for (size_t i = 0; flow && i < flow->sides.n; i++)
        json_array_append_new(names, json_string(flow->sides.items[i]->partner));
    return names;
}

static json_t *flow_overview(Tx *tx, const Flow *flow, const char *name, int64_t now)
{
    Arena *arena = tx_arena(tx);
    FlowStats stats = stats_of_flow(tx, name);
    return json_pack("{ss ss sb sb sb so so so so so so so}", "name", name, "kind", stats.kind, "configured",
                     flow != NULL, "paused", stats.paused, "needs_sequence",
                     stats.number_in_doubt && flow && flow->kind->outputs.numbered, "last_arrival",
                     json_time(arrival_last_time(tx, name), arena), "oldest_waiting",
                     json_time(stats.oldest_waiting, arena), "messages",
                     count_open(tx, STATS_MESSAGES, CHOICES("waiting", "held", "hospital"), name),
                     "deliveries", count_open(tx, STATS_DELIVERIES, CHOICES("waiting", "hospital"), name),
                     "partners", partners_of(flow), "endpoints", status_endpoints(tx, flow, name), "traffic",
                     traffic_of(tx, name, now));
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
    Strs alerted = caller_flows_and_hub(tx, caller, NULL);
    json_object_update_new(report, alerts_summary(tx, &alerted));
    return report;
}
