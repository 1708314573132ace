/* A worksheet's merged cells: where they are, and which of them reach a row. */
#include "format/xlsx/private.h"

#define MERGE_TAG "mergeCell"

/* Most sheets have no merges, and a search for the word takes a fraction of the time of a parse. */
static bool search_for_merges(Workbook *workbook, const char *path, bool *found, GError **error)
{
    enum { OVERLAP = sizeof MERGE_TAG, ROOM = 16 * 1024 };
    g_auto(WorkbookPart) part = {0};
    static const XmlHandler NONE = {0};
    if (!workbook_part_open(&part, workbook, path, &NONE, NULL, error))
        return false;
    char bytes[OVERLAP + ROOM] = "";
    while (!*found && !part.ended) {
        gssize n = workbook_part_read(&part, bytes + OVERLAP, ROOM, error);
        if (n < 0)
            return false;
        *found = memmem(bytes, OVERLAP + (size_t)n, MERGE_TAG, strlen(MERGE_TAG)) != NULL;
        memmove(bytes, bytes + n, OVERLAP);
    }
    return true;
}

/* C7 is in row 7. */
static int64_t row_of(Str reference)
{
    while (reference.n > 0 && g_ascii_isupper(reference.p[0]))
        reference = str_skip(reference, 1);
    return cell_index_of(reference);
}

typedef struct {
    SheetEntry *sheet;
    Arena *arena;
} Loader;

static void on_open(void *user, const char *name, const XmlTag *tag)
{
    const Loader *loader = user;
    Str last = g_str_equal(name, MERGE_TAG) ? xml_attribute(tag, "ref") : STR("");
    if (last.n == 0)
        return;
    Str first = str_cut(&last, ':');
    WorkbookMerge merge = {.top = row_of(first),
                           .bottom = row_of(last),
                           .left = cell_column_of(first),
                           .right = cell_column_of(last)};
    if (merge.top > 0 && merge.top <= merge.bottom && merge.left >= 0 && merge.left <= merge.right)
        list_add(loader->arena, &loader->sheet->merges, merge);
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_column(const void *a, const void *b)
{
    const WorkbookMerge *x = a;
    const WorkbookMerge *y = b;
    return x->left != y->left ? compare(x->left, y->left) : compare(x->top, y->top);
}

static bool parse_merges(Workbook *workbook, SheetEntry *sheet, GError **error)
{
    static const XmlHandler HANDLER = {.open = on_open};
    Loader loader = {.sheet = sheet, .arena = workbook->arena};
    g_auto(WorkbookPart) part = {0};
    bool fine = workbook_part_open(&part, workbook, sheet->path, &HANDLER, &loader, error);
    while (fine && !part.ended)
        fine = workbook_part_step(&part, error);
    if (sheet->merges.n > 1)
        qsort(sheet->merges.items, sheet->merges.n, sizeof(WorkbookMerge), by_column);
    return fine;
}

bool sheet_load_merges(Workbook *workbook, SheetEntry *sheet, GError **error)
{
    if (sheet->merges_known)
        return true;
    sheet->merges_known = true;
    bool found = false;
    return search_for_merges(workbook, sheet->path, &found, error) &&
           (!found || parse_merges(workbook, sheet, error));
}

bool workbook_merges_rows_from(const Workbook *workbook, int64_t row)
{
    const SheetEntry *sheet = workbook->open_entry;
    for (size_t i = 0; i < sheet->merges.n; i++)
        if (sheet->merges.items[i].bottom > MAX(sheet->merges.items[i].top, row))
            return true;
    return false;
}

static int place_cell(const void *cell, const void *merge)
{
    const WorkbookMerge *x = cell;
    const WorkbookMerge *y = merge;
    return x->left == y->left && x->top >= y->top && x->top <= y->bottom ? 0 : by_column(x, y);
}

WorkbookMerge *workbook_merge_at(const Workbook *workbook, int64_t row, int64_t column)
{
    const SheetEntry *sheet = workbook->open_entry;
    WorkbookMerge cell = {.top = row, .left = column};
    return sheet->merges.n > 0 ? bsearch(&cell, sheet->merges.items, sheet->merges.n, sizeof cell, place_cell)
                               : NULL;
}

static int by_top(const void *a, const void *b)
{
    return compare((*(const WorkbookMerge *const *)a)->top, (*(const WorkbookMerge *const *)b)->top);
}

MergeSweep merge_sweep_new(const SheetEntry *sheet)
{
    MergeSweep sweep = {.by_top = g_ptr_array_new(), .open = g_array_new(false, false, sizeof(OpenMerge))};
    for (size_t i = 0; i < sheet->merges.n; i++)
        g_ptr_array_add(sweep.by_top, &sheet->merges.items[i]);
    g_ptr_array_sort(sweep.by_top, by_top);
    return sweep;
}

static void close_above(MergeSweep *sweep, int64_t row)
{
    guint kept = 0;
    for (guint i = 0; i < sweep->open->len; i++) {
        OpenMerge open = g_array_index(sweep->open, OpenMerge, i);
        if (open.merge->bottom >= row)
            g_array_index(sweep->open, OpenMerge, kept++) = open;
        else
            g_free(open.value);
    }
    g_array_set_size(sweep->open, kept);
}

void merge_sweep_clear(MergeSweep *sweep)
{
    if (!sweep->open)
        return;
    close_above(sweep, INT64_MAX);
    g_clear_pointer(&sweep->open, g_array_unref);
    g_clear_pointer(&sweep->by_top, g_ptr_array_unref);
}

static int left_to_right(const void *a, const void *b)
{
    return by_column(((const OpenMerge *)a)->merge, ((const OpenMerge *)b)->merge);
}

void merge_sweep_down_to(MergeSweep *sweep, int64_t row)
{
    close_above(sweep, row);
    guint n_open = sweep->open->len;
    for (; sweep->n_begun < sweep->by_top->len; sweep->n_begun++) {
        OpenMerge open = {.merge = sweep->by_top->pdata[sweep->n_begun]};
        if (open.merge->top > row)
            break;
        if (open.merge->bottom >= row)
            g_array_append_val(sweep->open, open);
    }
    if (sweep->open->len > n_open)
        g_array_sort(sweep->open, left_to_right);
}

static int place_column(const void *column, const void *open)
{
    int64_t at = *(const int64_t *)column;
    const WorkbookMerge *merge = ((const OpenMerge *)open)->merge;
    return at < merge->left ? -1 : at > merge->right;
}

OpenMerge *merge_sweep_find(const MergeSweep *sweep, int64_t column)
{
    const GArray *open = sweep->open;
    return open->len > 0 ? bsearch(&column, open->data, open->len, sizeof(OpenMerge), place_column) : NULL;
}
