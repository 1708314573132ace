#include "format/imp/imp.h"

/* Text */

/* Capitals of living languages that g_str_to_ascii does not know, and Ø, which it makes OE though Ö is O. */
static const struct {
    gunichar letter;
    const char *spelling;
} SPELLINGS[] = {
    {U'Ð', "D"}, {U'Đ', "D"}, {U'Þ', "TH"}, {U'Ħ', "H"}, {U'Ŀ', "L"}, {U'Ŋ', "N"},
    {U'Ŧ', "T"}, {U'Ə', "A"}, {U'ẞ', "SS"}, {U'µ', "U"}, {U'Ø', "O"},
};

static void append_ascii(GString *out, char c)
{
    if (g_ascii_isalnum(c) || c == '.' || c == '-')
        g_string_append_c(out, g_ascii_toupper(c));
    else if (out->len > 0 && out->str[out->len - 1] != ' ')
        g_string_append_c(out, ' ');
}

/* Returns "?" for a character that has no spelling. */
static char *spell(gunichar c)
{
    /* The micro sign's capital is a Greek M, which would make metres of micrometres. */
    gunichar capital = c == U'µ' ? c : g_unichar_toupper(c);
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        if (SPELLINGS[i].letter == capital)
            return g_strdup(SPELLINGS[i].spelling);

    char utf8[8] = {0};
    g_unichar_to_utf8(capital, utf8);
    g_autofree char *plain = g_utf8_normalize(utf8, -1, G_NORMALIZE_NFKC);
    return g_str_to_ascii(plain, "C");
}

ImpText imp_text(Str text, Arena *arena)
{
    g_autoptr(GString) out = g_string_sized_new(text.n);
    bool lost_letters = false;
    for (const char *p = text.p; p < text.p + text.n; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c < 0x80) {
            append_ascii(out, *p);
        } else if (!g_unichar_ismark(c)) {
            g_autofree char *spelling = spell(c);
            lost_letters |= spelling[0] == '?' && g_unichar_isalpha(c);
            for (const char *letter = spelling; *letter; letter++)
                append_ascii(out, *letter);
        }
    }
    return (ImpText){arena_copy(arena, str_trim(str_of_string(out))), lost_letters};
}

/* Lines */

/* Type B frames a message with SOH, STX, ETX and EOT; DOS ends a file with Ctrl-Z. */
static bool is_framing(char c)
{
    return (c >= 0x01 && c <= 0x04) || c == 0x1a;
}

static Str cut_line(Str *rest)
{
    Str line = {rest->p, 0};
    while (line.n < rest->n && line.p[line.n] != '\r' && line.p[line.n] != '\n')
        line.n++;
    *rest = str_skip(*rest, line.n);
    *rest = str_skip(*rest, str_starts(*rest, STR("\r\n")) ? 2 : 1);

    while (line.n > 0 && is_framing(line.p[line.n - 1]))
        line.n--;
    while (line.n > 0 && (is_framing(line.p[0]) || g_ascii_isspace(line.p[0])))
        line = str_skip(line, 1);
    return line;
}

ImpLine imp_take(ImpLines *lines)
{
    ImpLine taken = lines->line;
    lines->passed = taken.text.p + taken.text.n;
    lines->line.text = STR("");
    while (lines->line.text.n == 0 && lines->rest.n > 0)
        lines->line = (ImpLine){cut_line(&lines->rest), lines->next_number++};
    return taken;
}

ImpLines imp_lines(Str bytes)
{
    ImpLines lines = {.line.text = STR(""), .next_number = 1, .rest = without_bom(bytes)};
    imp_take(&lines);
    return lines;
}

bool imp_has_tag(Str line, const char *tag)
{
    return str_is(imp_element(&line), tag);
}

Str imp_element(Str *rest)
{
    return str_trim(str_cut(rest, '/'));
}

bool imp_is_amount(Str text, int points)
{
    bool above_zero = false;
    for (size_t i = 0; i < text.n; i++) {
        if (text.p[i] == '.' ? --points < 0 : !g_ascii_isdigit(text.p[i]))
            return false;
        above_zero |= text.p[i] > '0';
    }
    return above_zero;
}

/* The envelope */

/* A long list of addresses goes on in lines of nothing else. */
static bool is_addresses(Str line)
{
    enum { ADDRESS_LENGTH = 7 };
    for (size_t i = 0; i < line.n; i++)
        if (i % (ADDRESS_LENGTH + 1) == ADDRESS_LENGTH ? line.p[i] != ' ' : !g_ascii_isalnum(line.p[i]))
            return false;
    return line.n % (ADDRESS_LENGTH + 1) == ADDRESS_LENGTH;
}

bool imp_is_envelope(Str line)
{
    line = str_trim(line);
    bool priority = line.n > 3 && line.p[0] == 'Q' && g_ascii_isupper(line.p[1]) && line.p[2] == ' ';
    bool sender = line.n > 1 && line.p[0] == '.' && g_ascii_isalnum(line.p[1]);
    /* "Possible duplicate message", from a network that is not sure that it has delivered it. */
    bool duplicate = str_is(line, "PDM") || str_starts(line, STR("PDM "));
    return priority || sender || duplicate || is_addresses(line) || str_starts(line, STR("ZCZC")) ||
           str_is(line, "NNNN");
}

void imp_skip_envelope(ImpLines *lines)
{
    while (imp_is_envelope(lines->line.text))
        imp_take(lines);
}

ImpKind imp_line_kind(Str line)
{
    if (imp_has_tag(line, "FHL"))
        return IMP_FHL;
    return imp_has_tag(line, "FMA") || imp_has_tag(line, "FNA") ? IMP_REPLY : IMP_NONE;
}

ImpKind imp_file_kind(Input *input)
{
    enum { ENOUGH = 4096 };
    ImpLines lines = imp_lines(str_head(input_peek(input, ENOUGH), ENOUGH));
    imp_skip_envelope(&lines);
    ImpKind kind = imp_line_kind(lines.line.text);
    /* Below other text, such as a mail's greeting, it takes two lines to show a message. */
    while (kind == IMP_NONE && lines.line.text.n > 0) {
        ImpKind its = imp_line_kind(imp_take(&lines).text);
        kind = imp_has_tag(lines.line.text, its == IMP_FHL ? "MBI" : "ACK") ? its : IMP_NONE;
    }
    return kind;
}
