#include "format/records/text/source.h"

#include "format/records/refusal.h"

void source_open(Source *source, const Reading *reading, Input *input, const char *encoding)
{
    *source = (Source){.reading = reading, .input = input, .arena = arena_new(), .line = 1};
    if (encoding)
        source->decoder = g_iconv_open("UTF-8", encoding);
}

void source_close(Source *source)
{
    if (source->decoder)
        g_iconv_close(source->decoder);
    if (source->arena)
        arena_free(source->arena);
    g_free(source->row.cells);
    *source = (Source){0};
}

bool source_cut(Source *source, char delimiter)
{
    Input *input = source->input;
    /* Files that were joined end to end have a BOM in the middle too. */
    if (str_starts(input_peek(input, UTF8_BOM.n), UTF8_BOM))
        input_consume(input, UTF8_BOM.n);

    size_t limit = (size_t)source->reading->max_record;
    size_t enough = limit + strlen("\r\n");
    for (Str text = input->window;; text = input_peek(input, 2 * text.n + 1)) {
        if (input->error || (text.n == 0 && input->ended))
            return false;
        arena_reset(source->arena);
        bool last = input->ended || text.n >= enough;
        if (row_cut(&source->row, str_head(text, enough), last, delimiter, source->arena))
            break;
    }
    source->undecoded = source->decoder && source->row.unusual;
    source->too_long = source->row.raw.n > limit;
    return !source->too_long;
}

Str source_decode(Source *source, Str cell)
{
    gsize n = 0;
    g_autofree char *text = g_convert_with_iconv(cell.p, (gssize)cell.n, source->decoder, NULL, &n, NULL);
    return text ? arena_copy(source->arena, (Str){text, n}) : (Str){0};
}

/* The row is cut again, because in Shift JIS and its like half of a character can pass for a delimiter. */
void source_decode_row(Source *source, char delimiter)
{
    Str text = source->undecoded ? source_decode(source, source->row.raw) : (Str){0};
    if (!text.p)
        return;
    Row in_file = source->row;
    row_cut(&source->row, text, true, delimiter, source->arena);
    source->row.raw = in_file.raw;
    source->row.size = in_file.size;
    source->row.lines = in_file.lines;
    source->undecoded = false;
}

bool source_report_failure(const Source *source, Problems *problems)
{
    Place place = {.file = source->input->name};
    if (source->input->error) {
        refusal_report(source->input->error, place, problems);
        return true;
    }
    if (!source->too_long)
        return false;
    place.line = source->line;
    refusal_report_long_record(source->reading->max_record, place, problems);
    return true;
}
