#include "format/time/date.h"

#include "base/clock.h"

/* Each take_ function moves *rest past what it takes. */

static bool take_char(Str *rest, char c)
{
    if (rest->n == 0 || rest->p[0] != c)
        return false;
    *rest = (Str){rest->p + 1, rest->n - 1};
    return true;
}

static bool take_word(Str *rest, Str word)
{
    if (rest->n < word.n || g_ascii_strncasecmp(rest->p, word.p, word.n) != 0)
        return false;
    *rest = str_skip(*rest, word.n);
    return true;
}

static bool take_spaces(Str *rest)
{
    size_t before = rest->n;
    /* Newer systems write a narrow no-break space before AM and PM. */
    while (take_char(rest, ' ') || (rest->n > 0 && rest->p[0] == '\xe2' && take_word(rest, STR("\u202f"))))
        continue;
    return rest->n < before;
}

static size_t count_digits(Str s)
{
    size_t n = 0;
    while (n < s.n && g_ascii_isdigit(s.p[n]))
        n++;
    return n;
}

static bool take_number(Str *rest, size_t fewest, size_t most, int *number)
{
    size_t n = 0;
    for (*number = 0; n < MIN(most, rest->n) && g_ascii_isdigit(rest->p[n]); n++)
        *number = *number * 10 + (rest->p[n] - '0');
    *rest = (Str){rest->p + n, rest->n - n};
    return n >= fewest;
}

static bool take_offset(Str *rest, Date *date)
{
    date->has_offset = true;
    if (take_word(rest, STR("Z")))
        return true;
    int sign = take_char(rest, '-') ? -1 : take_char(rest, '+');
    int hours = 0, minutes = 0;
    if (sign == 0 || !take_number(rest, 2, 2, &hours))
        return false;
    if ((take_char(rest, ':') || rest->n > 0) && !take_number(rest, 2, 2, &minutes))
        return false;
    date->offset = sign * (hours * 60 + minutes);
    return hours <= 14 && minutes < 60;
}

static bool take_clock(Str *rest, Date *date)
{
    if (!take_number(rest, 1, 2, &date->hour))
        return false;
    bool colons = take_char(rest, ':');
    if (!take_number(rest, colons ? 1 : 2, 2, &date->minute))
        return false;
    if (colons ? !take_char(rest, ':') : count_digits(*rest) == 0)
        return true;
    if (!take_number(rest, colons ? 1 : 2, 2, &date->second))
        return false;
    if (!take_char(rest, '.'))
        return true;
    size_t decimals = count_digits(*rest);
    *rest = str_skip(*rest, decimals);
    return decimals > 0;
}

/* All that may follow the day. */
static bool parse_time(Str rest, Date *date)
{
    if (rest.n == 0)
        return true;
    date->has_time = true;
    take_char(&rest, ',');
    if (!(take_spaces(&rest) || take_word(&rest, STR("T"))) || !take_clock(&rest, date))
        return false;
    take_spaces(&rest);
    if (rest.n == 0)
        return true;

    bool afternoon = take_word(&rest, STR("PM"));
    if (!afternoon && !take_word(&rest, STR("AM")))
        return take_offset(&rest, date) && rest.n == 0;
    if (date->hour < 1 || date->hour > 12)
        return false;
    date->hour = date->hour % 12 + (afternoon ? 12 : 0);
    return rest.n == 0;
}

/* 2026-03-12, 2026/3/12 or 20260312. */
static bool take_year_first(Str *rest, Date *date)
{
    take_number(rest, 4, 4, &date->year);
    if (count_digits(*rest) == 4)
        return take_number(rest, 2, 2, &date->month) && take_number(rest, 2, 2, &date->day);
    char separator = take_char(rest, '-') ? '-' : take_char(rest, '/') ? '/' : 0;
    return separator && take_number(rest, 1, 2, &date->month) && take_char(rest, separator) &&
           take_number(rest, 1, 2, &date->day);
}

static bool day_exists(int year, int month, int day)
{
    if (year > 0 && month >= 1 && month <= 12 && day >= 1 && day <= 28)
        return true;
    return g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year);
}

static bool clock_exists(const Date *date)
{
    return date->hour <= 23 && date->minute <= 59 && date->second <= 59;
}

/* `date` holds the first number as its day, and the second as its month. */
static DateVerdict settle_order(Date *date, DateOrder order)
{
    bool as_dmy = day_exists(date->year, date->month, date->day);
    bool as_mdy = day_exists(date->year, date->day, date->month);
    if (!as_dmy && !as_mdy)
        return DATE_IMPOSSIBLE;
    if (order == DATE_UNSTATED && as_dmy && as_mdy && date->day != date->month)
        return DATE_AMBIGUOUS;
    if ((order == DATE_DMY && !as_dmy) || (order == DATE_MDY && !as_mdy))
        return DATE_SWAPPED;
    if (order == DATE_MDY || !as_dmy) {
        int month = date->day;
        date->day = date->month;
        date->month = month;
    }
    return DATE_FINE;
}

/* Two digits stand for the nearest year that ends in them. */
static bool take_year(Str *rest, int *year)
{
    if (count_digits(*rest) != 2)
        return take_number(rest, 4, 4, year);
    take_number(rest, 2, 2, year);
    int earliest = date_of_seconds(clock_now() / SECOND).year - 50;
    *year = earliest + (*year - earliest % 100 + 100) % 100;
    return true;
}

/* Up to the year, which comes last. */
static bool take_day_and_month(Str *rest, DateOrder order, Date *date)
{
    if (!take_number(rest, 1, 2, &date->day))
        return false;
    /* Those who write dots put the day first, so 03.12.2026 must not pass for the 12th of March. */
    char separator = take_char(rest, '/')                        ? '/'
                     : take_char(rest, '-')                      ? '-'
                     : order != DATE_MDY && take_char(rest, '.') ? '.'
                                                                 : 0;
    return separator && take_number(rest, 1, 2, &date->month) && take_char(rest, separator);
}

/* Mar or March, in English. */
static bool take_month_name(Str *rest, int *month)
{
    static const char *const NAMES[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
    if (rest->n == 0 || !g_ascii_isalpha(rest->p[0]))
        return false;
    for (*month = 1; *month <= 12; ++*month) {
        Str name = str_of(NAMES[*month - 1]);
        if (take_word(rest, name) || (*month == 9 && take_word(rest, STR("Sept"))) ||
            take_word(rest, str_head(name, 3)))
            return true;
    }
    return false;
}

static bool take_gap(Str *rest)
{
    bool mark = take_char(rest, '-') || take_char(rest, '/') || take_char(rest, ',');
    return take_spaces(rest) || mark;
}

/* 3 Mar 2026, 03-MAR-2026, 03MAR2026 or March 3, 2026. It takes nothing unless it is one of those. */
static bool take_named(Str *text, Date *date)
{
    Str rest = *text;
    bool day_first = take_number(&rest, 1, 2, &date->day);
    if (day_first)
        take_gap(&rest);
    if (!take_month_name(&rest, &date->month))
        return false;
    take_gap(&rest);
    if ((!day_first && !(take_number(&rest, 1, 2, &date->day) && take_gap(&rest))) ||
        !take_year(&rest, &date->year))
        return false;
    *text = rest;
    return true;
}

static int pair_at(const char *p)
{
    return (p[0] - '0') * 10 + (p[1] - '0');
}

/* 2026-03-12 14:35, which most programs write, is taken at a glance. */
static bool take_usual(Str text, Date *date)
{
    static const char form[] = "0000-00-00T00:00";
    if (text.n != sizeof form - 1)
        return false;
    const char *p = text.p;
    bool fits = p[10] == 'T' || p[10] == ' ';
#pragma GCC unroll 16
    for (size_t i = 0; i < sizeof form - 1; i++)
        fits &= form[i] == '0' ? (unsigned char)(p[i] - '0') < 10 : i == 10 || p[i] == form[i];
    if (fits)
        *date = (Date){pair_at(p) * 100 + pair_at(p + 2),
                       pair_at(p + 5),
                       pair_at(p + 8),
                       pair_at(p + 11),
                       pair_at(p + 14),
                       .has_time = true};
    return fits;
}

static DateVerdict check_clock_and_day(const Date *date)
{
    return clock_exists(date) && day_exists(date->year, date->month, date->day) ? DATE_FINE : DATE_IMPOSSIBLE;
}

static DateVerdict parse_year_last(Str text, DateOrder order, Date *date)
{
    if (!take_day_and_month(&text, order, date))
        return DATE_MALFORMED;
    bool short_year = count_digits(text) == 2;
    if (!take_year(&text, &date->year) || !parse_time(text, date))
        return DATE_MALFORMED;
    if (!clock_exists(date))
        return DATE_IMPOSSIBLE;
    /* Whoever wrote 25/03/26 may have put the year first, and only a stated order says otherwise. */
    return short_year && order == DATE_UNSTATED ? DATE_AMBIGUOUS : settle_order(date, order);
}

static DateVerdict parse_unusual(Str text, DateOrder order, Date *date)
{
    bool year_first = count_digits(text) >= 4;
    if (!year_first && !take_named(&text, date))
        return parse_year_last(text, order, date);
    if ((year_first && !take_year_first(&text, date)) || !parse_time(text, date))
        return DATE_MALFORMED;
    return check_clock_and_day(date);
}

/* A strict workbook prints a time from its fraction of a day, so 09:30 may come as 09:29:59.9999999999936. */
static bool is_just_short_of_a_second(Str text)
{
    enum { MOST_CLOCK_DECIMALS = 9 };
    const char *point = memrchr(text.p, '.', text.n);
    Str decimals = point ? str_skip(text, (size_t)(point + 1 - text.p)) : STR("");
    return count_digits(decimals) > MOST_CLOCK_DECIMALS && str_starts(decimals, STR("999"));
}

DateVerdict date_parse(Str text, DateOrder order, Date *date)
{
    *date = (Date){0};
    if (take_usual(text, date))
        return check_clock_and_day(date);
    DateVerdict verdict = parse_unusual(text, order, date);
    if (verdict == DATE_FINE && !date->has_offset && date->year < 9999 && is_just_short_of_a_second(text))
        *date = date_of_seconds(date_seconds(date) + 1);
    return verdict;
}

/* Writes `before`, unless it is 0, and then two digits. */
static char *put_pair(char *out, char before, int number)
{
    if (before)
        *out++ = before;
    *out++ = (char)('0' + number / 10);
    *out++ = (char)('0' + number % 10);
    return out;
}

static char *put_year(char *out, char before, int year)
{
    return put_pair(put_pair(out, before, year / 100), 0, year % 100);
}

Str date_format(const Date *date, DateOrder order, char buffer[static DATE_TEXT_ROOM])
{
    bool iso = order == DATE_UNSTATED || date->has_offset;
    char *out = buffer;
    if (iso) {
        out = put_year(out, 0, date->year);
        out = put_pair(put_pair(out, '-', date->month), '-', date->day);
    } else {
        out = put_pair(out, 0, order == DATE_DMY ? date->day : date->month);
        out = put_pair(out, '/', order == DATE_DMY ? date->month : date->day);
        out = put_year(out, '/', date->year);
    }
    if (date->has_time)
        out = put_pair(put_pair(out, iso ? 'T' : ' ', date->hour), ':', date->minute);
    if (date->second != 0)
        out = put_pair(out, ':', date->second);
    if (date->has_offset) {
        out = put_pair(out, date->offset < 0 ? '-' : '+', ABS(date->offset) / 60);
        out = put_pair(out, ':', ABS(date->offset) % 60);
    }
    return (Str){buffer, (size_t)(out - buffer)};
}

enum { JULIAN_1970 = 719163 };

int64_t date_seconds(const Date *date)
{
    GDate day = {0};
    g_date_set_dmy(&day, (GDateDay)date->day, (GDateMonth)date->month, (GDateYear)date->year);
    return ((int64_t)g_date_get_julian(&day) - JULIAN_1970) * DAY_SECONDS + date->hour * 3600 +
           (date->minute - date->offset) * 60 + date->second;
}

Date date_of_seconds(int64_t seconds)
{
    GDate day = {0};
    seconds += (int64_t)JULIAN_1970 * DAY_SECONDS;
    g_date_set_julian(&day, (guint32)(seconds / DAY_SECONDS));
    int time = (int)(seconds % DAY_SECONDS);
    return (Date){g_date_get_year(&day), (int)g_date_get_month(&day),
                  g_date_get_day(&day),  time / 3600,
                  time / 60 % 60,        time % 60,
                  .has_time = true};
}
