/* Turns a worksheet's XML into comma-separated text, as that text is asked for. */
#include "format/records/field/field.h"
#include "format/records/text/row.h"
#include "format/xlsx/private.h"

/* The most text that one step may give, since a few bytes of a row can repeat many long merged cells. */
enum { MAX_STEP_TEXT = 64 << 20 };

typedef enum { CELL_NUMBER, CELL_SHARED, CELL_BOOLEAN, CELL_TEXT } CellType;

struct SheetText {
    Workbook *workbook;
    SheetEntry *entry;
    WorkbookPart part;
    Input *input;
    GString *out;
    size_t taken;       /* How much of `out` the input has. */
    int64_t total;      /* How much it ever had. */
    const char *damage; /* What is wrong with the sheet, if anything. */

    int64_t row;    /* The line that `out` ends in. */
    int64_t commas; /* How many that line has. */
    bool in_row;

    MergeSweep merges;
    size_t n_passed;    /* How many of the open merges that line is past. */
    bool has_own_value; /* Without one, a row is only the lower part of the row above. */

    int64_t column; /* Of the cell at hand, from 0. */
    CellType type;
    CellStyle style;
    GString *value, *shown;
    bool in_value, in_phonetics, has_formula;
};

static void open_row(SheetText *sheet, const XmlTag *tag)
{
    Str number = xml_attribute(tag, "r");
    int64_t row = number.p ? cell_index_of(number) : sheet->row;
    if (row < sheet->row || row > MAX_ROWS || sheet->in_row) {
        sheet->damage = "its rows are out of order";
        return;
    }
    for (; sheet->row < row; sheet->row++)
        g_string_append_c(sheet->out, '\n');
    sheet->in_row = true;
    sheet->column = -1;
    sheet->commas = 0;
    sheet->n_passed = 0;
    sheet->has_own_value = false;
    merge_sweep_down_to(&sheet->merges, row);
    /* They cost time in each row even if they give no text. */
    sheet->total += sheet->merges.open->len;
}

static void open_cell(SheetText *sheet, const XmlTag *tag)
{
    Str reference = xml_attribute(tag, "r");
    int64_t column = reference.p ? cell_column_of(reference) : sheet->column + 1;
    if (column <= sheet->column || column >= MAX_COLUMNS)
        sheet->damage = "its cells are out of order";
    sheet->column = column;

    Str type = xml_attribute(tag, "t");
    sheet->type = !type.p || str_is(type, "n") ? CELL_NUMBER
                  : str_is(type, "s")          ? CELL_SHARED
                  : str_is(type, "b")          ? CELL_BOOLEAN
                                               : CELL_TEXT;
    size_t style = (size_t)cell_index_of(xml_attribute(tag, "s"));
    sheet->style = style < sheet->workbook->styles.n ? sheet->workbook->styles.items[style] : (CellStyle){0};
    sheet->has_formula = false;
    g_string_truncate(sheet->value, 0);
}

static Str shared_string(SheetText *sheet)
{
    const GArray *ends = sheet->workbook->string_ends;
    size_t i = (size_t)cell_index_of(str_of_string(sheet->value));
    if (i >= ends->len) {
        sheet->damage = "a cell's text is missing";
        return STR("");
    }
    size_t start = i > 0 ? g_array_index(ends, size_t, i - 1) : 0;
    return (Str){sheet->workbook->strings->str + start, g_array_index(ends, size_t, i) - start};
}

/* Puts in `shown` what a person sees in the cell. */
static void show_cell(SheetText *sheet)
{
    GString *shown = g_string_truncate(sheet->shown, 0);
    Str value = str_of_string(sheet->value);
    /* A program wrote the formula, and no spreadsheet has worked it out. That must not pass for a blank. */
    if (value.n == 0 && sheet->has_formula && sheet->type == CELL_NUMBER)
        g_string_append(shown, "#FORMULA!");
    if (value.n == 0)
        return;
    if (sheet->type == CELL_SHARED)
        value = shared_string(sheet);

    if (value.n > MAX_CELL_BYTES)
        sheet->damage = "a cell is longer than Excel allows";
    else if (sheet->type == CELL_NUMBER)
        cell_append_number(shown, sheet->value->str, sheet->style, sheet->workbook);
    else if (sheet->type == CELL_BOOLEAN)
        g_string_append(shown, str_is(value, "0") ? "FALSE" : "TRUE");
    else
        cell_append_text(shown, value);
}

static void put_cell(SheetText *sheet, int64_t column, Str text)
{
    for (; sheet->commas < column; sheet->commas++)
        g_string_append_c(sheet->out, ',');
    row_append_cell(sheet->out, text);
}

/* Puts the values that come down from rows above, as far as `column`. */
static void put_merged_before(SheetText *sheet, int64_t column)
{
    for (; sheet->n_passed < sheet->merges.open->len && !sheet->damage; sheet->n_passed++) {
        const OpenMerge *open = &g_array_index(sheet->merges.open, OpenMerge, sheet->n_passed);
        if (open->merge->left >= column)
            return;
        if (open->value && open->merge->top < sheet->row)
            put_cell(sheet, open->merge->left, str_of(open->value));
        if (sheet->out->len > MAX_STEP_TEXT)
            sheet->damage = "its merged cells repeat too much text";
    }
}

static void close_cell(SheetText *sheet)
{
    show_cell(sheet);
    if (str_trim(str_of_string(sheet->shown)).n == 0)
        return;
    OpenMerge *open = merge_sweep_find(&sheet->merges, sheet->column);
    if (open) {
        /* A merge shows its first cell, and hides whatever the others still hold. */
        if (open->merge->top != sheet->row || open->merge->left != sheet->column)
            return;
        if (open->merge->marked)
            g_string_prepend(sheet->shown, MERGED_MARK);
        g_free(open->value);
        open->value = g_strdup(sheet->shown->str);
    }
    put_merged_before(sheet, sheet->column);
    put_cell(sheet, sheet->column, str_of_string(sheet->shown));
    sheet->has_own_value = true;
}

static void close_row(SheetText *sheet)
{
    if (sheet->has_own_value)
        put_merged_before(sheet, MAX_COLUMNS);
    g_string_append_c(sheet->out, '\n');
    sheet->row++;
    sheet->in_row = false;
}

static void on_open(void *user, const char *name, const XmlTag *tag)
{
    SheetText *sheet = user;
    if (sheet->damage)
        return;
    if (g_str_equal(name, "row"))
        open_row(sheet, tag);
    else if (g_str_equal(name, "c") && sheet->in_row)
        open_cell(sheet, tag);
    else if (g_str_equal(name, "v") || g_str_equal(name, "t"))
        sheet->in_value = !sheet->in_phonetics;
    else if (g_str_equal(name, "f"))
        sheet->has_formula = true;
    else if (g_str_equal(name, "rPh"))
        sheet->in_phonetics = true;
}

static void on_close(void *user, const char *name)
{
    SheetText *sheet = user;
    sheet->in_value = false;
    if (sheet->damage || !sheet->in_row)
        return;
    if (g_str_equal(name, "c")) {
        close_cell(sheet);
    } else if (g_str_equal(name, "row")) {
        close_row(sheet);
    } else if (g_str_equal(name, "rPh")) {
        sheet->in_phonetics = false;
    }
}

static void on_text(void *user, Str text)
{
    SheetText *sheet = user;
    if (sheet->in_value && sheet->value->len <= MAX_CELL_BYTES)
        string_append(sheet->value, text);
}

static bool start(SheetText *sheet, GError **error)
{
    static const XmlHandler HANDLER = {on_open, on_close, on_text};
    if (!sheet_load_merges(sheet->workbook, sheet->entry, error) ||
        !workbook_part_open(&sheet->part, sheet->workbook, sheet->entry->path, &HANDLER, sheet, error))
        return false;
    sheet->merges = merge_sweep_new(sheet->entry);
    return true;
}

/* Parses until there is text to give, or the sheet ends. */
static bool produce(SheetText *sheet, GError **error)
{
    if (!sheet->part.file && !start(sheet, error))
        return false;
    g_string_truncate(sheet->out, 0);
    sheet->taken = 0;
    while (sheet->out->len == 0 && !sheet->part.ended && !sheet->damage)
        if (!workbook_part_step(&sheet->part, error))
            return false;
    if (sheet->damage)
        return refusal_set(error, REFUSAL_BAD_WORKBOOK, "The sheet is damaged: %s.", sheet->damage);
    sheet->total += (int64_t)sheet->out->len;
    return sheet->total <= sheet->workbook->max_unzipped || workbook_refuse_size(sheet->workbook, error);
}

static gssize read_sheet(void *source, char *buffer, size_t room, GError **error)
{
    SheetText *sheet = source;
    if (sheet->taken == sheet->out->len && !produce(sheet, error))
        return -1;
    size_t n = MIN(room, sheet->out->len - sheet->taken);
    memcpy(buffer, sheet->out->str + sheet->taken, n);
    sheet->taken += n;
    return (gssize)n;
}

Input *workbook_open_sheet(Workbook *workbook, size_t sheet, const char *name)
{
    g_clear_pointer(&workbook->open_sheet, sheet_text_free);
    SheetText *text = g_new(SheetText, 1);
    *text = (SheetText){.workbook = workbook,
                        .entry = &workbook->sheets.items[sheet],
                        .input = input_from_source(name, read_sheet, text, INT64_MAX),
                        .out = g_string_new(NULL),
                        .row = 1,
                        .value = g_string_new(NULL),
                        .shown = g_string_new(NULL)};
    workbook->open_entry = text->entry;
    workbook->open_sheet = text;
    return text->input;
}

void sheet_text_free(SheetText *sheet)
{
    workbook_part_close(&sheet->part);
    merge_sweep_clear(&sheet->merges);
    input_free(sheet->input);
    g_string_free(sheet->out, true);
    g_string_free(sheet->value, true);
    g_string_free(sheet->shown, true);
    g_free(sheet);
}
