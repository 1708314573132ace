#include "format/records/sheet/sheet.h"

#include "format/records/field/private.h"
#include "format/records/field/tidy.h"

const char *sheet_column_key(Str name, Arena *arena)
{
    enum { LONGEST_NAME = 1024 };
    name = str_trim(name);
    if (name.n > LONGEST_NAME || !g_utf8_validate_len(name.p, name.n, NULL))
        return "";
    name = tidy_text(name, arena);
    g_autofree char *composed = g_utf8_normalize(name.p, (gssize)name.n, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(composed, -1);
    char *key = arena_alloc(arena, strlen(folded) + 1), *end = key;
    for (const char *p = folded; *p; p++)
        if (!g_ascii_isspace(*p) && *p != '_' && *p != '-')
            *end++ = *p;
    return key;
}

/* Part of a master waybill number such as 020-1234 5675. */
static Str waybill_part(Str number, WaybillPart part, Arena *arena)
{
    enum { SERIAL_DIGITS = 8 };
    if (part == WAYBILL_WHOLE)
        return number;
    char *packed = arena_alloc(arena, number.n + 1);
    size_t n = 0, split = 0;
    for (size_t i = 0; i < number.n; i++) {
        if (number.p[i] != '-' && number.p[i] != ' ')
            packed[n++] = number.p[i];
        else if (split == 0)
            split = n;
    }
    /* Counting from the right leaves a prefix that has lost its zeros short, and so reported. */
    if (split == 0 || split > 3)
        split = n > SERIAL_DIGITS ? n - SERIAL_DIGITS : 0;
    while (split > 0 && (packed[split] & 0xc0) == 0x80)
        split--;
    return part == WAYBILL_PREFIX ? (Str){packed, split} : (Str){packed + split, n - split};
}

/* Part of a flight such as LH400, 5X 214 or DLH-400. A carrier has two characters, of which one at least is a
 * letter, or three letters. */
static Str flight_part(Str flight, FlightPart part)
{
    if (part == FLIGHT_WHOLE)
        return flight;
    const char *p = flight.p;
    size_t split = 0;
    if (flight.n >= 2 && g_ascii_isalnum(p[0]) && g_ascii_isalnum(p[1])) {
        int letters = g_ascii_isalpha(p[0]) + g_ascii_isalpha(p[1]);
        split = letters == 0 ? 0 : letters == 2 && flight.n > 2 && g_ascii_isalpha(p[2]) ? 3 : 2;
    }
    if (part == FLIGHT_CARRIER)
        return str_head(flight, split);
    while (split > 0 && split < flight.n && (p[split] == ' ' || p[split] == '-'))
        split++;
    return str_skip(flight, split);
}

bool sheet_text_is(Str text, const char *word)
{
    if (g_str_is_ascii(word))
        return str_is_word(text, word);
    if (text.n == 0 || !g_utf8_validate_len(text.p, text.n, NULL))
        return false;
    g_autofree char *theirs = g_utf8_casefold(text.p, (gssize)text.n), *ours = g_utf8_casefold(word, -1);
    return g_str_equal(theirs, ours);
}

static Str translate(const Node *words, Str text)
{
    for (size_t i = 0; i < words->children.n; i++) {
        const Node *word = words->children.items[i];
        if (sheet_text_is(text, word->key))
            return str_trim(str_of(word->text));
    }
    return text;
}

/* What stands before the first separator, or after the last. With none, it all stands before. */
static Str side_of(const SheetCell *cell, Str text)
{
    if (text.n > 0 && cell->before.n > 0) {
        const char *first = g_strstr_len(text.p, (gssize)text.n, cell->before.p);
        text = first ? str_head(text, (size_t)(first - text.p)) : text;
    }
    if (text.n > 0 && cell->after.n > 0) {
        const char *last = g_strrstr_len(text.p, (gssize)text.n, cell->after.p);
        text = last ? str_skip(text, (size_t)(last - text.p) + cell->after.n) : STR("");
    }
    return str_trim(text);
}

Str sheet_cell_value(const SheetCell *cell, const LayoutField *field, Str text, Arena *arena)
{
    if (text.n > 0 && text.p[0] == '#' && is_sheet_error(text))
        return text;
    text = side_of(cell, text);
    if (text.n > 0 && cell->drop.n > 0)
        text = str_trim(str_without(text, cell->drop, arena));
    if (cell->words)
        text = translate(cell->words, text);
    if (text.n == 0)
        return cell->fallback;
    if (cell->cut && (size_t)g_utf8_strlen(text.p, (gssize)text.n) > field->width)
        text = str_trim(
            str_head(text, (size_t)(g_utf8_offset_to_pointer(text.p, (glong)field->width) - text.p)));
    return waybill_part(flight_part(text, cell->flight), cell->part, arena);
}
