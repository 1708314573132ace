#include "unit.h"

#include "format/time/date.h"

static void dates_are_read_as_people_write_them(G_GNUC_UNUSED void **state)
{
    static const struct {
        DateOrder order;
        const char *text, *iso;
    } cases[] = {
        {DATE_MDY, "03/12/2026", "2026-03-12"},
        {DATE_DMY, "03/12/2026", "2026-12-03"},
        {DATE_DMY, "3.12.2026 6:05", "2026-12-03T06:05"},
        {DATE_MDY, "3/2/2026 2:35:07 pm", "2026-03-02T14:35:07"},
        {DATE_MDY, "3/2/2026, 12:00\u202fAM", "2026-03-02T00:00"},
        {DATE_MDY, "3/2/2026 12:30PM", "2026-03-02T12:30"},
        {DATE_MDY, "02/29/2028", "2028-02-29"},
        {DATE_DMY, "2026-03-12 14:35", "2026-03-12T14:35"},
        {DATE_UNSTATED, "20260312T143500", "2026-03-12T14:35"},
        {DATE_UNSTATED, "2026-03-12T14:35:00.250Z", "2026-03-12T14:35+00:00"},
        {DATE_UNSTATED, "2026-03-12T14:35-0330", "2026-03-12T14:35-03:30"},
        {DATE_MDY, "03-MAR-2026 14:35", "2026-03-03T14:35"},
        {DATE_UNSTATED, "4 June 2026", "2026-06-04"},
        {DATE_UNSTATED, "4 Sept 2026", "2026-09-04"},
        {DATE_UNSTATED, "04dec2026 0905", "2026-12-04T09:05"},
        {DATE_DMY, "May 4, 2026, 2:35 PM", "2026-05-04T14:35"},
        {DATE_UNSTATED, "25/03/2026", "2026-03-25"},
        {DATE_UNSTATED, "03/25/2026", "2026-03-25"},
        {DATE_UNSTATED, "04/04/2026", "2026-04-04"},
        {DATE_UNSTATED, "12-Jan-27", "2027-01-12"},
        {DATE_DMY, "12/01/27 09:05", "2027-01-12T09:05"},
        {DATE_MDY, "12-01-27", "2027-12-01"},
        {DATE_UNSTATED, "2026-03-12T14:35:00.0000000000032", "2026-03-12T14:35"},
        {DATE_UNSTATED, "2026-03-12T09:29:59.9999999999936", "2026-03-12T09:30"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Date date;
        char buffer[DATE_TEXT_ROOM];
        assert_int_equal(date_parse(str_of(cases[i].text), cases[i].order, &date), DATE_FINE);
        assert_str(date_format(&date, DATE_UNSTATED, buffer), cases[i].iso);
    }
}

static void a_doubtful_date_gets_its_own_verdict(G_GNUC_UNUSED void **state)
{
    static const struct {
        DateOrder order;
        DateVerdict verdict;
        const char *text;
    } cases[] = {
        {DATE_UNSTATED, DATE_AMBIGUOUS, "03/04/2026"}, {DATE_MDY, DATE_SWAPPED, "25/03/2026"},
        {DATE_DMY, DATE_SWAPPED, "03/25/2026"},        {DATE_MDY, DATE_IMPOSSIBLE, "02/29/2026"},
        {DATE_MDY, DATE_IMPOSSIBLE, "2026-13-01"},     {DATE_MDY, DATE_IMPOSSIBLE, "03/12/2026 24:00"},
        {DATE_MDY, DATE_MALFORMED, "03.12.2026"},      {DATE_UNSTATED, DATE_AMBIGUOUS, "25/03/26"},
        {DATE_MDY, DATE_MALFORMED, "03/12/20261"},     {DATE_MDY, DATE_MALFORMED, "03/12/2026 13:00 PM"},
        {DATE_MDY, DATE_MALFORMED, "03-MAR-026"},      {DATE_MDY, DATE_MALFORMED, "Mar 2026"},
        {DATE_MDY, DATE_MALFORMED, "3 Mars 2026"},     {DATE_MDY, DATE_IMPOSSIBLE, "30 Feb 2026"},
        {DATE_MDY, DATE_MALFORMED, "46093"},           {DATE_MDY, DATE_MALFORMED, ""},
        {DATE_MDY, DATE_MALFORMED, "3/12/2026 14435"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(date_parse(str_of(cases[i].text), cases[i].order, &(Date){0}), cases[i].verdict);
}

static void any_date_reads_back_in_the_order_that_it_was_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(g_rand_int(random));
        g_autofree char *iso = g_date_time_format(time, "%FT%T");
        Date date, again;
        char buffer[DATE_TEXT_ROOM];
        DateOrder order = (DateOrder)(i % 3);
        assert_int_equal(date_parse(str_of(iso), order, &date), DATE_FINE);
        assert_int_equal(date_parse(date_format(&date, order, buffer), order, &again), DATE_FINE);
        g_autoptr(GDateTime) found =
            g_date_time_new_utc(again.year, again.month, again.day, again.hour, again.minute, again.second);
        assert_true(g_date_time_equal(found, time));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_are_read_as_people_write_them),
        cmocka_unit_test(a_doubtful_date_gets_its_own_verdict),
        cmocka_unit_test(any_date_reads_back_in_the_order_that_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
