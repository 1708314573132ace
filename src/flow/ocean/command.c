/* `ocean reconcile`. */
#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"
#include "flow/ocean/intake.h"
#include "flow/ocean/ocean.h"
#include "flow/ocean/tables.h"
#include "format/refusal.h"
#include "format/slices.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    Strs schedules, plans, sites, aliases, pins;
    const char *out;
    bool xlsx;
} Flags;

/* Reading */

typedef struct {
    const Sheet *sheet;
    const char *file;
    Arena *arena;
    Book *book;
} Filling;

static void *begin_book(void *user)
{
    const Filling *model = user;
    Filling *self = arena_make(model->arena, Filling, 1);
    *self = *model;
    self->book = book_new(model->arena);
    book_begin(self->book, (Source){model->file});
    return self;
}

static void take_record(void *state, Reader *reader G_GNUC_UNUSED, const Record *record, Problems *problems)
{
    const Filling *self = state;
    const Sheet *sheet = self->sheet;
    Str values[MAX_FACT_FIELDS];
    if (sheet_fact(sheet, record, values, self->file, problems))
        book_add(self->book, sheet->kind->kind, values, sheet->kind->n_fields, record->line);
}

static void read_sheet(const Sheet *sheet, const char *file, Ledger *ledger, Problems *problems)
{
    Arena *arena = problems->arena;
    Problems found = {.arena = arena};
    SliceReader handler = {begin_book, take_record, &(Filling){sheet, file, arena}};
    g_autoptr(Input) input = input_from_memory(file, sheet->bytes);
    Sliced read = slices_read(&sheet->reading, input, &handler, &found);
    sheet_report(sheet, &found, problems);
    for (size_t i = 0; i < read.slices.n && !read.refused; i++) {
        Book *book = ((const Filling *)read.slices.items[i].state)->book;
        book->source->shift = read.slices.items[i].shift;
        for (size_t m = 0; m < book->moves->len && sheet->lines.stretches.n > 0; m++) {
            Move *move = &g_array_index(book->moves, Move, m);
            move->line = (uint32_t)excerpt_file_line(&sheet->lines, move_line(move));
        }
        book->source->shift *= sheet->lines.stretches.n == 0;
        list_add(arena, ledger, book);
    }
}

static bool read_file(const OceanRules *rules, const char *path, const FactKind *expected, Ledger *ledger,
                      Problems *problems, GError **error)
{
    g_autoptr(Input) input = input_open(path, rules->reading.max_file, error);
    if (!input)
        return false;
    g_autoptr(GMappedFile) mapped =
        input->size > 0 && !input->error ? g_mapped_file_new_from_fd(input->fd, FALSE, NULL) : NULL;
    Str bytes = mapped ? (Str){g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)}
                       : input_peek(input, SIZE_MAX);
    if (input->error) {
        refusal_report(input->error, (Place){path}, problems);
        return true;
    }
    Intake intake = intake_open(rules, &(Message){.file = path, .body = bytes}, expected, problems);
    for (size_t i = 0; i < intake.sheets.n; i++)
        read_sheet(&intake.sheets.items[i], path, ledger, problems);
    for (size_t i = 0; i < intake.flawed.n; i++)
        sheet_report(&(Sheet){0}, &intake.flawed.items[i].problems, problems);
    return true;
}

static bool read_all(const Call *call, Ledger *ledger, Problems *problems, GError **error)
{
    const Flags *flags = call->flags;
    const Strs *named[N_SHEET_KINDS] = {[FACT_CALL] = &flags->schedules,
                                        [FACT_PLAN] = &flags->plans,
                                        [FACT_SITE] = &flags->sites,
                                        [FACT_ALIAS] = &flags->aliases,
                                        [FACT_PIN] = &flags->pins};
    for (FactKind kind = 0; kind < N_SHEET_KINDS; kind++)
        for (size_t i = 0; named[kind] && i < named[kind]->n; i++)
            if (!read_file(call->settings, named[kind]->items[i].p, &kind, ledger, problems, error))
                return false;
    for (size_t i = 0; i < call->n_operands; i++)
        if (!read_file(call->settings, call->operands[i], NULL, ledger, problems, error))
            return false;
    return true;
}

/* Writing. The largest tables come first, so that the others fill in beside them. */

typedef enum { BASELINE, LEGS, OTTS, EXCEPTIONS, N_TABLES } TableName;

static const char *const table_names[] = {"baseline", "legs", "otts", "exceptions"};

typedef struct {
    Table table;
    Fd fd;
    int fault; /* An errno. */
    GError *error;
} Out;

typedef struct {
    const Flags *flags;
    const Reconciliation *result;
    const Problems *problems;
    Out outs[N_TABLES];
} Writing;

static void spill(Table *table)
{
    Out *out = (Out *)table;
    if (!out->fault && !file_write_all(out->fd, str_of_string(table->text)))
        out->fault = errno;
    g_string_truncate(table->text, 0);
}

static void fill_table(void *user, size_t name, size_t worker G_GNUC_UNUSED)
{
    Writing *self = user;
    Table *table = &self->outs[name].table;
    if (name == EXCEPTIONS)
        tables_write_exceptions(self->result, self->problems, table);
    else
        (name == BASELINE ? tables_write_baseline
         : name == LEGS   ? tables_write_legs
                          : tables_write_otts)(self->result, table);
}

static void write_csv(void *user, size_t name, size_t worker)
{
    Writing *self = user;
    Out *out = &self->outs[name];
    g_autofree char *temporary = NULL,
                    *path = g_strdup_printf("%s/%s.csv", self->flags->out, table_names[name]);
    if ((out->fd = file_begin(path, &temporary, &out->error)) < 0)
        return;
    out->table.form = self->result->world->all_plain ? TABLE_PLAIN_CSV : TABLE_CSV;
    out->table.spill = spill;
    fill_table(self, name, worker);
    spill(&out->table);
    errno = out->fault;
    file_finish(out->fd, temporary, path, !out->fault, &out->error);
}

static bool write_workbook(const Writing *self, Arena *arena, GError **error)
{
    const uint64_t figures = UINT64_C(15) << LINE_SUGGESTED;
    const struct {
        TableName name;
        uint64_t numbers;
    } order[] = {{OTTS, figures}, {LEGS}, {BASELINE, 1 << DELTA_UNITS}, {EXCEPTIONS, 1 << 1}};
    Worksheet sheets[N_TABLES];
    for (size_t i = 0; i < N_TABLES; i++)
        sheets[i] = (Worksheet){table_names[order[i].name],
                                str_of_string(self->outs[order[i].name].table.text), order[i].numbers};
    return workbook_write(arena_printf(arena, "%s/ocean.xlsx", self->flags->out), sheets, N_TABLES, error);
}

static bool write_all(Writing *self, Arena *arena, GError **error)
{
    for (TableName name = 0; name < N_TABLES; name++)
        self->outs[name].table = (Table){TABLE_TABS, arena_string(arena)};
    parallel_for(N_TABLES, self->flags->xlsx ? fill_table : write_csv, self);
    bool written = true;
    for (TableName name = 0; name < N_TABLES; name++) {
        g_autoptr(GError) its = self->outs[name].error;
        written = written && (!its || fail_with(error, g_steal_pointer(&its)));
    }
    return written && (!self->flags->xlsx || write_workbook(self, arena, error));
}

static void summarise(const Reconciliation *result, const Problems *problems)
{
    int64_t loaded = 0, discharged = 0, unplanned = 0;
    for (size_t v = 0; v < result->world->vessels.n; v++) {
        const Otts *otts = &result->world->vessels.items[v]->otts;
        for (size_t o = 0; o < otts->n; o++) {
            for (size_t i = 0; i < otts->items[o]->lines.n; i++) {
                const Line *line = otts->items[o]->lines.items[i];
                loaded += line->loaded;
                discharged += line->discharged;
                unplanned += line->plan ? 0 : line->loaded;
            }
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < problems->n; i++)
        problem_describe(&problems->items[i], text);
    fputs(text->str, stderr);
    printf("%" G_GINT64_FORMAT " loaded, %" G_GINT64_FORMAT " of them unplanned; %" G_GINT64_FORMAT
           " discharged; %zu exception%s\n",
           loaded, unplanned, discharged, result->n_exceptions + problems->errors,
           plural((int64_t)(result->n_exceptions + problems->errors)));
}

static ExitStatus run(const Call *call, GError **error)
{
    const OceanRules *rules = call->settings;
    const Flags *flags = call->flags;
    Ledger ledger = {0};
    Problems problems = {.arena = call->arena};
    if (!read_all(call, &ledger, &problems, error) ||
        !(g_mkdir_with_parents(flags->out, 0777) == 0 ||
          fail_errno(error, ERROR_SETUP, "cannot make the folder %s", flags->out)))
        return EXIT_WRONG;
    Reconciliation result = reconcile(rules, &ledger, rules_as_of(rules, clock_now()), 0, call->arena);
    if (!write_all(&(Writing){flags, &result, &problems}, call->arena, error))
        return EXIT_WRONG;
    summarise(&result, &problems);
    return problems.errors > 0 ? EXIT_REFUSED : EXIT_FINE;
}

#define FILES(name, ...) FIELD(Flags, name, FIELD_LIST, .repeats = true, __VA_ARGS__)

const Command ocean_reconcile_command = {
    .name = "ocean reconcile",
    .operands = "MOVES...",
    .summary = "Match containers' moves to vessels' calls, and count them onto plans",
    .details =
        "MOVES are sheets of moves or deltas, EDIFACT COARRI or DCSA events. It writes otts.csv, legs.csv,\n"
        "baseline.csv and exceptions.csv. Exceptions are normal; a row that cannot be read is listed with\n"
        "them, and then it exits 1. The options that name input may be repeated.",
    .example = "cd examples/ocean/story && crossdock ocean reconcile moves.csv --schedules schedules.csv \\\n"
               "    --plans plans.csv --sites sites.csv --as-of 2026-04-15 --out /tmp/ocean",
    .flags =
        SHAPE(Flags, FILES(schedules, .required = true, .help = "Vessels' calls, as a sheet or DCSA JSON"),
              FILES(plans, .required = true, .help = "A sheet of OTT lines"),
              FILES(sites, .help = "A sheet of sites, with their pools and time zones"),
              FILES(aliases, .help = "A sheet of other names for vessels, sites, operators and types"),
              FILES(pins, .help = "A sheet of calls that people have chosen for legs"),
              FIELD(Flags, out, FIELD_PATH, .required = true, .help = "The folder to write to"),
              FIELD(Flags, xlsx, FIELD_BOOL, .help = "Write one workbook, ocean.xlsx, in place of the four")),
    .settings = &ocean_rules_shape,
    .kind = "ocean",
    .run = run,
};
