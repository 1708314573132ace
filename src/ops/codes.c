#include "ops/codes.h"

#include "engine/trace/audit.h"
#include "format/json/values.h"

enum { MAX_CODE = 64, MAX_ADDED = 5000 };

typedef struct {
    const Flow *flow;
    const char *table, *code, *who;
} Entry;

static void add(Tx *tx, void *arg)
{
    const Entry *entry = arg;
    const char *flow = entry->flow->name;
    if (db_number(tx, "SELECT COUNT(*) FROM codes WHERE flow = :flow", flow) >= MAX_ADDED)
        tx_fail(tx, ERROR_REQUEST,
                "%d codes have been added to %s; move them to a file in its `tables` setting", MAX_ADDED,
                flow);
    if (db_number(tx,
                  "INSERT INTO codes VALUES (:flow, :table, :code, :who, :now) ON CONFLICT DO NOTHING "
                  "RETURNING added",
                  flow, entry->table, entry->code, entry->who, PARAM(now, clock_now())))
        audit_add(tx, entry->who, flow, "added %s to %s", entry->code, entry->table);
}

static void take_out(Tx *tx, void *arg)
{
    const Entry *entry = arg;
    if (!db_number(
            tx,
            "DELETE FROM codes WHERE flow = :flow AND code_table = :table AND code = :code RETURNING added",
            PARAM(flow, entry->flow->name), entry->table, entry->code))
        tx_fail(tx, ERROR_NOT_FOUND, "%s is not among the codes that were added to %s", entry->code,
                entry->table);
    audit_add(tx, entry->who, entry->flow->name, "removed %s from %s", entry->code, entry->table);
}

static char *as_stored(const char *code)
{
    return g_strstrip(g_ascii_strup(code, -1));
}

bool codes_add(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
               GError **error)
{
    const Reading *reading = flow_reading(flow);
    g_autofree char *stored = as_stored(code);
    g_autoptr(GString) shown = g_string_new(NULL);
    string_append_visible(shown, str_of(stored));
    if (!reading || !code_tables_get(reading->tables, table))
        return fail(error, ERROR_NOT_FOUND, "the flow %s has no code table %s", flow->name, table);
    if (shown->len == 0 || shown->len > MAX_CODE || !g_str_equal(shown->str, stored))
        return fail(error, ERROR_REQUEST, "a code must have from 1 to %d characters, all printable",
                    MAX_CODE);
    return hub_write(hub, add, &(Entry){flow, table, stored, who}, error);
}

bool codes_remove(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
                  GError **error)
{
    g_autofree char *stored = as_stored(code);
    return hub_write(hub, take_out, &(Entry){flow, table, stored, who}, error);
}

json_t *codes_list(Tx *tx, const Flow *flow)
{
    const Reading *reading = flow_reading(flow);
    json_t *list = json_array();
    Rows rows =
        db_query(tx, "SELECT code_table, code, who, added FROM codes WHERE flow = :flow ORDER BY 1, 2",
                 PARAM(flow, flow->name));
    const char *table, *code, *who;
    for (int64_t added; rows_next(&rows, &table, &code, &who, &added);)
        json_array_append_new(list, json_pack("{ss ss ss so}", "table", table, "code", code, "who", who,
                                              "added", json_time(added, tx_arena(tx))));
    Strs names = reading ? code_tables_names(reading->tables, tx_arena(tx)) : (Strs){0};
    return json_pack("{so so}", "tables", json_texts(names), "items", list);
}

const char *codes_table_lacking(const Flow *flow, const Problem *problem)
{
    const Reading *reading = flow && problem ? flow_reading(flow) : NULL;
    return reading ? code_tables_missed(reading->tables, problem) : NULL;
}
