#include "format/records/sheet/values.h"

#include "format/records/field/plain.h"
#include "format/records/sheet/sheet.h"

static bool is_printable_ascii(Str value)
{
    for (size_t i = 0; i < value.n; i++)
        if (!g_ascii_isprint(value.p[i]))
            return false;
    return true;
}

static void check_value(const SheetCell *cell, const LayoutField *field, Str *value,
                        const FieldContext *context)
{
    bool is_ascii = is_printable_ascii(*value);
    if (is_ascii && sheet_cell_is_direct(cell) && is_plain(&field->plain, *value))
        return;
    *value = str_trim(*value);
    if (!is_ascii && !field_clean(field, value, context))
        return;
    *value = sheet_cell_value(cell, field, *value, context->arena);
    if (field_read(field, value, context) && field_may_warn(field))
        field_warn(field, *value, context);
}

void sheet_check_values(const Layout *layout, Str *values, const FieldContext *context)
{
    const SheetRecord *record = &layout->sheet->records.items[0];
    for (size_t i = 0; i < record->type->n_fields; i++)
        check_value(&record->cells[i], &record->type->fields[i], &values[i], context);
}
