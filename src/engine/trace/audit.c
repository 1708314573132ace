#include "engine/trace/audit.h"

#include "base/clock.h"
#include "format/json/values.h"

void audit_add(Tx *tx, const char *who, const char *flow, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *action = arena_vprintf(tx_arena(tx), format, args);
    va_end(args);
    db_exec(tx, "INSERT INTO audit VALUES (:id, :flow, :now, :who, :action)", PARAM(id, db_next_id(tx)), flow,
            PARAM(now, clock_now()), who, action);
}

json_t *audit_list(Tx *tx, const Strs *flows, const Page *page)
{
    Ints ids = page_newest_ids(tx, page, flows, NEWEST_OF_FLOW("audit", ""), NULL);
    Rows rows = db_query(
        tx, "SELECT id, flow, time, who, action FROM audit WHERE id IN :ids ORDER BY id DESC", db_ints(&ids));
    json_t *list = json_array();
    const char *flow, *who, *action;
    for (int64_t id, time; rows_next(&rows, &id, &flow, &time, &who, &action);)
        json_array_append_new(list, json_pack("{sI ss so ss ss}", "id", (json_int_t)id, "flow", flow, "time",
                                              json_time(time, tx_arena(tx)), "who", who, "action", action));
    return page_json(page, list, "id", NULL);
}

AuditLines audit_find(Tx *tx, const char *start)
{
    Rows rows = db_query(
        tx, "SELECT time, who, action FROM audit WHERE flow = '' AND action LIKE :start || '%' ORDER BY id",
        start);
    AuditLines lines = {0};
    for (AuditLine line; rows_next(&rows, &line.time, &line.who, &line.action);)
        list_add(tx_arena(tx), &lines, line);
    return lines;
}

void audit_carry_over(Tx *tx, const AuditLine *line)
{
    if (db_number(tx, "SELECT id FROM audit WHERE flow = '' AND time = :time AND action = :action",
                  line->time, line->action))
        return;
    db_exec(tx, "INSERT INTO audit VALUES (:id, '', :time, :who, :action)", PARAM(id, db_next_id(tx)),
            line->time, line->who, line->action);
}
