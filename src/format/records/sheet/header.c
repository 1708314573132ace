#include "format/records/sheet/header.h"

static const ProblemDef NO_HEADER = {"no-header", "Add one, or check that this is the right file and layout.",
                                     .partner_advice = "Add one, or check that this is the right file."};
static const ProblemDef MISSING_COLUMN = {"missing-column", "Add it, or correct its name."};
static const ProblemDef GARBLED_HEADER = {
    "bad-encoding", "Name the file's character set in `encoding`, such as windows-1252.",
    .partner_advice = "Save the file as UTF-8, or tell us its character set."};
static const ProblemDef REPEATED_COLUMN = {
    "repeated-column", "Remove or rename one of them, or say in the layout which is meant, with `nth`.",
    .partner_advice = "Remove or rename one of them."};

/* The cells of a row that have one column's name. */
typedef struct {
    size_t n_alike, n_exact;
} Namesakes;

/* Counts a cell whose name is like the column's, and says whether it is the best so far. */
static bool is_best_namesake(Namesakes *seen, const SheetColumn *column, Str name)
{
    seen->n_alike++;
    if (column->nth > 0)
        return seen->n_alike == column->nth;
    bool exact = str_is(str_trim(name), column->name);
    seen->n_exact += exact;
    return exact || seen->n_exact == 0;
}

static Header match(const Source *source, char delimiter, Arena *arena)
{
    const SheetMap *map = source->reading->layout->sheet;
    Header header = {delimiter, source->line, arena_make(arena, int, map->columns.n), source->row.n_cells};
    g_autofree Namesakes *seen = g_new0(Namesakes, map->columns.n);
    for (size_t c = 0; c < map->columns.n; c++)
        header.cell_of[c] = NO_COLUMN;
    for (size_t i = 0; i < header.n_cells; i++) {
        Str name = source->row.cells[i];
        header.garbled |= name.n > 0 && !g_utf8_validate_len(name.p, name.n, NULL);
        const char *key = name.n > 0 ? sheet_column_key(name, source->arena) : "";
        for (size_t c = 0; c < map->columns.n && *key; c++) {
            const SheetColumn *column = &map->columns.items[c];
            if (g_str_equal(key, column->key) && is_best_namesake(&seen[c], column, name))
                header.cell_of[c] = (int)i;
        }
    }
    for (size_t c = 0; c < map->columns.n; c++) {
        const SheetColumn *column = &map->columns.items[c];
        header.n_found += header.cell_of[c] != NO_COLUMN;
        header.n_missing += header.cell_of[c] == NO_COLUMN && !column->omittable;
        if (column->nth == 0 && seen[c].n_alike > 1 && seen[c].n_exact != 1)
            header.repeated = column->name;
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
    if (header->garbled && header->n_missing > 0)
        problem_add(problems, &GARBLED_HEADER, (Place){file, header->line},
                    "Some names in the header cannot be read as text.");
    for (size_t c = 0; c < map->columns.n; c++)
        if (header->cell_of[c] == NO_COLUMN && !map->columns.items[c].omittable)
            problem_add(problems, &MISSING_COLUMN, (Place){file, header->line, map->columns.items[c].name},
                        map->columns.items[c].nth > 1 ? "The header has this column too few times."
                                                      : "The header lacks this column.");
    if (header->repeated)
        problem_add(problems, &REPEATED_COLUMN, (Place){file, header->line, header->repeated},
                    "The header has this column twice, and either could be meant.");
    return header->n_missing > 0 || header->repeated;
}
