#include "engine/trace/audit.h"

#include "base/clock.h"

void audit_add(Tx *tx, const char *who, const char *flow, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *action = arena_vprintf(tx_arena(tx), format, args);
    va_end(args);
    db_exec(tx, "INSERT INTO audit VALUES (:id, :flow, :now, :who, :action)", PARAM(id, db_next_id(tx)), flow,
            PARAM(now, clock_now()), who, action);
}
