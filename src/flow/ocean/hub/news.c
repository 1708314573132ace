/* What changed entries mean: rows for `to`, and sentences for each OTT's history. */
#include "flow/ocean/hub/entries.h"
#include "flow/ocean/rules/baseline.h"

#include <inttypes.h>

typedef struct {
    const Reconciliation *result;
    Arena *scratch;
    GHashTable *ott_of; /* Where each leg of a changed OTT is now. */
    Table news;
    GString *history;
} NewsWriter;

/* A row, as either side has it. Those of a side that lacks it are NULL. */
typedef void RowChange(NewsWriter *self, const Str *before, const Str *after);

static Str *next_row(Str *rest, size_t n, Arena *arena)
{
    Str *cells = arena_make(arena, Str, n);
    return table_next(rest, cells, n) ? cells : NULL;
}

static bool rows_equal(const Str *a, const Str *b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (!str_equal(a[i], b[i]))
            return false;
    return true;
}

/* Compares the first `n` cells of rows that have one `key`. */
static void compare_rows(NewsWriter *self, Str before, Str after, size_t key, size_t n, RowChange *tell)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    Str rest = before;
    for (Str *row; (row = next_row(&rest, n, self->scratch));)
        g_hash_table_insert(earlier, (void *)arena_copy(self->scratch, row[key]).p, row);
    for (Str *row; (row = next_row(&after, n, self->scratch));) {
        void *was = NULL;
        g_hash_table_steal_extended(earlier, arena_copy(self->scratch, row[key]).p, NULL, &was);
        if (!was || !rows_equal(was, row, n))
            tell(self, was, row);
    }
    for (Str *row; g_hash_table_size(earlier) > 0 && (row = next_row(&before, n, self->scratch));)
        if (g_hash_table_remove(earlier, arena_copy(self->scratch, row[key]).p))
            tell(self, row, NULL);
}

static void add_news(NewsWriter *self, const Str *before, const Str *after, size_t n)
{
    Str cells[N_BASELINE_COLUMNS + 1];
    memcpy(cells, after ? after : before, n * sizeof(Str));
    cells[n] = !before ? STR("added") : after ? STR("updated") : STR("removed");
    table_add(&self->news, cells, n + 1);
}

/* A delta that has merely grown old is no news. */
static void tell_delta(NewsWriter *self, const Str *before, const Str *after)
{
    Date loaded;
    if (after || date_parse(before[DELTA_LOAD_DATE], DATE_DMY, &loaded) != DATE_FINE ||
        date_seconds(&loaded) / DAY_SECONDS >= self->result->first_day)
        add_news(self, before, after, N_BASELINE_COLUMNS);
}

static void tell_line(NewsWriter *self, const Str *before, const Str *after)
{
    add_news(self, before, after, N_LINE_FIELDS);
    GString *out = g_string_append(self->history, self->history->len > 0 ? " " : "");
    string_append(out, (after ? after : before)[LINE_TYPE]);
    const char *joint = ":";
    for (size_t i = LINE_SUGGESTED; after && i <= LINE_DISCHARGED; i++) {
        if (before ? str_equal(before[i], after[i]) : after[i].n == 0)
            continue;
        g_string_append_printf(out, "%s %c ", joint, "SALD"[i - LINE_SUGGESTED]);
        if (before)
            g_string_append_printf(out, "%.*s → ", STR_ARG(before[i].n > 0 ? before[i] : STR("blank")));
        string_append(out, after[i].n > 0 ? after[i] : STR("blank"));
        joint = ",";
    }
    if (before && after && !rows_equal(before, after, LINE_TYPE))
        g_string_append_printf(out, "%s now from %.*s on %.*s, call %.*s", joint, STR_ARG(after[LINE_ORIGIN]),
                               STR_ARG(after[LINE_VESSEL]),
                               STR_ARG(after[LINE_CALL].n > 0 ? after[LINE_CALL] : STR("not found")));
    g_string_append(out, after ? "." : ": the line has gone.");
}

/* NULL for a delta's unit, which cannot be told from its fellows, and for a leg that has been sealed. */
static const char *next_leg_key(const NewsWriter *self, Str *rest, Arena *arena)
{
    Str cells[LEG_ENDS + 1];
    table_next(rest, cells, G_N_ELEMENTS(cells));
    if (cells[LEG_CONTAINER].n == 0 || cell_count(cells[LEG_ENDS + END_TIME]) < self->result->seal)
        return NULL;
    return arena_printf(arena, "%.*s %.*s", STR_ARG(cells[LEG_CONTAINER]),
                        STR_ARG(cells[LEG_ENDS + END_TIME]));
}

static void locate_legs(NewsWriter *self, const EntryChanges *changes, Arena *arena)
{
    bool any_before = false;
    for (size_t i = 0; i < changes->n; i++)
        any_before |= changes->items[i].before && changes->items[i].before->kind == ENTRY_OTT &&
                      changes->items[i].before->body.n > 0;
    for (size_t i = 0; i < changes->n && any_before; i++) {
        const OceanEntry *after = changes->items[i].after;
        for (Str rest = after && after->kind == ENTRY_OTT ? after->body : STR(""); rest.n > 0;) {
            const char *key = next_leg_key(self, &rest, arena);
            if (key)
                g_hash_table_insert(self->ott_of, (void *)key, (void *)after->key);
        }
    }
}

static void tell_departures(NewsWriter *self, const OceanEntry *before)
{
    typedef struct {
        const char *ott;
        int64_t n;
    } Target;
    LIST_OF(Target) targets = {0};
    for (Str rest = before->body; rest.n > 0;) {
        const char *key = next_leg_key(self, &rest, self->scratch),
                   *ott = key ? g_hash_table_lookup(self->ott_of, key) : NULL;
        if (!ott || g_str_equal(ott, before->key))
            continue;
        size_t at = 0;
        while (at < targets.n && targets.items[at].ott != ott)
            at++;
        if (at == targets.n)
            list_add(self->scratch, &targets, (Target){ott});
        targets.items[at].n++;
    }
    for (size_t i = 0; i < targets.n; i++)
        g_string_append_printf(self->history, "%s%" PRId64 " went to %s.", self->history->len > 0 ? " " : "",
                               targets.items[i].n, targets.items[i].ott);
}

void entry_changes_describe(EntryChanges *changes, const Reconciliation *result, Arena *arena)
{
    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    NewsWriter self = {
        result, scratch, arena_table(lasting), {TABLE_CSV, arena_string(lasting)}, arena_string(lasting)};
    locate_legs(&self, changes, lasting);
    for (size_t i = 0; i < changes->n; i++, arena_reset(scratch)) {
        EntryChange *change = &changes->items[i];
        const OceanEntry none = {0}, *before = change->before ? change->before : &none,
                         *after = change->after ? change->after : &none;
        OceanEntryKind kind = change->after ? after->kind : before->kind;
        g_string_truncate(self.news.text, 0);
        g_string_truncate(self.history, 0);
        if (kind == ENTRY_BASELINE) {
            compare_rows(&self, before->body, after->body, DELTA_ID, N_BASELINE_COLUMNS, tell_delta);
            change->baseline_news = arena_copy(arena, str_of_string(self.news.text));
        } else if (kind == ENTRY_OTT) {
            compare_rows(&self, before->head, after->head, LINE_TYPE, N_LINE_FIELDS, tell_line);
            tell_departures(&self, before);
            change->line_news = arena_copy(arena, str_of_string(self.news.text));
            change->history = self.history->len > 0 ? arena_strdup(arena, self.history->str) : NULL;
        }
    }
}
