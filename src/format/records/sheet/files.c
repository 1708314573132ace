#include "format/records/sheet/files.h"

#include "format/records/document/document.h"
#include "format/records/refusal.h"

/* A workbook's cells cannot slip, so its rows may have any number. In text they need so many. */
static size_t count_cells_needed(const Document *document, const Layout *layout)
{
    if (layout->sheet)
        return document->header.n_cells;
    size_t most = 0;
    for (size_t t = 0; t < layout->n_types; t++)
        most = MAX(most, layout->types[t].n_fields);
    return document->margin + most;
}

static void append_row(GString *text, const Document *document, size_t n_cells)
{
    const Row *row = &document->source.row;
    bool has_notes =
        document->source.reading->layout->sheet && row->n_cells > n_cells && row->fault == ROW_FINE;
    if (!has_notes)
        string_append(text, row->raw);
    for (size_t i = has_notes ? 0 : row->n_cells; i < n_cells; i++) {
        if (i > 0)
            g_string_append_c(text, document->delimiter);
        if (has_notes)
            row_append_quoted(text, row->cells[i]);
    }
}

/* Goes on to line `to` of the text, which is at *line. */
static void go_down(GString *text, int64_t *line, int64_t to)
{
    for (; *line < to; ++*line)
        g_string_append_c(text, '\n');
}

/* Writes the open sheet's header and records. The text may take `room` bytes. */
static bool write_sheet(Document *document, GString *text, size_t room, Problems *problems)
{
    Source *source = &document->source;
    int64_t line = 1;
    string_append(text, UTF8_BOM);
    if (document->preamble.n > 0) {
        go_down(text, &line, document->header.line);
        string_append(text, document->preamble);
        line++;
    }
    size_t n_cells = count_cells_needed(document, source->reading->layout);
    for (; text->len <= room && document_cut_row(document); source_advance(source)) {
        if (document_row_is_filler(document))
            continue;
        go_down(text, &line, source->line);
        append_row(text, document, n_cells);
    }
    if (text->len <= room)
        return !source_report_failure(source, problems);
    g_autoptr(GError) error = NULL;
    input_fail_size("The text of the workbook's sheets", source->reading->max_file, &error);
    refusal_report(error, (Place){.file = source->input->name}, problems);
    return false;
}

bool sheet_files_of(const Reading *reading, const Input *workbook, SheetFiles *files, Arena *arena,
                    Problems *problems)
{
    g_auto(Document) document = {.arena = arena_new(), .preamble = STR("")};
    Ints sheets = {0};
    if (!document_open_workbook(&document, reading, workbook, &sheets, &(Problems){.arena = arena}) ||
        sheets.n < 2)
        return true;

    size_t room = (size_t)reading->max_file;
    for (size_t i = 0; i < sheets.n; i++) {
        size_t sheet = (size_t)sheets.items[i];
        SheetFile file = {.sheet =
                              arena_visible(arena, str_of(workbook_sheet_name(document.workbook, sheet))),
                          .text = arena_string(arena)};
        file.name = arena_printf(arena, "%s[%s]", workbook->name, file.sheet);
        if (!document_open_sheet(&document, reading, sheet, file.name, problems) ||
            !write_sheet(&document, file.text, room, problems))
            return false;
        room -= file.text->len;
        list_add(arena, files, file);
    }
    sheet_files_mark_differences(reading, files);
    return true;
}
