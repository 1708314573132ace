#include "unit.h"

#include "store/statement.h"

static void placeholder(GString *sql, size_t number, bool list)
{
    g_string_append_printf(sql, list ? "LIST(%zu)" : "$%zu", number);
}

/* The statement as a driver gets it, and then the number that each parameter takes; or else the error. */
static Str prepare_with(Arena *arena, const char *sql, Arguments arguments)
{
    Statement *statement = statement_new(sql, &arguments, placeholder);
    Value *bound = arena_make(arena, Value, statement->n_parameters + 1);
    GString *text = arena_string(arena);
    g_autoptr(GError) error = NULL;
    if (statement_bind(statement, &arguments, bound, &error)) {
        g_string_append(text, statement->text);
        for (size_t i = 0; i < statement->n_parameters; i++)
            if (bound[i].type == VALUE_INT)
                g_string_append_printf(text, " [%d]", (int)bound[i].number);
    } else {
        assert_true(error_is(error, ERROR_BUG));
        g_string_append(text, error->message);
    }
    statement_free(statement);
    return str_of_string(text);
}

#define prepare(arena, ...) prepare_with(arena, SQL_AND_ARGUMENTS(__VA_ARGS__))

static void arguments_bind_by_name_in_any_order(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t id = 1;
    struct {
        int64_t due, id_2;
    } mark = {.due = 2, .id_2 = 3};
    assert_str(prepare(arena, ":id :due :id_2", id, mark.due, mark.id_2), "$1 $2 $3 [1] [2] [3]");
    assert_str(prepare(arena, ":id :due :id_2", (&mark)->id_2, db_id(mark.due), id), "$1 $2 $3 [1] [2] [3]");
    assert_str(prepare(arena, ":due :id", PARAM(id, mark.due), PARAM(due, id + 6)), "$1 $2 [7] [2]");
}

static void a_repeated_name_takes_one_argument(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t a = 1, b = 2;
    Ints ids = {0};
    assert_str(prepare(arena, ":a :b :a ':c'", b, a), "$1 $2 $1 ':c' [1] [2]");
    assert_str(prepare(arena, ":a IN :ids OR 2 IN :ids", db_ints(&ids), a),
               "$1 IN LIST(2) OR 2 IN LIST(2) [1]");
}

static void a_missing_or_spare_argument_is_a_bug(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t a = 1, b = 2, c = 3;
    assert_str(prepare(arena, ":a :b", a), "1 values were given for the 2 parameters of: $1 $2");
    assert_str(prepare(arena, ":a", a, b), "2 values were given for the 1 parameters of: $1");
    assert_str(prepare(arena, ":a :b", a, c), "no value was given for :b of: $1 $2");
    assert_str(prepare(arena, ":a :b", a, a), "no value was given for :b of: $1 $2");
}

static void bind_two(Statement *statement, Value *bound, const char *sql G_GNUC_UNUSED, Arguments arguments)
{
    assert_true(statement_bind(statement, &arguments, bound, NULL));
}

/* A connection keeps one statement for all calls with the same SQL. */
static void calls_that_share_a_statement_each_bind_their_own_way(void **state G_GNUC_UNUSED)
{
    int64_t a = 1, b = 2;
    Statement *statement = statement_new(":a :b", &(Arguments){0}, placeholder);
    for (int round = 0; round < 2; round++) {
        Value first[2], second[2];
        bind_two(statement, first, SQL_AND_ARGUMENTS("", a, b));
        bind_two(statement, second, SQL_AND_ARGUMENTS("", b, a));
        assert_true(first[0].number == 1 && first[1].number == 2);
        assert_true(second[0].number == 1 && second[1].number == 2);
    }
    statement_free(statement);
}

static void hints_are_spelled_out(void **state G_GNUC_UNUSED)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t key = 5;
    assert_str(prepare(arena, "ORDER BY unindexed(m.due), unindexed(id)"), "ORDER BY m.due + 0, id + 0");
    assert_str(prepare(arena, "unindexed_text(state) = 'held'"), "state || '' = 'held'");
    assert_str(prepare(arena, "seek(d.key, :key)", key), "d.key BETWEEN $1 AND $1 [5]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_bind_by_name_in_any_order),
        cmocka_unit_test(a_repeated_name_takes_one_argument),
        cmocka_unit_test(a_missing_or_spare_argument_is_a_bug),
        cmocka_unit_test(calls_that_share_a_statement_each_bind_their_own_way),
        cmocka_unit_test(hints_are_spelled_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
