/* Chooses the sheet of a workbook to read. A cover, a list of codes or an empty template beside it does no
 * harm, but records on another sheet would be lost. */
#include "format/document.h"
#include "format/likeness.h"

/* How far down a sheet with no header is searched for rows like the data's. */
enum { ROWS_SEARCHED = 200 };

static const ProblemDef SEVERAL_SHEETS = {
    "several-sheets", "Put the records on one sheet, or hide the sheets that are not meant."};
static const ProblemDef MISSING_COLUMN = {
    "missing-column",
    "Put all the records on one sheet, under one header, or hide a sheet that is not meant."};
static const ProblemDef NO_HEADER = {"no-header",
                                     "Move them under the header, or hide the sheet if it is not meant."};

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

/* One name alone is no header where the records have many: a cover may well have the label "Schedule". */
static bool is_nearly_header(const Header *header, const Header *model, const SheetMap *map)
{
    size_t n_required = 0;
    for (size_t c = 0; c < map->columns.n; c++)
        n_required += !map->columns.items[c].omittable;
    if (header->n_found < (model->n_found > 2 ? 2 : 1))
        return false;
    return 2 * header->n_missing <= n_required || 4 * header->n_found >= 3 * model->n_found;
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

/* Says what the closest sheet lacks, where none fits. */
static void report_no_sheet(const Choice *choice, const Survey *sheets, size_t n)
{
    Document *document = choice->document;
    Problems *problems = choice->problems;
    const Survey *closest = &(Survey){0};
    int most_titles = 0;
    for (const Survey *sheet = sheets; sheet < sheets + n; sheet++) {
        most_titles = MAX(most_titles, sheet->titles);
        if (sheet->header.n_found > closest->header.n_found)
            closest = sheet;
    }
    size_t known = problems->n;
    document->header = closest->header;
    document_report_no_start(document, choice->reading->layout, choice->file, most_titles, problems);
    for (size_t i = known; i < problems->n && n > 1 && closest->name; i++)
        problems->items[i].message = arena_printf(problems->arena, "%s It is on the sheet \"%s\".",
                                                  problems->items[i].message, closest->name);
}

bool document_choose_sheet(Document *document, const Reading *reading, const char *file, size_t *sheet,
                           Problems *problems)
{
    Choice choice = {.document = document, .reading = reading, .file = file, .problems = problems};
    size_t n = workbook_count_sheets(document->workbook);
    g_autofree Survey *sheets = g_new(Survey, n);

    /* A template is chosen only for want of records, and is then read as an empty file. */
    const Survey *chosen = &(Survey){.kind = SHEET_OTHER};
    for (size_t i = 0; i < n; i++) {
        if (!survey_sheet(&choice, i, &sheets[i]))
            return false;
        if (sheets[i].kind == SHEET_RECORDS && chosen->kind == SHEET_RECORDS) {
            problem_add(problems, &SEVERAL_SHEETS, (Place){file}, "Both \"%s\" and \"%s\" hold records.",
                        chosen->name, sheets[i].name);
            return false;
        }
        if (sheets[i].kind > chosen->kind)
            chosen = &sheets[i];
    }
    if (chosen->kind == SHEET_OTHER) {
        report_no_sheet(&choice, sheets, n);
        return false;
    }

    size_t errors = problems->errors;
    for (size_t i = 0; i < n && reading->layout->sheet; i++)
        if (sheets[i].kind == SHEET_OTHER)
            check_other_sheet(&choice, &sheets[i], chosen);
    document->header = chosen->header;
    *sheet = chosen->index;
    return problems->errors == errors;
}
