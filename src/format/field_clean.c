/* Holds a value to printable UTF-8. */
#include "format/field.h"

static const ProblemDef BAD_ENCODING = {
    "bad-encoding", "Save the file as UTF-8, or name its character set in `encoding`, such as windows-1252."};
static const ProblemDef CONTROL = {"control-character", "Remove it."};

/* A copy from a web page brings no-break and zero-width spaces, which nobody can see to remove. */
static bool is_space(const char *p)
{
    if ((uint8_t)*p < 0x80)
        return *p == ' ';
    gunichar c = g_utf8_get_char(p);
    return g_unichar_isspace(c) || c == 0x200b || c == 0xfeff;
}

static Str trim_unicode(Str s)
{
    const char *start = s.p, *end = s.p + s.n;
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return (Str){start, (size_t)(end - start)};
}

bool field_clean(const LayoutField *field, Str *value, const FieldContext *context)
{
    Str s = *value;
    for (size_t i = 0; i < s.n;) {
        gunichar c = (uint8_t)s.p[i];
        if (c >= ' ' && c <= '~') {
            i++;
            continue;
        }
        c = c < 0x80 ? c : g_utf8_get_char_validated(s.p + i, (gssize)(s.n - i));
        bool invisible = c < 0xa0 || c == 0xfffe || c == 0xffff; /* XML cannot carry the last two. */
        if (!invisible && c <= 0x10ffff) {
            i += (size_t)g_utf8_skip[(uint8_t)s.p[i]];
            continue;
        }
        Place place = {context->file, context->line, field->name, s};
        if (invisible)
            problem_add(context->problems, &CONTROL, place, "It holds the invisible character U+%04X.", c);
        else
            problem_add(context->problems, &BAD_ENCODING, place, "It holds bytes that are not UTF-8.");
        *value = STR("");
        return false;
    }
    *value = trim_unicode(s);
    return true;
}
