#include "ops/codes.h"

#include "engine/tables/added_codes.h"
#include "engine/trace/audit.h"
#include "format/json/values.h"

enum { MAX_CODE = 64 };

typedef struct {
    const char *flow;
    AddedCode code;
} CodeEdit;

static void add(Tx *tx, void *arg)
{
    const CodeEdit *edit = arg;
    const AddedCode *code = &edit->code;
    if (added_codes_put(tx, edit->flow, code))
        audit_add(tx, code->who, edit->flow, "added %s to %s", code->code, code->table);
}

static void take_out(Tx *tx, void *arg)
{
    const CodeEdit *edit = arg;
    const AddedCode *code = &edit->code;
    if (!added_codes_remove(tx, edit->flow, code))
        tx_fail(tx, ERROR_NOT_FOUND, "%s is not among the codes that were added to %s", code->code,
                code->table);
    audit_add(tx, code->who, edit->flow, "removed %s from %s", code->code, code->table);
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
    CodeEdit edit = {.flow = flow->name,
                     .code = {.table = table, .code = stored, .who = who, .time = clock_now()}};
    return hub_write(hub, add, &edit, error);
}

bool codes_remove(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
                  GError **error)
{
    g_autofree char *stored = as_stored(code);
    CodeEdit edit = {.flow = flow->name, .code = {.table = table, .code = stored, .who = who}};
    return hub_write(hub, take_out, &edit, error);
}

json_t *codes_list(Tx *tx, const Flow *flow)
{
    const Reading *reading = flow_reading(flow);
    json_t *list = json_array();
    AddedCodes codes = added_codes_list(tx, flow->name);
    for (size_t i = 0; i < codes.n; i++) {
        const AddedCode *code = &codes.items[i];
        json_array_append_new(list,
                              json_pack("{ss ss ss so}", "table", code->table, "code", code->code, "who",
                                        code->who, "added", json_time(code->time, tx_arena(tx))));
    }
    Strs names = reading ? code_tables_names(reading->tables, tx_arena(tx)) : (Strs){0};
    return json_pack("{so so}", "tables", json_texts(names), "items", list);
}
