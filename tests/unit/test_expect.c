#include "unit.h"

#include "base/clock.h"
#include "config/expect.h"

static int64_t at(const char *iso)
{
    g_autoptr(GDateTime) time = iso ? g_date_time_new_from_iso8601(iso, NULL) : NULL;
    return iso ? g_date_time_to_unix(time) * SECOND : 0;
}

static const Expectation *read_rule(const char *yaml, Arena *arena, GError **error)
{
    return expect_read(yaml_read(arena, "expect", str_of(yaml), NULL), arena, error);
}

#define WEEKDAYS "{by: '07:00', days: [mon, tue, wed, thu, Fri], zone: Europe/London, except: [2027-01-01]}"

static void a_file_is_overdue_from_its_deadline_until_one_comes(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *rule, *last, *now;
        const char *due; /* Part of the alert; NULL for none. */
    } cases[] = {
        {WEEKDAYS, "2027-01-11T06:00:00Z", "2027-01-12T06:59:59Z", NULL},
        {WEEKDAYS, "2027-01-11T06:00:00Z", "2027-01-12T07:00:00Z", "07:00 (Europe/London) on 2027-01-12"},
        {WEEKDAYS, "2027-01-12T00:00:00Z", "2027-01-12T07:00:00Z", NULL},
        {WEEKDAYS, "2027-01-12T09:00:00Z", "2027-01-12T09:00:01Z", NULL},
        /* Monday's late file is not Tuesday's. */
        {WEEKDAYS, "2027-01-11T23:59:59Z", "2027-01-12T07:00:00Z", "2027-01-12"},
        /* A weekend or a holiday raises nothing, and ends nothing. */
        {WEEKDAYS, "2027-01-15T06:00:00Z", "2027-01-17T12:00:00Z", NULL},
        {WEEKDAYS, "2027-01-14T06:00:00Z", "2027-01-17T12:00:00Z", "2027-01-15"},
        {WEEKDAYS, "2026-12-31T06:00:00Z", "2027-01-01T12:00:00Z", NULL},
        {WEEKDAYS, "2026-12-30T06:00:00Z", "2027-01-01T12:00:00Z", "2026-12-31"},
        /* Summer time. */
        {WEEKDAYS, "2027-03-26T06:00:00Z", "2027-03-29T05:59:59Z", NULL},
        {WEEKDAYS, "2027-03-26T06:00:00Z", "2027-03-29T06:00:00Z", "2027-03-29"},
        {WEEKDAYS, "2027-03-28T23:00:00Z", "2027-03-29T06:00:00Z", NULL},
        /* 01:30 is skipped in March, and comes twice in October. */
        {"{by: '1:30', zone: Europe/London}", "2027-03-27T01:00:00Z", "2027-03-28T00:59:59Z", NULL},
        {"{by: '1:30', zone: Europe/London}", "2027-03-27T01:00:00Z", "2027-03-28T01:00:00Z", "2027-03-28"},
        {"{by: '1:30', zone: Europe/London}", "2027-10-30T00:00:00Z", "2027-10-31T01:29:59Z", NULL},
        {"{by: '1:30', zone: Europe/London}", "2027-10-30T00:00:00Z", "2027-10-31T01:30:00Z", "2027-10-31"},
        /* It is Monday there already. */
        {"{by: '07:00', days: mon, zone: Pacific/Auckland}", "2027-01-04T00:00:00Z", "2027-01-10T18:00:00Z",
         "2027-01-11"},
        {"{by: '07:00', after: '22:00'}", "2027-01-11T22:00:00Z", "2027-01-12T08:00:00Z", NULL},
        {"{by: '07:00', after: '22:00'}", "2027-01-11T21:59:59Z", "2027-01-12T08:00:00Z", "2027-01-12"},
        {"{by: '17:00', after: '12:00'}", "2027-01-12T11:00:00Z", "2027-01-12T17:00:00Z", "2027-01-12"},
        /* A new flow owes nothing for the days before its first. */
        {WEEKDAYS, NULL, "2026-12-01T06:30:00Z", NULL},
        {WEEKDAYS, NULL, "2026-12-01T07:00:00Z", "2026-12-01"},
        {"{every: 2h}", NULL, "2026-12-01T08:00:00Z", NULL},
        {"{every: 2h}", NULL, "2026-12-01T08:00:01Z", "2026-12-01T08:00:00Z"},
        {"{every: 2h}", "2027-01-12T09:00:00Z", "2027-01-12T11:00:00Z", NULL},
        {"{every: 2h}", "2027-01-12T09:00:00Z", "2027-01-12T11:00:01Z", "2027-01-12T11:00:00Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        Arrivals arrivals = {at("2026-12-01T06:00:00Z"), at(cases[i].last)};
        const char *text =
            expect_overdue(read_rule(cases[i].rule, arena, NULL), arrivals, at(cases[i].now), arena);
        bool right = cases[i].due ? text && strstr(text, cases[i].due) : !text;
        if (!right)
            print_error("case %zu gave: %s\n", i, text ? text : "nothing");
        assert_true(right);
    }
}

static void a_wrong_rule_is_refused_with_its_cause(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"{}", "a time of day as `by`"},
        {"{every: 0s}", "a time of day as `by`"},
        {"{every: 2h, days: mon}", "alone"},
        {"{every: 2h, by: '07:00'}", "alone"},
        {"{by: '24:00'}", "such as 07:00"},
        {"{by: '07:00', after: 7}", "after must be"},
        {"{by: '07:00', days: [monday]}", "not \"monday\""},
        {"{by: '07:00', days: []}", "days"},
        {"{by: '07:00', except: [2027-02-30]}", "not \"2027-02-30\""},
        {"{by: '07:00', zone: London}", "no time zone"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GError) error = NULL;
        assert_null(read_rule(cases[i][0], arena, &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_overdue_from_its_deadline_until_one_comes),
        cmocka_unit_test(a_wrong_rule_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
