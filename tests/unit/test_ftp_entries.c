#include "unit.h"

#include "connector/ftp/entries.h"

static void test_list_gives_names_and_kinds_in_each_form(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    static const struct {
        const char *line, *name;
        bool is_file;
        int64_t size;
    } cases[] = {
        {"-rw-r--r--   1 hub  hub   512 Jan 12 09:30 a  b.csv", "a  b.csv", true, 512},
        {"-rw-r--r--   1 0 0 512 Jan  2  2026  leading space", " leading space", true, 512},
        {"-rw-r--r-- 1 hub 512 Jan 12 09:30 1 Feb 13 10:00 a", "1 Feb 13 10:00 a", true, 512},
        {"-rw-r--r--+ 1 hub domain users 512 12 déc. 09:30 a", "a", true, 512},
        {"-rw-r--r-- 1 hub hub 512 2027-01-12 09:30 a -> b", "a -> b", true, 512},
        {"-rw-r--r-- 1 ftp 50 2048 Jan 12 09:30 a", "a", true, 2048},
        {"-rw-r--r-- 1 33 www 2048 Jan 12  2026 a", "a", true, 2048},
        {"-rw-r--r-- 1 hub hub 99999999999999999999 Jan 12 09:30 a", "a", true, -1},
        {"lrwxrwxrwx 1 hub hub 1 Jan 12 09:30 a -> b", "a", false},
        {"drwxr-xr-x 2 hub hub 4096 Jan 12 09:30 done", "done", false},
        {"01-12-27  09:30AM                  512 a b.csv", "a b.csv", true, 512},
        {"01-12-27  09:30PM  5,000,000,000 a", "a", true, 5000000000},
        {"01-12-2027  21:30       <DIR>          done", "done", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RemoteEntries entries = {0};
        Str text = str_of(arena_printf(arena, "total 8\r\n%s\r\n\r\n", cases[i].line));
        assert_int_equal(entries_read_details(text, arena, &entries).n, 0);
        assert_int_equal(entries.n, 1);
        assert_string_equal(entries.items[0].name, cases[i].name);
        assert_int_equal(entries.items[0].kind, cases[i].is_file ? ENTRY_UNKNOWN : ENTRY_OTHER);
        assert_true(!cases[i].is_file || entries.items[0].size == cases[i].size);
    }
}

static void test_a_line_of_another_form_is_told_of(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    RemoteEntries entries = {0};
    Str unread = entries_read_details(STR("A.CSV;1  2/4  12-JAN-2027 09:30\r\nB.CSV;1\r\n"), arena, &entries);
    assert_true(str_is(unread, "A.CSV;1  2/4  12-JAN-2027 09:30"));
    assert_int_equal(entries.n, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_list_gives_names_and_kinds_in_each_form),
        cmocka_unit_test(test_a_line_of_another_form_is_told_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
