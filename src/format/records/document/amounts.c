/* Finds the amounts that a sheet has merged over several records, where they would count several times. */
#include "format/records/document/document.h"

typedef struct {
    Document *document;
    GHashTable *owners; /* For each merged amount, the first record that has it, as text. */
} Search;

/* Notes that the cell is an amount of the record `owner`. */
static void claim(const Search *search, size_t cell, const char *owner)
{
    const Source *source = &search->document->source;
    WorkbookMerge *merge = workbook_merge_at(search->document->workbook, source->line, (int64_t)cell);
    if (!merge)
        return;
    const char *first = g_hash_table_lookup(search->owners, merge);
    if (!first)
        g_hash_table_insert(search->owners, merge, g_strdup(owner));
    else if (!g_str_equal(first, owner))
        merge->marked = true;
}

static const char *line_as_owner(const Source *source)
{
    return arena_printf(source->arena, "%" G_GINT64_FORMAT, source->line);
}

/* Where a row gives several records, a house may take two rows for the sake of one of them, and only repeat
 * the others. */
static const char *mapped_owner(const Document *document, const SheetRecord *record)
{
    const Source *source = &document->source;
    const Layout *layout = source->reading->layout;
    if (layout->sheet->records.n == 1)
        return line_as_owner(source);
    GString *text = arena_string(source->arena);
    for (size_t i = 0; i < record->type->n_fields; i++) {
        const SheetCell *cell = &(i < layout->n_common ? layout->sheet->records.items : record)->cells[i];
        string_append(text, header_text(&document->header, &source->row, cell->column));
        for (size_t k = 0; k < cell->joined.n; k++)
            string_append(text, header_text(&document->header, &source->row, cell->joined.items[k]));
        g_string_append_c(text, '\n');
    }
    return text->str;
}

static void claim_in_sheet_row(const Search *search, const Layout *layout)
{
    const Document *document = search->document;
    for (size_t r = 0; r < layout->sheet->records.n; r++) {
        const SheetRecord *record = &layout->sheet->records.items[r];
        for (size_t i = layout->n_common; i < record->type->n_fields; i++) {
            int column = record->cells[i].column;
            if (record->type->fields[i].amount &&
                header_text(&document->header, &document->source.row, column).n > 0)
                claim(search, (size_t)document->header.cell_of[column], mapped_owner(document, record));
        }
    }
}

static void claim_in_record(const Search *search, const Layout *layout)
{
    const Source *source = &search->document->source;
    size_t margin = MIN(row_margin(&source->row), search->document->margin);
    const RecordType *type = layout_find_type(layout, str_trim(source->row.cells[margin]));
    for (size_t i = layout->n_common; type && i < type->n_fields; i++)
        if (type->fields[i].amount)
            claim(search, margin + i, line_as_owner(source));
}

void document_mark_merged_amounts(Document *document)
{
    Source *source = &document->source;
    const Layout *layout = source->reading->layout;
    g_autoptr(GHashTable) owners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Search search = {.document = document, .owners = owners};
    for (; document_cut_row(document); source_advance(source)) {
        if (row_is_blank_from(&source->row, 0))
            continue;
        if (layout->sheet)
            claim_in_sheet_row(&search, layout);
        else
            claim_in_record(&search, layout);
    }
}
