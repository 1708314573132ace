/* Reads a date, or says why it is none. */
#include "format/records/field/private.h"

static const ProblemDef BAD_DATE = {"bad-date"};
static const ProblemDef SWAPPED_DATE = {
    "swapped-date",
    "The file's other dates may have day and month swapped too: check them all, and "
    "correct them or set `date_order`.",
    .partner_advice = "The file's other dates may have day and month swapped too: check them all, and "
                      "correct them or tell us which comes first."};
static const ProblemDef AMBIGUOUS_DATE = {
    "ambiguous-date", "Set `date_order` to dmy or mdy, or write it as YYYY-MM-DD.",
    .partner_advice = "Write it as YYYY-MM-DD, or tell us whether the day or the month comes first."};
static const ProblemDef NO_DATE = {"required", "Fill in the real one."};

/* Databases and spreadsheets write the first day that they know where they have no date. */
static bool is_null_date(const Date *date)
{
    static const Date NULLS[] = {{1, 1, 1},      {1753, 1, 1}, {1899, 12, 30},
                                 {1899, 12, 31}, {1900, 1, 1}, {1970, 1, 1}};
    if (date->year > 1970 || date->hour != 0 || date->minute != 0 || date->second != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(NULLS); i++)
        if (date->year == NULLS[i].year && date->month == NULLS[i].month && date->day == NULLS[i].day)
            return true;
    return false;
}

static bool read_as_blank(const Check *check, Str *value)
{
    *value = check->field->fallback;
    return value->n > 0 || !check->field->required ||
           check_report(check, &NO_DATE, "It is required, but this is what a database writes for no date.");
}

/* Spreadsheets count days from 1900, which takes five digits from 1927 to 2173. */
static bool is_day_count(Str text)
{
    return field_is_number(text) && str_cut(&text, '.').n == 5;
}

bool check_date(const Check *check, Str *value)
{
    static const char *const FORMS[] = {
        [DATE_DMY] = "DD/MM/YYYY", [DATE_MDY] = "MM/DD/YYYY", [DATE_UNSTATED] = "YYYY-MM-DD"};
    DateOrder order = check->context->date_order;
    Date date;
    switch (date_parse(*value, order, &date)) {
    case DATE_FINE:
        if (is_null_date(&date))
            return read_as_blank(check, value);
        *value = date_format(&date, DATE_UNSTATED, arena_alloc(check->context->arena, DATE_TEXT_ROOM));
        return true;
    case DATE_IMPOSSIBLE:
        return check_report(check, &BAD_DATE, "There is no such day or time. Correct it, as %s HH:MM.",
                            FORMS[order]);
    case DATE_SWAPPED:
        return check_report(check, &SWAPPED_DATE, "It can only be %s first, but dates here are %s.",
                            order == DATE_MDY ? "day" : "month", FORMS[order]);
    case DATE_AMBIGUOUS:
        return check_report(check, &AMBIGUOUS_DATE, "It could be day first or month first.");
    default:
        if (is_day_count(*value))
            return check_report(
                check, &BAD_DATE,
                "It is a spreadsheet's number for a day. Format the column as dates, and save it again.");
        return check_report(check, &BAD_DATE,
                            "It cannot be read as a date. Write %s, and then HH:MM if there is a time.",
                            FORMS[order]);
    }
}
