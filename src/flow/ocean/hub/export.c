/* The entries as the sheets that the command writes, though in another order. */
#include "flow/ocean/hub/views.h"
#include "flow/ocean/rules/baseline.h"

enum { ENTRIES_A_READ = 500 };

const char *const export_names[] = {"otts", "legs", "baseline", "exceptions", NULL};

static void copy_rows(Str rows, size_t width, Table *table)
{
    for (Str cells[N_BASELINE_COLUMNS]; table_next(&rows, cells, width);)
        table_add(table, cells, width);
}

static void write_lines(Work *work G_GNUC_UNUSED, const OceanEntry *entry, Table *table)
{
    copy_rows(entry->head, N_LINE_FIELDS, table);
}

static void write_baseline(Work *work G_GNUC_UNUSED, const OceanEntry *entry, Table *table)
{
    copy_rows(entry->body, N_BASELINE_COLUMNS, table);
}

/* Of exceptions, only a scheduled vessel's loads with no call: the other legs are on OTTs, or are not listed.
 */
static void write_legs(Work *work, const OceanEntry *entry, Table *table)
{
    bool counts = entry->kind == ENTRY_OTT;
    Str leg[N_LEG_CELLS] = {0};
    const Str *origin = leg_end(leg, ORIGIN), *destination = leg_end(leg, DESTINATION);
    for (Str rest = entry->body; table_next(&rest, leg, N_LEG_CELLS);) {
        if (!counts &&
            (origin[END_CALL].n > 0 || (entry->standing != NO_ORIGIN && entry->standing != BAD_PIN)))
            continue;
        char time[DATE_TEXT_ROOM];
        const Str cells[] = {leg[LEG_CONTAINER],
                             time_text(cell_count(origin[END_TIME]), time),
                             origin[END_CALL],
                             origin[END_RULE],
                             destination[END_CALL],
                             destination[END_RULE],
                             str_of(counts ? entry->key : "")};
        for (int64_t n = counts ? 1 : leg_units(work, leg); n > 0; n--)
            table_add(table, cells, G_N_ELEMENTS(cells));
    }
}

static void write_exceptions(Work *work G_GNUC_UNUSED, const OceanEntry *entry, Table *table)
{
    Str group[N_GROUP_CELLS], leg[N_LEG_CELLS], head = entry->head;
    table_next(&head, group, N_GROUP_CELLS);
    const Str *move = leg_end(leg, str_is(group[GROUP_END], "origin") ? ORIGIN : DESTINATION);
    for (Str rest = entry->body; table_next(&rest, leg, N_LEG_CELLS);) {
        const Str cells[] = {move[END_FILE], move[END_LINE], leg[LEG_CONTAINER], group[GROUP_CODE],
                             group[GROUP_MESSAGE]};
        table_add(table, cells, G_N_ELEMENTS(cells));
    }
}

static void write_entries(Work *work, OceanEntryKind kind,
                          void (*write)(Work *work, const OceanEntry *entry, Table *table), Table *table)
{
    g_autoptr(Arena) scratch = arena_new();
    Arena *before = tx_swap_arena(work->tx, scratch);
    for (const char *after = ""; after; arena_reset(scratch)) {
        Rows rows = db_query(work->tx,
                             "SELECT " ENTRY_COLUMNS
                             ", CASE WHEN :bodies = 1 THEN body ELSE '' END FROM ocean_entries "
                             "WHERE flow = :flow AND shelf = :kind AND key > :after ORDER BY key LIMIT :n",
                             PARAM(bodies, (int)(write != write_lines)), work->flow, (int)kind, after,
                             PARAM(n, (int)ENTRIES_A_READ));
        OceanEntry entry = {0};
        for (size_t i = 0; i < rows.n && entry_next(&rows, &entry); i++)
            write(work, &entry, table);
        after = rows.n == ENTRIES_A_READ ? arena_strdup(work->arena, entry.key) : NULL;
    }
    tx_swap_arena(work->tx, before);
}

Str export_sheet(Work *work, const char *name)
{
    Table table = {TABLE_CSV, arena_string(work->arena)};
    if (g_str_equal(name, "otts")) {
        table_add_names(&table, LINE_COLUMNS);
        write_entries(work, ENTRY_OTT, write_lines, &table);
    } else if (g_str_equal(name, "legs")) {
        table_add_names(&table, LEG_COLUMNS);
        write_entries(work, ENTRY_OTT, write_legs, &table);
        write_entries(work, ENTRY_EXCEPTIONS, write_legs, &table);
    } else if (g_str_equal(name, "baseline")) {
        table_add_names(&table, BASELINE_COLUMNS);
        write_entries(work, ENTRY_BASELINE, write_baseline, &table);
    } else {
        table_add_names(&table, EXCEPTION_COLUMNS);
        write_entries(work, ENTRY_EXCEPTIONS, write_exceptions, &table);
    }
    return str_of_string(table.text);
}
