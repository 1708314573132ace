/* Chooses the sheets of a workbook to read. A cover, a list of codes or an empty template beside them does no
 * harm, but records on a sheet that only nearly fits would be lost. */
#include "format/records/document/document.h"
#include "format/records/sheet/fit.h"
#include "format/records/sheet/likeness.h"

/* How far down a sheet with no header is searched for rows like the data's. */
enum { ROWS_SEARCHED = 200 };

static const ProblemDef MISSING_SHEET = {
    "missing-sheet", "Rename or show it, or correct the setting `sheets`.",
    .partner_advice = "Rename or show it, or tell us if its name has changed."};
static const ProblemDef MISSING_COLUMN = {
    "missing-column",
    "Correct the header. If the sheet is not meant, hide it, or name the others in `sheets`.",
    .partner_advice = "Correct the header. If the sheet is not meant, hide it."};
static const ProblemDef NO_HEADER = {
    "no-header", "Add the header. If the sheet is not meant, hide it, or name the others in `sheets`.",
    .partner_advice = "Add the header. If the sheet is not meant, hide it."};

/* What the top of a sheet shows. */
typedef struct {
    size_t index;
    const char *name;
    enum { SHEET_OTHER, SHEET_TEMPLATE, SHEET_RECORDS } kind;
    Header header; /* The row that comes closest to one. */
    int titles;
    Likeness first_row; /* Of the records under a header. */
    size_t margin;      /* How many blank cells that row starts with. */
} Survey;

typedef LIST_OF(Survey) Surveys;

typedef struct {
    Document *document;
    const Reading *reading;
    const char *file;
    Problems *problems;
} Choice;

static bool skip_filler(Document *document)
{
    for (; document_cut_row(document); source_advance(&document->source))
        if (!document_row_is_filler(document))
            return true;
    return false;
}

/* Fails if the sheet cannot be read. */
static bool survey_sheet(const Choice *choice, size_t index, Survey *survey)
{
    Document *document = choice->document;
    Source *source = &document->source;
    *survey = (Survey){.index = index, .name = workbook_sheet_name(document->workbook, index)};
    Input *input = workbook_open_sheet(document->workbook, index, choice->file);
    if (document_find_start(document, choice->reading, input, &survey->titles))
        survey->kind = skip_filler(document) ? SHEET_RECORDS : SHEET_TEMPLATE;
    survey->header = document->header;
    if (survey->kind != SHEET_RECORDS)
        return !source_report_failure(source, choice->problems);
    if (choice->reading->layout->sheet) {
        survey->first_row = likeness_of(&source->row, &survey->header, choice->reading, source->arena);
        survey->margin = row_margin(&source->row);
    }
    return true;
}

static bool has_half_of_required(const Header *header, const SheetMap *map)
{
    size_t n_required = 0;
    for (size_t c = 0; c < map->columns.n; c++)
        n_required += !map->columns.items[c].omittable;
    return 2 * header->n_missing <= n_required;
}

/* One name alone is no header where the records have many: a cover may well have the label "Schedule". */
static bool is_nearly_header(const Header *header, const Header *model, const SheetMap *map)
{
    if (header->n_found < (model->n_found > 2 ? 2 : 1))
        return false;
    return has_half_of_required(header, map) || 4 * header->n_found >= 3 * model->n_found;
}

/* Where all is free text, only the number of cells can tell. */
static bool resembles(Likeness row, Likeness model)
{
    if (model.right == 0)
        return row.filled >= MAX(model.filled, 3);
    return 3 * row.filled >= 2 * model.filled && 2 * row.right >= model.right && row.right > 2 * row.wrong;
}

/* The row at hand may start in another column than the model's records do. */
static bool is_like_data(Source *source, const Survey *model)
{
    Row *row = &source->row;
    if (resembles(likeness_of(row, &model->header, source->reading, source->arena), model->first_row))
        return true;
    row_drop_margin(row, SIZE_MAX);
    size_t n = row->n_cells;
    row_resize(row, n + model->margin);
    memmove(row->cells + model->margin, row->cells, n * sizeof *row->cells);
    for (size_t i = 0; i < model->margin; i++)
        row->cells[i] = STR("");
    return resembles(likeness_of(row, &model->header, source->reading, source->arena), model->first_row);
}

static void report_missing_columns(const Choice *choice, const Survey *sheet)
{
    const SheetMap *map = choice->reading->layout->sheet;
    for (size_t c = 0; c < map->columns.n; c++)
        if (sheet->header.cell_of[c] == NO_COLUMN && !map->columns.items[c].omittable)
            problem_add(choice->problems, &MISSING_COLUMN,
                        (Place){choice->file, sheet->header.line, map->columns.items[c].name},
                        "The sheet \"%s\" looks like records, but its header lacks this column.",
                        sheet->name);
}

/* Reports a sheet that does not fit the layout, but has rows that seem meant for it. */
static void check_other_sheet(const Choice *choice, const Survey *sheet, const Survey *model)
{
    Source *source = &choice->document->source;
    source_close(source);
    source_open(source, choice->reading,
                workbook_open_sheet(choice->document->workbook, sheet->index, choice->file), NULL);
    bool headed = is_nearly_header(&sheet->header, &model->header, choice->reading->layout->sheet);
    for (int n = 0; n < ROWS_SEARCHED && source_cut(source, ','); source_advance(source)) {
        if (row_is_blank_from(&source->row, 0))
            continue;
        n++;
        if (headed && source->line > sheet->header.line) {
            report_missing_columns(choice, sheet);
            return;
        }
        if (is_like_data(source, model)) {
            problem_add(choice->problems, &NO_HEADER, (Place){choice->file, source->line},
                        "The sheet \"%s\" has rows like those of \"%s\", but lacks their header.",
                        sheet->name, model->name);
            return;
        }
    }
    source_report_failure(source, choice->problems);
}

/* Says what a sheet lacks, under `titles` rows that are no header. */
static void report_unfit(const Choice *choice, const Survey *sheet, int titles)
{
    Problems *problems = choice->problems;
    size_t known = problems->n;
    choice->document->header = sheet->header;
    document_report_no_start(choice->document, choice->reading->layout, choice->file, titles, problems);
    for (size_t i = known;
         i < problems->n && sheet->name && workbook_count_sheets(choice->document->workbook) > 1; i++)
        problems->items[i].message = arena_printf(problems->arena, "%s It is on the sheet \"%s\".",
                                                  problems->items[i].message, sheet->name);
}

/* Says what the closest sheet lacks, where none fits. */
static void report_no_sheet(const Choice *choice, const Surveys *sheets)
{
    const Survey *closest = &(Survey){0};
    int most_titles = 0;
    for (size_t i = 0; i < sheets->n; i++) {
        most_titles = MAX(most_titles, sheets->items[i].titles);
        if (sheets->items[i].header.n_found > closest->header.n_found)
            closest = &sheets->items[i];
    }
    report_unfit(choice, closest, most_titles);
}

static bool is_named(const Strs *names, const char *sheet)
{
    for (size_t i = 0; i < names->n; i++)
        if (sheet_text_is(str_trim(str_of(sheet)), names->items[i].p))
            return true;
    return false;
}

/* Looks at each sheet, or at those that the setting `sheets` names, all of which must be there. */
static bool survey_sheets(const Choice *choice, Surveys *sheets)
{
    const Workbook *workbook = choice->document->workbook;
    const Strs *names = &choice->reading->sheets;
    for (size_t i = 0; i < workbook_count_sheets(workbook); i++) {
        if (names->n > 0 && !is_named(names, workbook_sheet_name(workbook, i)))
            continue;
        Survey survey;
        if (!survey_sheet(choice, i, &survey))
            return false;
        list_add(choice->document->arena, sheets, survey);
    }
    for (size_t n = 0; n < names->n; n++) {
        bool found = false;
        for (size_t i = 0; i < sheets->n && !found; i++)
            found = is_named(&(Strs){.items = &names->items[n], .n = 1}, sheets->items[i].name);
        if (!found) {
            problem_add(choice->problems, &MISSING_SHEET,
                        (Place){.file = choice->file, .value = names->items[n]},
                        "The workbook has no visible sheet of this name.");
            return false;
        }
    }
    return true;
}

SheetFits sheet_fits(const Reading *reading, Str workbook, Arena *arena)
{
    g_auto(Document) document = {.arena = arena_new(),
                                 .preamble = STR(""),
                                 .utf8 = true,
                                 .workbook = workbook_open(workbook, reading->max_unzipped, NULL)};
    Problems unheard = {.arena = document.arena};
    Choice choice = {.document = &document, .reading = reading, .file = "", .problems = &unheard};
    Surveys sheets = {0};
    SheetFits fits = {0};
    if (!document.workbook || !survey_sheets(&choice, &sheets))
        return fits;
    for (const Survey *sheet = sheets.items; sheet < sheets.items + sheets.n; sheet++) {
        bool has_rows = sheet->kind == SHEET_RECORDS || (sheet->kind == SHEET_OTHER && sheet->titles > 1);
        SheetFit fit = {.name = arena_strdup(arena, sheet->name),
                        .n_columns = sheet->header.n_found,
                        .complete = sheet->kind != SHEET_OTHER,
                        .has_records = has_rows && sheet->header.n_found > 1 &&
                                       has_half_of_required(&sheet->header, reading->layout->sheet)};
        list_add(arena, &fits, fit);
    }
    return fits;
}

bool document_choose_sheets(Document *document, const Reading *reading, const char *file, Ints *chosen,
                            Problems *problems)
{
    Choice choice = {.document = document, .reading = reading, .file = file, .problems = problems};
    Surveys sheets = {0};
    if (!survey_sheets(&choice, &sheets))
        return false;

    /* A template is chosen only for want of records, and is then read as an empty file. */
    const Survey *model = &(Survey){.kind = SHEET_OTHER};
    for (size_t i = 0; i < sheets.n; i++)
        if (sheets.items[i].kind > model->kind)
            model = &sheets.items[i];
    if (model->kind == SHEET_OTHER) {
        report_no_sheet(&choice, &sheets);
        return false;
    }

    size_t errors = problems->errors;
    for (const Survey *sheet = sheets.items; sheet < sheets.items + sheets.n; sheet++) {
        if (sheet == model || sheet->kind == SHEET_RECORDS)
            list_add(document->arena, chosen, (int64_t)sheet->index);
        else if (sheet->kind == SHEET_OTHER && reading->sheets.n > 0 && sheet->titles > 0)
            report_unfit(&choice, sheet, sheet->titles);
        else if (sheet->kind == SHEET_OTHER && reading->layout->sheet)
            check_other_sheet(&choice, sheet, model);
    }
    document->header = model->header;
    return problems->errors == errors;
}
