#include "ops/audit.h"

#include "format/json/values.h"

json_t *audit_list(Tx *tx, const Caller *caller, const char *flow, const Page *page)
{
    Strs flows = caller_flows(tx, caller, flow);
    if (!flow && caller->role == AS_ADMIN && caller->flows.n == 0)
        list_add(tx_arena(tx), &flows, STR(""));
    Ints ids = page_newest_ids(tx, page, &flows, NEWEST_OF_FLOW("audit", ""), NULL);

    json_t *list = json_array();
    Rows rows = db_query(
        tx, "SELECT id, flow, time, who, action FROM audit WHERE id IN :ids ORDER BY id DESC", db_ints(&ids));
    const char *its_flow, *who, *action;
    for (int64_t id, time; rows_next(&rows, &id, &its_flow, &time, &who, &action);)
        json_array_append_new(list,
                              json_pack("{sI ss so ss ss}", "id", (json_int_t)id, "flow", its_flow, "time",
                                        json_time(time, tx_arena(tx)), "who", who, "action", action));
    return page_json(page, list, "id", NULL);
}
