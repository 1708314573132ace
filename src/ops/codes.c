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

/* Those of every side's layout. A code that is added counts for all sides. */
static Strs table_names(const Flow *flow, Arena *arena)
{
    Strs names = {0};
    GHashTable *seen = arena_table(arena);
    for (size_t s = 0; s < flow->all_settings.n; s++) {
        const Reading *reading = flow_reading_in(flow, flow->all_settings.items[s]);
        Strs its = reading ? code_tables_names(reading->tables, arena) : (Strs){0};
        for (size_t i = 0; i < its.n; i++)
            if (g_hash_table_add(seen, (void *)its.items[i].p))
                list_add(arena, &names, its.items[i]);
    }
    return names;
}

static bool has_table(const Flow *flow, const char *table)
{
    for (size_t s = 0; s < flow->all_settings.n; s++) {
        const Reading *reading = flow_reading_in(flow, flow->all_settings.items[s]);
        if (reading && code_tables_get(reading->tables, table))
            return true;
    }
    return false;
}

bool codes_add(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
               GError **error)
{
    g_autofree char *stored = as_stored(code);
    g_autoptr(GString) shown = g_string_new(NULL);
    string_append_visible(shown, str_of(stored));
    if (!has_table(flow, table))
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
    json_t *list = json_array();
    AddedCodes codes = added_codes_list(tx, flow->name);
    for (size_t i = 0; i < codes.n; i++) {
        const AddedCode *code = &codes.items[i];
        json_array_append_new(list,
                              json_pack("{ss ss ss so}", "table", code->table, "code", code->code, "who",
                                        code->who, "added", json_time(code->time, tx_arena(tx))));
    }
    return json_pack("{so so}", "tables", json_texts(table_names(flow, tx_arena(tx))), "items", list);
}
