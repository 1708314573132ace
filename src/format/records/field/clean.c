/* Holds a value to printable UTF-8. */
#include "format/records/field/field.h"
#include "format/records/field/tidy.h"

static const ProblemDef BAD_ENCODING = {
    "bad-encoding", "Save the file as UTF-8, or name its character set in `encoding`, such as windows-1252.",
    .partner_advice = "Save the file as UTF-8, or tell us its character set."};
static const ProblemDef CONTROL = {"control-character", "Remove it."};

bool field_clean(const LayoutField *field, Str *value, const FieldContext *context)
{
    Str s = *value;
    bool latin = true;
    for (size_t i = 0; i < s.n;) {
        gunichar c = (uint8_t)s.p[i];
        if (c >= ' ' && c <= '~') {
            i++;
            continue;
        }
        c = c < 0x80 ? c : g_utf8_get_char_validated(s.p + i, (gssize)(s.n - i));
        bool invisible = c < 0xa0 || c == 0xfffe || c == 0xffff; /* XML cannot carry the last two. */
        if (!invisible && c <= 0x10ffff) {
            latin &= c >= 0xc0 && c < 0x300; /* Letters, of which none needs tidying. */
            i += (size_t)g_utf8_skip[(uint8_t)s.p[i]];
            continue;
        }
        Place place = {context->file, context->line, field->name, s};
        if (c == '\t')
            problem_add(context->problems, &CONTROL, place, "It holds a tab.");
        else if (invisible)
            problem_add(context->problems, &CONTROL, place, "It holds the invisible character U+%04X.", c);
        else
            problem_add(context->problems, &BAD_ENCODING, place, "It holds bytes that are not UTF-8.");
        *value = STR("");
        return false;
    }
    *value = latin ? str_trim(s) : tidy_text(s, context->arena);
    if (!latin && field->kind != KIND_TEXT)
        *value = tidy_marks(*value, context->arena);
    return true;
}
