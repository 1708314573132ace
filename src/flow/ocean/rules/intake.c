#include "flow/ocean/rules/convert.h"

#include "format/edi/edifact.h"
#include "format/json/lines.h"
#include "format/json/text.h"
#include "format/records/refusal.h"
#include "format/records/sheet/fit.h"
#include "format/xlsx/xlsx.h"

static const ProblemDef UNKNOWN_INPUT = {
    "no-header",
    "Send moves, deltas, schedules, plans, sites, aliases or pins as a sheet with a header row; or "
    "COARRI or DCSA JSON, with no text above it. A sheet with a partner's own headers needs a `layout`.",
    .partner_advice =
        "Send a sheet with the agreed header row; or COARRI or DCSA JSON, with no text above it."};
static const ProblemDef MIXED_SHEETS = {
    "mixed-sheets",
    "Send each kind in a file of its own. If a sheet is not meant, hide it, or name the others in `sheets`.",
    .partner_advice = "Send each kind in a file of its own. If a sheet is not meant, hide it."};

void conversion_add(Conversion *self, FactKind kind, const Str *values, int64_t line)
{
    size_t n_fields = self->rules->sheets[kind].n_fields, size = 0;
    bool is_blank = true;
    for (size_t i = 0; i < n_fields; i++) {
        size += values[i].n;
        is_blank = is_blank && str_trim(values[i]).n == 0;
    }
    if (is_blank)
        return;

    ConvertedRow *row = arena_alloc(self->arena, sizeof *row + size);
    *row = (ConvertedRow){.line = excerpt_file_line(&self->lines, line)};
    char *out = row->text;
    for (size_t i = 0; i < n_fields; i++) {
        row->lengths[i] = (uint32_t)values[i].n;
        /* In a hub's message the row must be one line. */
        for (size_t j = 0; j < values[i].n; j++)
            *out++ = values[i].p[j] == '\r' || values[i].p[j] == '\n' ? ' ' : values[i].p[j];
    }
    list_add(self->arena, &self->rows[kind], row);
}

void conversion_pass_over(Conversion *self, Str container, int64_t line, const char *reason)
{
    if (container.n > 0)
        list_add(self->arena, &self->intake->passed_over,
                 (PassedOver){.container = arena_copy(self->arena, container),
                              .line = excerpt_file_line(&self->lines, line),
                              .reason = reason});
}

static bool has_too_many_errors(const Conversion *self)
{
    return self->errors > (size_t)self->rules->reading.max_errors;
}

bool conversion_add_flawed(Conversion *self, Part part, const Problems *problems, bool needs_file)
{
    Arena *arena = self->arena;
    FlawedPart flawed = {
        {.context = context_copy(&part.context, arena), .body = arena_copy(arena, part.body)},
        {arena, arena_make(arena, Problem, problems->n), .room = problems->n},
        needs_file};
    for (size_t i = 0; i < problems->n; i++)
        problem_copy(&flawed.problems, &problems->items[i]);
    list_add(arena, &self->intake->flawed, flawed);
    self->errors += problems->errors;
    return !has_too_many_errors(self);
}

static Sheet sheet_of(const SheetKind *kind, const Message *file, Arena *arena)
{
    Sheet sheet = {kind, kind->reading, file->body, file->context};
    excerpt_adjust(&sheet.lines, &sheet.reading, arena);
    return sheet;
}

/* Twice the columns that it names, and one more if it lacks none. So a sheet of moves that lacks a column is
 * told so, and does not pass for sites. */
static size_t score(size_t n_columns, bool complete)
{
    return n_columns > 0 ? 2 * n_columns + complete : 0;
}

void intake_note_own_sheet(MessageContext *context)
{
    static Header note = {OWN_SHEET_NOTE, "sheet"};
    context->notes = (Headers){.items = &note, .n = 1};
}

/* A partner's layout may differ from a built-in one only in its words, so it wins a tie, unless the flow
 * wrote the sheet itself. */
static bool fits_better(size_t kind, size_t fit, size_t best_fit, bool is_own)
{
    return fit > best_fit || (kind >= N_SHEET_KINDS && !is_own && fit > 0 && fit == best_fit);
}

static size_t fit_of(const Sheet *sheet, const char *file, Problems *problems)
{
    g_autoptr(Input) input = input_from_memory(file, sheet->bytes);
    g_autoptr(Reader) reader = reader_new(&sheet->reading, input, 0);
    reader_next(reader, problems);
    bool complete;
    size_t n = reader_count_columns(reader, &complete);
    return score(n, complete);
}

/* The kind of sheet that the file fits best, and how well; or NULL. `heard` has an arena, and gets what the
 * last try said. */
static const SheetKind *best_kind(const OceanRules *rules, const Message *file, const FactKind *expected,
                                  size_t *best_fit, Problems *heard)
{
    const SheetKind *best = NULL;
    bool is_own = context_note(&file->context, OWN_SHEET_NOTE) != NULL;
    *best_fit = 0;
    for (size_t i = 0; i < rules->n_sheets; i++) {
        if (expected && rules->sheets[i].kind != *expected)
            continue;
        Sheet sheet = sheet_of(&rules->sheets[i], file, heard->arena);
        *heard = (Problems){.arena = heard->arena};
        size_t fit = fit_of(&sheet, file->file, heard);
        best = fits_better(i, fit, *best_fit, is_own) ? sheet.kind : best;
        *best_fit = MAX(*best_fit, fit);
    }
    return best;
}

/* The kind that the sheet at `index` fits best; or NULL if it has no records. `fits` has a list for each
 * kind. */
static const SheetKind *kind_of_sheet(const OceanRules *rules, const SheetFits *fits, size_t index)
{
    const SheetKind *best = NULL;
    size_t best_fit = 0;
    for (size_t i = 0; i < rules->n_sheets; i++) {
        const SheetFit *sheet = index < fits[i].n ? &fits[i].items[index] : &(SheetFit){0};
        size_t fit = score(sheet->n_columns, sheet->complete);
        if (!fits_better(i, fit, best_fit, false))
            continue;
        best = sheet->has_records ? &rules->sheets[i] : NULL;
        best_fit = fit;
    }
    return best;
}

/* The kind of the records in a workbook of several sheets; or NULL if the file is no such thing, or after
 * reporting that they are of two kinds. */
static const SheetKind *kind_of_workbook(const OceanRules *rules, const Message *file, Problems *problems)
{
    if (!workbook_starts(file->body) || !workbook_has_several_sheets(file->body, rules->reading.max_unzipped))
        return NULL;
    g_autoptr(Arena) scratch = arena_new();
    SheetFits *fits = arena_make(scratch, SheetFits, rules->n_sheets);
    for (size_t i = 0; i < rules->n_sheets; i++)
        fits[i] = sheet_fits(&rules->sheets[i].reading, file->body, scratch);

    const SheetKind *first = NULL;
    const char *first_name = NULL;
    for (size_t i = 0; i < fits->n; i++) {
        const SheetKind *kind = kind_of_sheet(rules, fits, i);
        if (!first) {
            first = kind;
            first_name = fits->items[i].name;
        } else if (kind && kind != first) {
            problem_add(problems, &MIXED_SHEETS, (Place){file->file},
                        "The sheet \"%s\" has %s, and \"%s\" has %s%s.", first_name,
                        fact_kind_names[first->kind], fits->items[i].name, fact_kind_names[kind->kind],
                        kind->kind == first->kind ? " in another layout" : "");
            return NULL;
        }
    }
    return first;
}

/* A workbook of mixed kinds stays whole, for choose_sheet to refuse. */
static const Reading *reading_for(const void *rules, Str workbook)
{
    g_autoptr(Arena) scratch = arena_new();
    const SheetKind *kind =
        kind_of_workbook(rules, &(Message){.file = "", .body = workbook}, &(Problems){.arena = scratch});
    return kind ? &kind->reading : NULL;
}

Unpacking intake_unpacking(const OceanRules *rules, const FactKind *expected)
{
    const SheetKind *theirs = &rules->sheets[rules->n_sheets - 1];
    if (expected)
        return unpacking_by(&(theirs->kind == *expected ? theirs : &rules->sheets[*expected])->reading);
    return (Unpacking){.max_file = rules->reading.max_file,
                       .max_unzipped = rules->reading.max_unzipped,
                       .reading_for = reading_for,
                       .user = rules};
}

/* As opposed to DCSA's JSON. */
static bool is_json_lines(const OceanRules *rules, const Message *file, const MessageContext *lines)
{
    bool certain = lines->form.records.delimiter == JSON_LINES;
    for (size_t i = 0; i < rules->n_sheets && !certain; i++)
        certain = json_lines_are_certain(rules->sheets[i].reading.layout, file->body);
    return certain;
}

static void choose_sheet(const OceanRules *rules, const Message *file, const FactKind *expected,
                         Intake *intake, Problems *problems)
{
    g_autoptr(Arena) scratch = arena_new();
    Problems heard = {.arena = scratch};
    size_t best_fit = SIZE_MAX;
    const SheetKind *best = expected ? NULL : kind_of_workbook(rules, file, &heard);
    if (heard.errors > 0) {
        problem_copy(problems, problems_first_error(&heard));
        return;
    }
    if (!best)
        best = best_kind(rules, file, expected, &best_fit, &heard);
    /* One column of a kind's, among a partner's own names, is chance. */
    enum { ONE_COLUMN = 2 };
    if (best && (expected || best_fit > ONE_COLUMN))
        list_add(problems->arena, &intake->sheets, sheet_of(best, file, problems->arena));
    else if (expected || (!best && !g_str_equal(problems_first_error(&heard)->code, UNKNOWN_INPUT.code)))
        problem_copy(problems, problems_first_error(&heard));
    else
        problem_add(problems, &UNKNOWN_INPUT, (Place){file->file},
                    "The file is of no kind that this flow knows.");
}

Intake intake_open(const OceanRules *rules, const Message *file, const FactKind *expected, Problems *problems)
{
    Arena *arena = problems->arena;
    Intake intake = {0};
    Conversion conversion = {.rules = rules,
                             .file = file->file,
                             .lines = file->context,
                             .is_excerpt = file->key.n > 0,
                             .arena = arena,
                             .intake = &intake};
    if (edifact_starts(file->body))
        coarri_convert(&conversion, file->body);
    else if ((looks_like_json(file->body) && !is_json_lines(rules, file, &conversion.lines)) ||
             looks_like_json_list(file->body))
        dcsa_convert(&conversion, file->body, problems);
    else
        choose_sheet(rules, file, expected, &intake, problems);
    if (has_too_many_errors(&conversion)) {
        const Problem *last = problems_first_error(&intake.flawed.items[intake.flawed.n - 1].problems);
        problem_copy(problems, last);
        refusal_report_many_errors((size_t)rules->reading.max_errors, (Place){file->file, last->line},
                                   problems);
        return (Intake){0};
    }

    for (FactKind kind = 0; kind < N_SHEET_KINDS; kind++)
        if (conversion.rows[kind].n > 0)
            list_add(arena, &intake.sheets,
                     (Sheet){.kind = &rules->sheets[kind],
                             .reading = rules->sheets[kind].reading,
                             .converted = conversion.rows[kind]});
    return intake;
}
