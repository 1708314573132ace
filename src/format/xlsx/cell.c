/* What a cell of a workbook shows. */
#include "format/records/field/field.h"
#include "format/xlsx/private.h"

#include <math.h>

enum { DIGITS = 15, LAST_SERIAL = 2957003 /* In the year 9999, in either system. */ };

int64_t cell_index_of(Str text)
{
    if (text.n == 0 || text.n > 9)
        return -1;
    int64_t index = 0;
    for (size_t i = 0; i < text.n; i++) {
        if (!g_ascii_isdigit(text.p[i]))
            return -1;
        index = index * 10 + (text.p[i] - '0');
    }
    return index;
}

int64_t cell_column_of(Str reference)
{
    int64_t column = 0;
    for (size_t i = 0; i < MIN(reference.n, 4) && g_ascii_isupper(reference.p[i]); i++)
        column = column * 26 + (reference.p[i] - 'A' + 1);
    return column - 1;
}

/* The last character of the literal or bracket that starts at `p`, which may be that character itself. */
static const char *skip_literal(const char *p)
{
    const char *end = p;
    if (*p == '"' || *p == '[')
        end = strchr(p + 1, *p == '[' ? ']' : '"');
    else if (p[1] && strchr("\\_*", *p))
        end = p + 1;
    return end ? end : p;
}

CellStyle cell_style_of(int64_t format_id, const char *code)
{
    if (!code) {
        bool east_asian_date = (format_id >= 27 && format_id <= 36) || (format_id >= 50 && format_id <= 58);
        return (CellStyle){.date = (format_id >= 14 && format_id <= 17) || format_id == 22 || east_asian_date,
                           .time =
                               (format_id >= 18 && format_id <= 22) || (format_id >= 45 && format_id <= 47)};
    }
    if (code[strspn(code, "0")] == '\0')
        return (CellStyle){.zeros = MIN(strlen(code), DIGITS * 2)};
    CellStyle style = {0};
    for (const char *p = code; *p; p = skip_literal(p) + 1) {
        style.date |= strchr("yYdD", *p) != NULL;
        style.time |= strchr("hHsS", *p) != NULL;
    }
    return style;
}

static void append_date(GString *out, double serial, CellStyle style, bool from_1904)
{
    int64_t seconds = llround(serial * DAY_SECONDS);
    /* The 1900 system counts a 29 February 1900, so from then on its day 0 is in effect 30 December. */
    Date date =
        date_of_seconds(date_seconds(from_1904 ? &(Date){1904, 1, 1} : &(Date){1899, 12, 30}) + seconds);
    date.has_time = style.time || seconds % DAY_SECONDS != 0;
    char buffer[DATE_TEXT_ROOM];
    Str text = date_format(&date, DATE_UNSTATED, buffer);
    bool time_alone = !style.date && seconds < DAY_SECONDS;
    string_append(out, time_alone ? str_skip(text, strlen("2026-03-12T")) : text);
}

void cell_append_number(GString *out, const char *number, CellStyle style, const Workbook *workbook)
{
    char *end;
    double value = g_ascii_strtod(number, &end);
    if (*end != '\0' || !isfinite(value)) {
        cell_append_text(out, str_of(number));
        return;
    }
    if ((style.date || style.time) && value >= 0 && value <= LAST_SERIAL) {
        append_date(out, value, style, workbook->from_1904);
        return;
    }
    /* A number of more than 15 digits has lost some, and keeps its exponent to show that. */
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15G", value);
    if (strstr(text, "E-")) {
        g_ascii_formatd(text, sizeof text, "%.15f", value);
        for (size_t n = strlen(text); text[n - 1] == '0' && text[n - 2] != '.'; n--)
            text[n - 1] = '\0';
    }
    if (workbook->decimal_comma && field_may_have_thousands_point(str_of(text)))
        g_strdelimit(text, ".", ',');
    for (size_t n = strspn(text, "0123456789"); n > 0 && n < style.zeros; n++)
        g_string_append_c(out, '0');
    g_string_append(out, text);
}

/* The character that an escape such as _x000D_ at the start of `text` stands for, or 0. */
static gunichar escape_at(Str text)
{
    if (text.n < 7 || text.p[0] != '_' || text.p[1] != 'x' || text.p[6] != '_')
        return 0;
    gunichar c = 0;
    for (size_t i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text.p[i]))
            return 0;
        c = c * 16 + (gunichar)g_ascii_xdigit_value(text.p[i]);
    }
    return g_unichar_validate(c) ? c : 0;
}

void cell_append_text(GString *out, Str text)
{
    gunichar before = 0;
    for (size_t i = 0; i < text.n; i++) {
        gunichar escaped = escape_at(str_skip(text, i));
        gunichar c = escaped ? escaped : (uint8_t)text.p[i];
        if (c == '\r' || (c == '\n' && before != '\r'))
            g_string_append_c(out, ' ');
        else if (c != '\n' && escaped)
            g_string_append_unichar(out, c);
        else if (c != '\n')
            g_string_append_c(out, text.p[i]);
        i += escaped ? strlen("x000D_") : 0;
        before = c;
    }
}
