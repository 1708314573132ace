/* The stored form is words, each with a space after it:
 *
 *     utf8  types  =DELIMITER:MARGIN    the form, with the delimiter as a number
 *     LINE:SHIFT                        each shift
 *     NAME  NAME=VALUE                  each note and each of the engine's members, escaped as in a URL */
#include "engine/flow/context.h"

#include <inttypes.h>

#define UTF8 "utf8"
#define OWN_TYPES "types"
#define ACT "act"
#define INNER "in"
#define REPEATED_KEY "repeats"

/* Adds nothing for NULL. */
static void pack_named(const char *name, const char *value, GString *out)
{
    if (!value)
        return;
    g_string_append(out, name);
    if (*value)
        g_string_append_uri_escaped(g_string_append_c(out, '='), value, "\",:[]{}/", true);
    g_string_append_c(out, ' ');
}

void context_pack(const MessageContext *context, GString *out)
{
    const ExcerptForm *form = &context->form;
    if (form->utf8)
        g_string_append(out, UTF8 " ");
    if (form->own_types)
        g_string_append(out, OWN_TYPES " ");
    if (form->records.delimiter)
        g_string_append_printf(out, "=%d:%zu ", form->records.delimiter, form->records.margin);
    for (size_t i = 0; i < context->shifts.n; i++)
        g_string_append_printf(out, "%" PRId64 ":%" PRId64 " ", context->shifts.items[i].line,
                               context->shifts.items[i].shift);
    for (size_t i = 0; i < context->notes.n; i++)
        pack_named(context->notes.items[i].name, context->notes.items[i].value, out);
    if (context->is_act)
        g_string_append(out, ACT " ");
    pack_named(INNER, context->inner, out);
    pack_named(REPEATED_KEY, context->repeated_key, out);
}

static void unpack_named(MessageContext *context, Str word, Arena *arena)
{
    Str name = str_cut(&word, '=');
    const char *value =
        word.n > 0 ? arena_own(arena, g_uri_unescape_segment(word.p, word.p + word.n, NULL), g_free) : "";
    if (str_is(name, UTF8))
        context->form.utf8 = true;
    else if (str_is(name, OWN_TYPES))
        context->form.own_types = true;
    else if (str_is(name, ACT))
        context->is_act = true;
    else if (str_is(name, INNER))
        context->inner = value;
    else if (str_is(name, REPEATED_KEY))
        context->repeated_key = value;
    else
        list_add(arena, &context->notes, (Header){arena_copy(arena, name).p, value});
}

/* Reads NUMBER:NUMBER. */
static void unpack_pair(const char *text, int64_t *first, int64_t *second)
{
    char *end;
    *first = g_ascii_strtoll(text, &end, 10);
    *second = *end == ':' ? g_ascii_strtoll(end + 1, NULL, 10) : 0;
}

MessageContext context_unpack(Str packed, bool edited, Arena *arena)
{
    MessageContext context = {0};
    /* The copy ends with a NUL, at which a number stops. */
    for (Str rest = arena_copy(arena, packed); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        if (word.p[0] == '=') {
            int64_t delimiter, margin;
            unpack_pair(word.p + 1, &delimiter, &margin);
            /* Nothing else tells one edited line of JSON Lines from an object of the API. */
            if (!edited || delimiter == JSON_LINES)
                context.form.records = (RecordForm){.delimiter = (char)delimiter, .margin = (size_t)margin};
        } else if (g_ascii_isdigit(word.p[0])) {
            LineShift shift;
            unpack_pair(word.p, &shift.line, &shift.shift);
            if (!edited)
                list_add(arena, &context.shifts, shift);
        } else {
            unpack_named(&context, word, arena);
        }
    }
    return context;
}

MessageContext context_copy(const MessageContext *context, Arena *arena)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    context_pack(context, packed);
    return context_unpack(str_of_string(packed), false, arena);
}

bool context_is_empty(const MessageContext *context)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    context_pack(context, packed);
    return packed->len == 0;
}
