#include "engine/trace/stats.h"

#include "engine/deliver/backlog.h"

#define IN_STATE " WHERE flow = :flow AND state = :state"

Strs stats_flows(Tx *tx)
{
    return rows_texts(db_query(tx, "SELECT name FROM flows ORDER BY name"), tx_arena(tx));
}

FlowStats stats_of_flow(Tx *tx, const char *flow)
{
    FlowStats stats = {.kind = ""};
    Rows rows = db_query(tx,
                         "SELECT kind, paused, number_in_doubt, (SELECT received FROM arrivals WHERE id = "
                         "(SELECT arrival FROM messages WHERE flow = :flow AND state = 'waiting' "
                         "ORDER BY arrival, id LIMIT 1)) FROM flows WHERE name = :flow",
                         flow);
    rows_next(&rows, &stats.kind, &stats.paused, &stats.number_in_doubt, &stats.oldest_waiting);
    return stats;
}

EndpointStatsList stats_of_endpoints(Tx *tx, const char *flow)
{
    Rows rows =
        db_query(tx,
                 "SELECT id, role, url, identity, receivers, paused, retired, " HAS_BACKLOG ", "
                 "last_poll, last_success, failing_since, retry_at, error, n_too_old, NULLIF(partner, '') "
                 "FROM endpoints e WHERE flow = :flow ORDER BY receivers IS NULL, id",
                 flow);
    EndpointStatsList list = {0};
    EndpointStats one;
    while (rows_next(&rows, &one.id, &one.role, &one.url, &one.identity, &one.receivers, &one.paused,
                     &one.retired, &one.has_backlog, &one.last_poll, &one.last_success, &one.failing_since,
                     &one.retry_at, &one.error, &one.n_too_old, &one.partner))
        list_add(tx_arena(tx), &list, one);
    return list;
}

int64_t stats_count(Tx *tx, StatsSubject subject, const char *flow, const char *state)
{
    if (subject == STATS_MESSAGES)
        return db_number(tx, "SELECT COUNT(*) FROM messages" IN_STATE, flow, state);
    return db_number(tx, "SELECT COUNT(*) FROM deliveries" IN_STATE, flow, state);
}

int64_t stats_count_capped(Tx *tx, StatsSubject subject, const char *flow, const char *state)
{
    const int64_t most = 100000;
    if (subject == STATS_MESSAGES)
        return db_number(tx, "SELECT COUNT(*) FROM (SELECT 1 FROM messages" IN_STATE " LIMIT :most) c", flow,
                         state, most);
    return db_number(tx, "SELECT COUNT(*) FROM (SELECT 1 FROM deliveries" IN_STATE " LIMIT :most) c", flow,
                     state, most);
}

int64_t stats_count_jobs(Tx *tx, const char *flow)
{
    return db_number(tx, "SELECT COUNT(*) FROM marks WHERE flow = :flow AND patient = 0", flow);
}

bool stats_has_unfinished(Tx *tx, const char *flow)
{
    return db_number(
        tx,
        "SELECT EXISTS (SELECT 1 FROM messages WHERE flow = :flow AND state IN ('waiting', 'hospital')) "
        "OR EXISTS (SELECT 1 FROM deliveries WHERE flow = :flow AND state = 'waiting') "
        "OR EXISTS (SELECT 1 FROM deliveries WHERE flow = :flow AND state = 'hospital')",
        flow);
}

bool stats_all_clear(Tx *tx)
{
    Strs flows = stats_flows(tx);
    for (size_t i = 0; i < flows.n; i++)
        if (stats_has_unfinished(tx, flows.items[i].p))
            return false;
    return !db_number(tx, "SELECT COUNT(*) FROM alerts WHERE ended IS NULL "
                          "AND (subject LIKE 'endpoint %' OR subject LIKE 'job %' "
                          "OR subject LIKE 'setting %')");
}

int64_t stats_last_arrival(Tx *tx)
{
    return db_number(tx, "SELECT received FROM arrivals ORDER BY id DESC LIMIT 1");
}
