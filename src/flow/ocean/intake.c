#include "flow/ocean/convert.h"

#include "format/edifact.h"
#include "format/json_text.h"
#include "format/table.h"

static const ProblemDef UNKNOWN_INPUT = {
    "no-header",
    "Send moves, deltas, schedules, plans, sites, aliases or pins as a sheet with a header row; or "
    "COARRI, or DCSA JSON."};

void conversion_add(Conversion *self, FactKind kind, const Str *values, int64_t line)
{
    Excerpt *sheet = &self->sheets[kind];
    const RecordType *type = &self->rules->sheets[kind].reading.layout->types[0];
    g_autoptr(GString) text = g_string_new(NULL);
    Table table = {TABLE_CSV, text};
    if (!sheet->body) {
        *sheet = excerpt_new(self->arena);
        excerpt_start(sheet, (ExcerptForm){.utf8 = true});
        Str names[MAX_FACT_FIELDS];
        for (size_t i = 0; i < type->n_fields; i++)
            names[i] = str_of(type->fields[i].name);
        table_add(&table, names, type->n_fields);
        excerpt_add(sheet, str_of_string(text), 1);
        g_string_truncate(text, 0);
    }
    table_add(&table, values, type->n_fields);
    g_strdelimit(text->str, "\r\n", ' ');
    excerpt_add(sheet, str_head(str_of_string(text), text->len - 1), excerpt_file_line(&self->lines, line));
}

static Sheet sheet_of(const SheetKind *kind, const Message *file, Arena *arena)
{
    Sheet sheet = {kind, kind->reading, file->body, excerpt_context(file, arena)};
    excerpt_adjust(&sheet.lines, &sheet.reading, arena);
    return sheet;
}

/* Twice the columns that it names, and one more if it lacks none. So a sheet of moves that lacks a column is
 * told so, and does not pass for sites. */
static size_t fit_of(const Sheet *sheet, const char *file, Problems *problems)
{
    g_autoptr(Input) input = input_from_memory(file, sheet->bytes);
    g_autoptr(Reader) reader = reader_new(&sheet->reading, input, 0);
    reader_next(reader, problems);
    bool complete;
    size_t n = reader_count_columns(reader, &complete);
    return n > 0 ? 2 * n + complete : 0;
}

static void choose_sheet(const OceanRules *rules, const Message *file, const FactKind *expected,
                         Intake *intake, Problems *problems)
{
    g_autoptr(Arena) scratch = arena_new();
    Problems heard = {0};
    Sheet best = {0};
    for (size_t i = 0, best_fit = 0; i < rules->n_sheets; i++) {
        if (expected && rules->sheets[i].kind != *expected)
            continue;
        Sheet sheet = sheet_of(&rules->sheets[i], file, problems->arena);
        heard = (Problems){.arena = scratch};
        size_t fit = fit_of(&sheet, file->file, &heard);
        best = fit > best_fit ? sheet : best;
        best_fit = MAX(best_fit, fit);
    }
    if (best.kind)
        list_add(problems->arena, &intake->sheets, best);
    else if (expected || !g_str_equal(problems_first_error(&heard)->code, UNKNOWN_INPUT.code))
        problem_copy(problems, problems_first_error(&heard));
    else
        problem_add(problems, &UNKNOWN_INPUT, (Place){file->file},
                    "The file is of no kind that this flow knows.");
}

Intake intake_open(const OceanRules *rules, const Message *file, const FactKind *expected, Problems *problems)
{
    Arena *arena = problems->arena;
    Intake intake = {0};
    Conversion conversion = {rules, file->file, excerpt_context(file, arena), arena, .intake = &intake};
    if (edifact_starts(file->body))
        coarri_convert(&conversion, file->body);
    else if (looks_like_json(file->body) || looks_like_json_list(file->body))
        dcsa_convert(&conversion, file->body, problems);
    else
        choose_sheet(rules, file, expected, &intake, problems);

    for (FactKind kind = 0; kind < N_SHEET_KINDS; kind++) {
        if (!conversion.sheets[kind].body)
            continue;
        Part part = excerpt_part(&conversion.sheets[kind], STR(""));
        Sheet sheet =
            sheet_of(&rules->sheets[kind], &(Message){.context = part.context, .body = part.body}, arena);
        list_add(arena, &intake.sheets, sheet);
    }
    return intake;
}

bool sheet_fact(const Sheet *sheet, const Record *record, Str *values, const char *file, Problems *problems)
{
    const SheetKind *kind = sheet->kind;
    if (record->bad)
        return false;
    for (size_t i = 0; i < kind->n_fields; i++)
        values[i] = kind->field_of[i] >= 0 ? record->values[kind->field_of[i]] : STR("");
    return fact_check(kind->kind, values, (Place){file, record->line}, problems);
}

void sheet_report(const Sheet *sheet, const Problems *found, Problems *problems)
{
    for (size_t i = 0; i < found->n; i++) {
        Problem problem = found->items[i];
        problem.line = excerpt_file_line(&sheet->lines, problem.line);
        if (!g_str_equal(problem.code, "no-records"))
            problem_copy(problems, &problem);
    }
}
