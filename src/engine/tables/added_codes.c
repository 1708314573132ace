#include "engine/tables/added_codes.h"

enum { MAX_ADDED = 5000 };

AddedCodes added_codes_list(Tx *tx, const char *flow)
{
    Rows rows =
        db_query(tx, "SELECT code_table, code, who, added FROM codes WHERE flow = :flow ORDER BY 1, 2", flow);
    AddedCodes codes = {0};
    for (AddedCode code; rows_next(&rows, &code.table, &code.code, &code.who, &code.time);)
        list_add(tx_arena(tx), &codes, code);
    return codes;
}

/* A snapshot's version is the store's last id, so each change of a code must spend one. */
static void advance_version(Tx *tx)
{
    db_next_id(tx);
}

static bool insert(Tx *tx, const char *flow, const AddedCode *code)
{
    advance_version(tx);
    return db_number(
        tx, "INSERT INTO codes VALUES (:flow, :table, :code, :who, :time) ON CONFLICT DO NOTHING RETURNING 1",
        flow, code->table, code->code, code->who, code->time);
}

bool added_codes_put(Tx *tx, const char *flow, const AddedCode *code)
{
    if (db_number(tx, "SELECT COUNT(*) FROM codes WHERE flow = :flow", flow) >= MAX_ADDED)
        tx_fail(tx, ERROR_REQUEST,
                "%d codes have been added to %s; move them to a file in its `tables` setting", MAX_ADDED,
                flow);
    return insert(tx, flow, code);
}

bool added_codes_remove(Tx *tx, const char *flow, const AddedCode *code)
{
    advance_version(tx);
    return db_number(
        tx, "DELETE FROM codes WHERE flow = :flow AND code_table = :table AND code = :code RETURNING 1", flow,
        code->table, code->code);
}

void added_codes_copy(Tx *tx, const char *flow, const AddedCodes *codes)
{
    for (size_t i = 0; i < codes->n; i++)
        insert(tx, flow, &codes->items[i]);
}

void added_codes_load(Tx *tx, const Flow *flow)
{
    LIST_OF(const Reading *) readings = {0};
    for (size_t i = 0; i < flow->all_settings.n; i++) {
        const Reading *reading = flow_reading_in(flow, flow->all_settings.items[i]);
        if (reading)
            list_add(tx_arena(tx), &readings, reading);
    }
    if (readings.n == 0)
        return;

    Rows rows = db_query(
        tx,
        "SELECT s.last_id, c.code_table || ' ' || c.code FROM store s LEFT JOIN codes c ON c.flow = :flow",
        PARAM(flow, flow->name));
    Strs codes = {0};
    int64_t version = 0;
    for (Str code; rows_next(&rows, &version, &code);)
        if (code.n > 0)
            list_add(tx_arena(tx), &codes, code);
    for (size_t i = 0; i < readings.n; i++)
        code_tables_set_added(readings.items[i]->tables, codes, version);
}
