#include "engine/traffic.h"

#include "base/clock.h"

void traffic_add(Tx *tx, const char *flow, Traffic traffic)
{
    if (traffic.handled + traffic.refused + traffic.delivered == 0)
        return;
    db_exec(tx,
            "INSERT INTO traffic VALUES (:flow, :hour, :handled, :refused, :delivered) "
            "ON CONFLICT (flow, hour) DO UPDATE SET handled = traffic.handled + :handled, "
            "refused = traffic.refused + :refused, delivered = traffic.delivered + :delivered",
            flow, clock_now() / G_TIME_SPAN_HOUR, traffic.handled, traffic.refused, traffic.delivered);
}
