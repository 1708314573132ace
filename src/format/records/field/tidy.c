#include "format/records/field/tidy.h"

enum { SOFT_HYPHEN = 0xad, FIRST_MARK = 0x300, WIDE = 0xfee0 };

/* Spaces, those of no width, and the marks of writing direction. */
static bool is_unseen(const char *p)
{
    if ((uint8_t)*p < 0x80)
        return *p == ' ';
    gunichar c = g_utf8_get_char(p);
    return g_unichar_isspace(c) || c == SOFT_HYPHEN || c == 0x200b || c == 0x200e || c == 0x200f ||
           (c >= 0x202a && c <= 0x202e) || (c >= 0x2060 && c <= 0x2069) || c == 0xfeff;
}

static Str trim(Str s)
{
    const char *start = s.p, *end = s.p + s.n;
    while (start < end && is_unseen(start))
        start = g_utf8_next_char(start);
    while (start < end && is_unseen(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return (Str){start, (size_t)(end - start)};
}

/* The ASCII that it stands for, or 0. Keyboards for Chinese and Japanese give wide letters and digits. */
static char ascii_for(gunichar c)
{
    if (c == 0xa0 || c == 0x2007 || c == 0x2009 || c == 0x202f)
        return ' ';
    if (c == 0x2010 || c == 0x2011)
        return '-';
    return c > WIDE && c <= WIDE + 'z' && g_ascii_isalnum(c - WIDE) ? (char)(c - WIDE) : 0;
}

/* An accent, or a Korean vowel or final, that is written apart from its letter. */
static bool combines(gunichar c)
{
    return c >= FIRST_MARK && (g_unichar_ismark(c) || (c >= 0x1160 && c <= 0x11ff));
}

static bool is_tidy(Str s)
{
    for (size_t i = 0; i < s.n; i++) {
        gunichar c = (uint8_t)s.p[i] >= 0xc0 ? g_utf8_get_char(s.p + i) : 0;
        if (c && (c == SOFT_HYPHEN || ascii_for(c) || combines(c)))
            return false;
    }
    return true;
}

/* A letter at a time, since GLib's time to compose a text grows with the square of its length. */
static const char *append_composed(GString *out, const char *letter, const char *end)
{
    enum { MOST_BYTES = 32 };
    const char *marks = g_utf8_next_char(letter), *next = marks;
    while (next < end && next - letter < MOST_BYTES && combines(g_utf8_get_char(next)))
        next = g_utf8_next_char(next);
    g_autofree char *composed =
        next > marks ? g_utf8_normalize(letter, next - letter, G_NORMALIZE_NFC) : NULL;
    string_append(out, composed ? str_of(composed) : (Str){letter, (size_t)(next - letter)});
    return next;
}

Str tidy_text(Str text, Arena *arena)
{
    text = trim(text);
    if (is_tidy(text))
        return text;
    g_autoptr(GString) out = g_string_sized_new(text.n);
    for (const char *p = text.p, *end = p + text.n; p < end;) {
        gunichar c = g_utf8_get_char(p);
        if (ascii_for(c))
            g_string_append_c(out, ascii_for(c));
        p = c == SOFT_HYPHEN || ascii_for(c) ? g_utf8_next_char(p) : append_composed(out, p, end);
    }
    return arena_copy(arena, str_of_string(out));
}

Str tidy_marks(Str text, Arena *arena)
{
    char *plain = arena_alloc(arena, text.n + 1), *end = plain;
    for (const char *p = text.p; p < text.p + text.n; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        end += g_unichar_to_utf8(c > WIDE && c <= WIDE + '~' ? c - WIDE : c, end);
    }
    return (Str){plain, (size_t)(end - plain)};
}
