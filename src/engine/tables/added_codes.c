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

static bool insert(Tx *tx, const char *flow, const AddedCode *code)
{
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
    return db_number(
        tx, "DELETE FROM codes WHERE flow = :flow AND code_table = :table AND code = :code RETURNING 1", flow,
        code->table, code->code);
}

void added_codes_copy(Tx *tx, const char *flow, const AddedCodes *codes)
{
    for (size_t i = 0; i < codes->n; i++)
        insert(tx, flow, &codes->items[i]);
}
