#include "flow/ocean/rules/tables.h"

#include "flow/ocean/rules/allot.h"
#include "flow/ocean/rules/baseline.h"

const char *const rule_names[] = {"", "site", "pool", "omitted-site", "omitted-pool", "pinned"};

const char *const fault_codes[] = {"",          "unscheduled-vessel",
                                   "no-origin", "no-destination",
                                   "no-load",   "no-discharge",
                                   "bad-pin",   "too-many-units",
                                   "sealed",    NULL};

Str time_text(int64_t seconds, char buffer[static DATE_TEXT_ROOM])
{
    Date date = date_of_seconds(seconds);
    size_t n = date_format(&date, DATE_UNSTATED, buffer).n;
    Str end = date.second == 0 ? STR(":00Z") : STR("Z");
    memcpy(buffer + n, end.p, end.n);
    return (Str){buffer, n + end.n};
}

Str move_date(const Move *move, char buffer[static DATE_TEXT_ROOM])
{
    if (!move->whole_day)
        return STR("");
    int64_t day = zone_day(move->where->site->zone, move->time);
    return str_head(time_text(day * DAY_SECONDS, buffer), strlen("2026-03-03"));
}

/* OTTs */

void line_cells(const Line *line, LineCells *out)
{
    const Ott *ott = line->ott;
    const Str cells[N_LINE_FIELDS] = {ott->id,
                                      ott->is_auto ? STR("Y") : STR("N"),
                                      ott->operator_->text,
                                      ott->vessel->name->text,
                                      ott->call_id,
                                      ott->origin->name->text,
                                      ott->destination ? ott->destination->name->text : STR(""),
                                      line->type->text,
                                      cell_of_count(line->suggested, out->figures[0]),
                                      cell_of_count(line->approved, out->figures[1]),
                                      cell_of_count(line->loaded, out->figures[2]),
                                      cell_of_count(line->discharged, out->figures[3])};
    memcpy(out->cells, cells, sizeof cells);
}

static int by_type(const void *a, const void *b)
{
    return str_compare((*(const Line *const *)a)->type->text, (*(const Line *const *)b)->type->text);
}

Lines ott_standing_lines(const Ott *ott, Arena *arena)
{
    Lines lines = {0};
    for (size_t i = 0; i < ott->lines.n; i++)
        if (!ott->lines.items[i]->cancelled)
            list_add(arena, &lines, ott->lines.items[i]);
    list_sort(&lines, by_type);
    return lines;
}

void tables_write_otts(const Reconciliation *self, Table *table)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GPtrArray) otts = g_ptr_array_new();
    for (size_t v = 0; v < self->world->vessels.n; v++)
        for (size_t i = 0; i < self->world->vessels.items[v]->otts.n; i++)
            g_ptr_array_add(otts, self->world->vessels.items[v]->otts.items[i]);
    g_ptr_array_sort(otts, ott_compare);
    table_add_names(table, LINE_COLUMNS);
    for (size_t i = 0; i < otts->len; i++, arena_reset(scratch)) {
        Lines lines = ott_standing_lines(otts->pdata[i], scratch);
        for (size_t l = 0; l < lines.n; l++) {
            LineCells row;
            line_cells(lines.items[l], &row);
            table_add(table, row.cells, N_LINE_FIELDS);
        }
    }
}

/* Legs and the baseline */

/* Legs stand by container, so each names other calls and another OTT than the last. */
static void fetch_names(const LegRun *run, size_t i)
{
    enum { STEP = 4 };
    const Leg *far = &run->items[MIN(i + 2 * STEP, run->n - 1)],
              *near = &run->items[MIN(i + STEP, run->n - 1)];
    __builtin_prefetch(far->line);
    __builtin_prefetch(near->line ? near->line->ott : NULL);
    for (End end = ORIGIN; end <= DESTINATION; end++) {
        __builtin_prefetch(far->calls[end]);
        __builtin_prefetch(near->calls[end] ? near->calls[end]->id : NULL);
    }
}

void tables_write_legs(const Reconciliation *self, Table *table)
{
    table_add_names(table, LEG_COLUMNS);
    for (const LegRun *run = self->legs.runs.items; run < self->legs.runs.items + self->legs.runs.n; run++) {
        for (size_t i = 0; i < run->n; i++) {
            const Leg *leg = &run->items[i];
            fetch_names(run, i);
            if (!leg_is_listed(self, leg))
                continue;
            char number[MAX_CONTAINER], time[DATE_TEXT_ROOM];
            const Str cells[] = {container_unpack(leg->moves[ORIGIN].container, number),
                                 time_text(leg->moves[ORIGIN].time, time),
                                 call_id(leg->calls[ORIGIN]),
                                 str_of(rule_names[leg->rules[ORIGIN]]),
                                 call_id(leg->calls[DESTINATION]),
                                 str_of(rule_names[leg->rules[DESTINATION]]),
                                 leg->line ? leg->line->ott->id : STR("")};
            table_add(table, cells, G_N_ELEMENTS(cells));
        }
    }
}

static int by_name(const void *a, const void *b)
{
    return str_compare((*(Vessel *const *)a)->name->text, (*(Vessel *const *)b)->name->text);
}

void tables_write_baseline(const Reconciliation *self, Table *table)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GPtrArray) vessels = g_ptr_array_new();
    for (size_t v = 0; v < self->world->vessels.n; v++)
        g_ptr_array_add(vessels, self->world->vessels.items[v]);
    g_ptr_array_sort(vessels, by_name);
    table_add_names(table, BASELINE_COLUMNS);
    for (size_t v = 0; v < vessels->len; v++, arena_reset(scratch)) {
        const VesselLegs *legs = &self->by_vessel[((const Vessel *)vessels->pdata[v])->number];
        for (const Delta *delta = baseline_of(self, legs, scratch); delta; delta = delta->next)
            delta_write(delta, table);
    }
}

/* Exceptions */

const char *fault_message(const Move *move, Arena *arena)
{
    const char *vessel = move->where->lane->vessel->name->text.p, *site = move->where->site->name->text.p;
    if (!*vessel)
        return "The move names no vessel. Send it again with one.";
    switch ((MoveFault)move->fault) {
    case UNSCHEDULED_VESSEL:
        return arena_printf(
            arena,
            "Vessel %s has no calls around this move. Send its schedule or ignore it if it is a barge.",
            vessel);
    case NO_LOAD:
        return arena_printf(arena,
                            "Discharged from %s at %s with no load before it. Ask for the missing load.",
                            vessel, site);
    case NO_DISCHARGE:
        return arena_printf(arena, "Loaded on %s and then seen elsewhere. Ask for the missing discharge.",
                            vessel);
    case BAD_PIN:
        return arena_printf(
            arena, "It is pinned to a call that %s does not have%s. Pin another or take the pin out.", vessel,
            move->kind == DISCHARGE ? " after the origin" : "");
    case TOO_MANY_UNITS:
        return "The deltas have more than five million units in all. Reconcile fewer at a time.";
    case AFTER_SEAL:
        return "Its load had been sealed before this discharge came. It counts in L and not in D.";
    default:
        return arena_printf(arena,
                            "No call of %s at or near %s fits this %s. Check the site and the schedule.",
                            vessel, site, move->kind == LOAD ? "load" : "discharge");
    }
}

typedef struct {
    const char *file;
    int64_t line;
    const Move *move;
    const Problem *problem; /* In its place. */
} Exception;

static int by_place(const void *a, const void *b)
{
    const Exception *x = a, *y = b;
    int order = x->file == y->file ? 0 : strcmp(x->file, y->file);
    return order != 0 ? order : (x->line > y->line) - (x->line < y->line);
}

static const char *problem_text(const Problem *problem, Arena *arena)
{
    const char *value =
        *problem->value ? arena_printf(arena, "%s\"%s\"", *problem->field ? " " : "", problem->value) : "";
    return arena_printf(arena, "%s%s%s%s", problem->field, value, *problem->field || *value ? ": " : "",
                        problem->message);
}

static void write_exception(const Exception *one, Table *table, Arena *scratch)
{
    char line[NUMBER_ROOM], number[MAX_CONTAINER];
    GString *file = arena_string(scratch);
    string_append_visible(file, str_of(one->file));
    const Str cells[] = {
        str_of_string(file), cell_of_count(one->line > 0 ? one->line : -1, line),
        container_unpack(one->move ? one->move->container : 0, number),
        str_of(one->move ? fault_codes[one->move->fault] : one->problem->code),
        str_of(one->move ? fault_message(one->move, scratch) : problem_text(one->problem, scratch))};
    table_add(table, cells, G_N_ELEMENTS(cells));
}

void tables_write_exceptions(const Reconciliation *self, const Problems *unreadable, Table *table)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Exception));
    for (size_t i = 0; i < unreadable->n; i++) {
        const Problem *problem = &unreadable->items[i];
        if (!problem->warning)
            g_array_append_vals(all, &(Exception){problem->file, problem->line, NULL, problem}, 1);
    }
    for (const LegRun *run = self->legs.runs.items; run < self->legs.runs.items + self->legs.runs.n; run++) {
        for (size_t i = 0; i < 2 * run->n; i++) {
            const Move *move = &run->items[i / 2].moves[i % 2];
            if (move_is_exception(self, &run->items[i / 2], i % 2))
                g_array_append_vals(all, &(Exception){move->goods->source->file, move_line(move), move}, 1);
        }
    }
    g_array_sort(all, by_place);

    table->form = table->form == TABLE_PLAIN_CSV ? TABLE_CSV : table->form;
    table_add_names(table, EXCEPTION_COLUMNS);
    g_autoptr(Arena) scratch = arena_new();
    for (size_t i = 0; i < all->len; i++, arena_reset(scratch))
        write_exception(&g_array_index(all, Exception, i), table, scratch);
}
