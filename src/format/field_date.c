/* Reads a date, or says why it is none. */
#include "format/field_private.h"

static const ProblemDef BAD_DATE = {"bad-date"};
static const ProblemDef SWAPPED_DATE = {
    "swapped-date", "The file's other dates may have day and month swapped too: check them all, and "
                    "correct them or set `date_order`."};
static const ProblemDef AMBIGUOUS_DATE = {"ambiguous-date",
                                          "Set `date_order` to dmy or mdy, or write it as YYYY-MM-DD."};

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
        return check_report(
            check, &BAD_DATE,
            "It cannot be read as a date. Write %s, with a four-digit year, and then HH:MM if "
            "there is a time.",
            FORMS[order]);
    }
}
