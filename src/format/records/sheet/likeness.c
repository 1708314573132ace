#include "format/records/sheet/likeness.h"

static bool is_printable_ascii(Str text)
{
    for (size_t i = 0; i < text.n; i++)
        if (!g_ascii_isprint(text.p[i]))
            return false;
    return true;
}

static void judge(Likeness *likeness, const SheetCell *cell, const LayoutField *field, Str text,
                  const FieldContext *silence)
{
    if (text.n == 0)
        return;
    likeness->filled++;
    bool free_text = field->kind == KIND_TEXT && !field->listed && !field->table;
    if (free_text || cell->joined.n > 0 || !is_printable_ascii(text))
        return;
    Str value = sheet_cell_value(cell, field, text, silence->arena);
    if (field_read(field, &value, silence))
        likeness->right++;
    else
        likeness->wrong++;
}

Likeness likeness_of(const Row *row, const Header *header, const Reading *reading, Arena *arena)
{
    const SheetMap *map = reading->layout->sheet;
    FieldContext silence = reading_field_context(reading, arena);
    Likeness likeness = {0};
    for (size_t r = 0; r < map->records.n; r++) {
        const SheetRecord *record = &map->records.items[r];
        for (size_t i = r == 0 ? 0 : reading->layout->n_common; i < record->type->n_fields; i++) {
            const SheetCell *cell = &record->cells[i];
            judge(&likeness, cell, &record->type->fields[i], str_trim(header_text(header, row, cell->column)),
                  &silence);
        }
    }
    return likeness;
}
