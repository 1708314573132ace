#include "flow/air/rules/imp_file.h"

#include "format/records/refusal.h"

static const ProblemDef BAD_ENCODING = {
    "bad-encoding", "Name the file's character set in `encoding`.",
    .partner_advice = "Send the file in that character set, or tell us which one it is in."};

/* The file's first tag was read as ASCII, so it cannot be in the UTF-16 or EBCDIC of the flow's manifests. */
static const char *encoding_of(const Reading *reading, Str bytes)
{
    return reading_keeps_ascii(reading) && reading->encoding && !str_starts(bytes, UTF8_BOM)
               ? reading->encoding
               : "UTF-8";
}

/* `p` is NULL after an error. */
static Str read_text(const Reading *reading, Input *input, Arena *arena, Problems *problems)
{
    Str bytes = input_peek(input, SIZE_MAX);
    if (input->error) {
        refusal_report(input->error, (Place){input->name}, problems);
        return (Str){0};
    }

    const char *from = encoding_of(reading, bytes);
    gsize read = 0;
    gsize written = 0;
    char *text = g_convert(bytes.p, (gssize)bytes.n, "UTF-8", from, &read, &written, NULL);
    arena_own(arena, text, g_free);
    if (text && read == bytes.n)
        return (Str){text, written};

    int64_t line = 1 + count_line_ends(str_head(bytes, read));
    problem_add(problems, &BAD_ENCODING, (Place){input->name, line}, "This line is not %s text.", from);
    return (Str){0};
}

/* A house, a heading and a reply each count as a record. */
static bool check_sizes(Str text, int64_t max_record, const char *file, Problems *problems)
{
    ImpLines lines = imp_lines(text);
    for (ImpLine start = lines.line; lines.line.text.n > 0;) {
        ImpLine line = imp_take(&lines);
        if (imp_has_tag(line.text, "HBS") || imp_line_kind(line.text) != IMP_NONE)
            start = line;
        if (lines.passed - start.text.p > max_record) {
            refusal_report_long_record(max_record, (Place){file, start.number}, problems);
            return false;
        }
    }
    return true;
}

ImpFile imp_file_open(const Reading *reading, Input *input, Arena *arena, Problems *problems)
{
    const char *file = arena_strdup(arena, input->name);
    Str text = read_text(reading, input, arena, problems);
    bool fine = text.p && check_sizes(text, reading->max_record, file, problems);
    return (ImpFile){fhl_reader(file, fine ? text : STR(""), reading->tables),
                     .max_errors = (size_t)reading->max_errors, .refused = !fine};
}

bool imp_file_next(ImpFile *imp, ImpItem *item, Arena *arena, Problems *problems)
{
    FhlReader *fhl = &imp->fhl;
    imp_skip_envelope(&fhl->lines);
    ImpLine first = fhl->lines.line;
    if (imp->refused || first.text.n == 0)
        return false;

    size_t errors = problems->errors;
    item->is_reply = imp_line_kind(first.text) == IMP_REPLY;
    if (item->is_reply)
        item->reply = reply_read(&fhl->lines, fhl->file, arena, problems);
    else
        fhl_next(fhl, &item->found, arena, problems);

    imp->errors += problems->errors - errors;
    imp->refused = imp->errors > imp->max_errors;
    if (imp->refused)
        refusal_report_many_errors(imp->max_errors, (Place){fhl->file, first.number}, problems);
    return !imp->refused;
}
