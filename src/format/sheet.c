#include "format/sheet.h"

static const ProblemDef NO_HEADER = {"no-header",
                                     "Add one, or check that this is the right file and layout."};
static const ProblemDef MISSING_COLUMN = {"missing-column", "Add it, or correct its name."};
static const ProblemDef REPEATED_COLUMN = {"repeated-column", "Remove or rename one of them."};

const char *sheet_column_key(Str name, Arena *arena)
{
    if (!g_utf8_validate_len(name.p, name.n, NULL))
        return "";
    g_autofree char *composed = g_utf8_normalize(name.p, (gssize)name.n, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(composed, -1);
    char *key = arena_alloc(arena, strlen(folded) + 1), *end = key;
    for (const char *p = folded; *p; p++)
        if (!g_ascii_isspace(*p) && *p != '_' && *p != '-')
            *end++ = *p;
    return key;
}

static Header match(const Source *source, char delimiter, Arena *arena)
{
    const SheetMap *map = source->reading->layout->sheet;
    Header header = {delimiter, source->line, arena_make(arena, int, map->columns.n), source->row.n_cells};
    for (size_t c = 0; c < map->columns.n; c++)
        header.cell_of[c] = NO_COLUMN;
    for (size_t i = 0; i < header.n_cells; i++) {
        const char *key = source->row.cells[i].n ? sheet_column_key(source->row.cells[i], source->arena) : "";
        for (size_t c = 0; c < map->columns.n && *key; c++) {
            if (!g_str_equal(key, map->columns.items[c].key))
                continue;
            if (header.cell_of[c] != NO_COLUMN)
                header.repeated = map->columns.items[c].name;
            header.cell_of[c] = (int)i;
        }
    }
    for (size_t c = 0; c < map->columns.n; c++) {
        header.n_found += header.cell_of[c] != NO_COLUMN;
        header.n_missing += header.cell_of[c] == NO_COLUMN && !map->columns.items[c].omittable;
    }
    return header;
}

static bool is_complete(const Header *header)
{
    return header->n_found > 0 && header->n_missing == 0;
}

bool header_try(Source *source, Header *best, Arena *arena)
{
    for (const char *delimiter = DELIMITERS "^"; *delimiter; delimiter++) {
        if (!source_cut(source, *delimiter))
            continue;
        source_decode_row(source, *delimiter);
        Header header = match(source, *delimiter, arena);
        if (is_complete(&header) != is_complete(best) ? is_complete(&header) : header.n_found > best->n_found)
            *best = header;
    }
    return is_complete(best);
}

bool header_report_faults(const Header *header, const SheetMap *map, const char *file, Problems *problems)
{
    if (header->n_found == 0) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t c = 0; c < map->columns.n; c++)
            g_string_append_printf(names, "%s%s", c > 0 ? ", " : "", map->columns.items[c].name);
        problem_add(problems, &NO_HEADER, (Place){file},
                    "The file has no header row that names the column%s %s.", plural((int64_t)map->columns.n),
                    names->str);
        return true;
    }
    for (size_t c = 0; c < map->columns.n; c++)
        if (header->cell_of[c] == NO_COLUMN && !map->columns.items[c].omittable)
            problem_add(problems, &MISSING_COLUMN, (Place){file, header->line, map->columns.items[c].name},
                        "The header lacks this column.");
    if (header->repeated)
        problem_add(problems, &REPEATED_COLUMN, (Place){file, header->line, header->repeated},
                    "The header has this column twice, and either could be meant.");
    return header->n_missing > 0 || header->repeated;
}

Str waybill_part(Str number, WaybillPart part, Arena *arena)
{
    enum { SERIAL_DIGITS = 8 };
    if (part == WAYBILL_WHOLE)
        return number;
    char *packed = arena_alloc(arena, number.n + 1);
    size_t n = 0, split = 0;
    for (size_t i = 0; i < number.n; i++) {
        if (number.p[i] != '-' && number.p[i] != ' ')
            packed[n++] = number.p[i];
        else if (split == 0)
            split = n;
    }
    /* Counting from the right leaves a prefix that has lost its zeros short, and so reported. */
    if (split == 0 || split > 3)
        split = n > SERIAL_DIGITS ? n - SERIAL_DIGITS : 0;
    while (split > 0 && (packed[split] & 0xc0) == 0x80)
        split--;
    return part == WAYBILL_PREFIX ? (Str){packed, split} : (Str){packed + split, n - split};
}

bool sheet_record_is_blank(const SheetRecord *record, size_t n_common, const Header *header, const Row *row)
{
    bool has_column = false;
    for (size_t i = n_common; i < record->type->n_fields; i++) {
        if (str_trim(sheet_cell_as_cut(&record->cells[i], header, row)).n > 0)
            return false;
        has_column |= record->cells[i].column != NO_COLUMN;
    }
    return has_column;
}

void sheet_name_column(const SheetMap *map, const SheetCell *cell, Problems *problems, size_t first)
{
    for (size_t i = first; i < problems->n && cell->column != NO_COLUMN; i++) {
        Problem *problem = &problems->items[i];
        const char *column = map->columns.items[cell->column].name;
        if (!g_str_equal(column, problem->field))
            problem->message =
                arena_printf(problems->arena, "%s It is in the column \"%s\".", problem->message, column);
    }
}
