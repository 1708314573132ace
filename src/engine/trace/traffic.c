#include "engine/trace/traffic.h"

#include "base/clock.h"

void traffic_add(Tx *tx, const char *flow, Traffic traffic)
{
    if (traffic.handled + traffic.refused + traffic.delivered == 0)
        return;
    db_exec(tx,
            "INSERT INTO traffic VALUES (:flow, :hour, :handled, :refused, :delivered), "
            "(:flow, 0, :handled, :refused, :delivered) "
            "ON CONFLICT (flow, hour) DO UPDATE SET handled = traffic.handled + :handled, "
            "refused = traffic.refused + :refused, delivered = traffic.delivered + :delivered",
            flow, PARAM(hour, clock_now() / G_TIME_SPAN_HOUR), traffic.handled, traffic.refused,
            traffic.delivered);
}

Traffic traffic_total(Tx *tx, const char *flow)
{
    Traffic total = {0};
    Rows rows =
        db_query(tx, "SELECT handled, refused, delivered FROM traffic WHERE flow = :flow AND hour = 0", flow);
    rows_next(&rows, &total.handled, &total.refused, &total.delivered);
    return total;
}

void traffic_by_hour(Tx *tx, const char *flow, int64_t first, Traffic *hours, int64_t n_hours)
{
    memset(hours, 0, (size_t)n_hours * sizeof *hours);
    Rows rows = db_query(tx,
                         "SELECT hour, handled, refused, delivered FROM traffic WHERE flow = :flow "
                         "AND hour >= :first AND hour < :end",
                         flow, first, PARAM(end, first + n_hours));
    int64_t hour;
    for (Traffic one; rows_next(&rows, &hour, &one.handled, &one.refused, &one.delivered);)
        hours[hour - first] = one;
}
