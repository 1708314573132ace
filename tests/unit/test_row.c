#include "unit.h"

#include "format/records/text/row.h"

/* Each row's cells in angle brackets, then ! for a fault, and a slash for each line that it took. */
static Str rows_of(const char *text, Arena *arena)
{
    GString *shown = arena_string(arena);
    Row row = {0};
    for (Str rest = str_of(text); rest.n > 0; rest = str_skip(rest, row.size)) {
        assert_true(row_cut(&row, rest, true, ',', arena));
        for (size_t i = 0; i < row.n_cells; i++)
            g_string_append_printf(shown, "<%.*s>", STR_ARG(row.cells[i]));
        g_string_append_printf(shown, "%s%.*s", row.fault ? "!" : "", (int)row.lines, "////");
    }
    g_free(row.cells);
    return str_of_string(shown);
}

static void rows_are_cut_at_delimiters_and_any_line_end(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"a,,b,\nc", "<a><><b><>/<c>/"},
        {"a\r\nb\rc\n\n", "<a>/<b>/<c>/<>/"},
        {"a,b\x1a", "<a><b>/"},
        {"\"a,b\",\"c \"\"d\"\"\" ,\"\"", "<a,b><c \"d\"><>/"},
        {"12\" pipe, \"b\"", "<12\" pipe><b>/"},
        {"\"a\r\nb\",c\nd", "<a b><c>//<d>/"},
        {"\"The \"Ark\" Ltd\",b\nc", "<><b>!/<c>/"},
        {"a,\"open\nb\nc", "<a><>!/<b>/<c>/"},
        {"a,\"open\nb,\"c\"\n", "<a><>!/<b><c>/"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_str(rows_of(cases[i][0], arena), cases[i][1]);
}

static void a_formula_is_written_as_text_and_a_phone_number_as_it_is(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"=1+1", "\"'=1+1\""}, {"@SUM(A1)", "\"'@SUM(A1)\""}, {"-2+cmd", "\"'-2+cmd\""},
        {"'=x", "\"''=x\""},   {"-2.5", "\"-2.5\""},          {"+1 (518) 555-0100", "\"+1 (518) 555-0100\""},
    };
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        row_append_quoted(g_string_truncate(out, 0), str_of(cases[i][0]));
        assert_string_equal(out->str, cases[i][1]);
    }
}

static const char *random_cell(GRand *random, Arena *arena)
{
    static const char alphabet[] = "abcdefgh1 ,\"'=+\xc3\x7f";
    int n = g_rand_int_range(random, 0, 8);
    char *cell = arena_alloc(arena, (size_t)n + 1);
    while (n-- > 0)
        cell[n] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
    return cell;
}

static void any_cells_read_back_wherever_the_blocks_fall(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Arena) arena = arena_new();
    for (int round = 0; round < 3000; round++, arena_reset(arena)) {
        const char *cells[100];
        size_t n = (size_t)g_rand_int_range(random, 1, G_N_ELEMENTS(cells));
        GString *line = arena_string(arena);
        for (size_t i = 0; i < n; i++) {
            cells[i] = random_cell(random, arena);
            (round % 4 == 0 ? row_append_quoted : row_append_cell)(line, str_of(cells[i]));
            g_string_append_c(line, i + 1 < n ? ',' : '\n');
        }
        Row row = {0};
        assert_false(row_cut(&row, (Str){line->str, line->len - 1}, false, ',', arena));
        assert_true(row_cut(&row, str_of_string(line), false, ',', arena));
        assert_int_equal(row.n_cells, n);
        for (size_t i = 0; i < n; i++) {
            assert_str(row.cells[i], cells[i]);
            assert_true(!strpbrk(cells[i], "\xc3\x7f") || (row.unusual & row_cell_bit(i)));
        }
        g_free(row.cells);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_cut_at_delimiters_and_any_line_end),
        cmocka_unit_test(a_formula_is_written_as_text_and_a_phone_number_as_it_is),
        cmocka_unit_test(any_cells_read_back_wherever_the_blocks_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
