#include "unit.h"

#include "format/records/field/field.h"
#include "format/records/field/plain.h"

/* `spec` is a field's YAML, less its name and braces. */
static LayoutField field_from(const char *spec, Arena *arena)
{
    const Node *node = yaml_read(arena, "spec", str_of(arena_printf(arena, "{name: F, %s}", spec)), NULL);
    LayoutField field;
    assert_true(field_load(&field, node, code_tables_load(NULL, arena, NULL), DATE_MDY, arena, NULL));
    return field;
}

/* The value as it was read, or the code of its first problem in brackets. */
static Str outcome(const LayoutField *field, Str value, Arena *arena)
{
    Problems problems = {.arena = arena};
    FieldContext context = {.date_order = DATE_MDY, .problems = &problems, .arena = arena};
    if (field_clean(field, &value, &context) && field_read(field, &value, &context))
        field_warn(field, value, &context);
    return problems.n > 0 ? str_of(arena_printf(arena, "[%s]", problems.items[0].code)) : value;
}

static const struct {
    const char *spec, *value, *outcome;
} CASES[] = {
    {"width: 4", "Köln", "Köln"},
    {"width: 4", "Mainz", "[too-long]"},
    {"width: 4", "\u00a0Kiel\u200b", "Kiel"},
    {"width: 4", "\u200eKiel\u200f", "Kiel"},
    {"width: 4", "Ko\u0308l\u00adn", "Köln"},
    {"width: 1", "\u1112\u1161\u11ab", "한"},
    {"width: 0", "22 ㎡ 👩\u200d🔧", "22 ㎡ 👩\u200d🔧"},
    {"values: [A B-C]", "a\u00a0b\u2011c", "A B-C"},
    {"width: 3", "=\"007\"", "007"},
    {"type: code", "ｊＦＫ４", "JFK4"},
    {"width: 0", "港区（芝）", "港区（芝）"},
    {"width: 3", "'007", "007"},
    {"width: 0", "'07", "'07"},
    {"width: 0", "'t Hoen", "'t Hoen"},
    {"width: 0", "=\"a\"&\"b\"", "=\"a\"&\"b\""},
    {"width: 0", "=\"", "=\""},
    {"required: true", "=\"\"", "[required]"},
    {"width: 4", "K\xf6ln", "[bad-encoding]"},
    {"width: 4", "a\tb", "[control-character]"},
    {"width: 0", "#N/A", "[spreadsheet-error]"},
    {"width: 0", "#4", "#4"},
    {"required: true", "", "[required]"},
    {"values: [k, L], width: 1, default: k", "", "K"},
    {"values: [k, L], width: 1", "l", "L"},
    {"values: [k, L], width: 1", "KG", "[not-listed]"},
    {"values: [DE, A], lookup: countries", "A", "[unknown-country]"},
    {"type: code", "rf1", "RF1"},
    {"type: code", "RF-1", "[not-a-code]"},
    {"type: code, min_length: 3", "A1", "[too-short]"},
    {"type: code, drop: '.'", "8413.91", "841391"},
    {"type: code, drop: '.'", "..", "[too-short]"},
    {"type: digits, width: 3", "020", "020"},
    {"type: digits, width: 3", "20", "[too-few-digits]"},
    {"type: digits, width: 3", "0200", "[not-digits]"},
    {"type: digits, width: 8", "4.17E+07", "[exponent]"},
    {"type: digits, width: 3, check_digit: mod7", "103", "103"},
    {"type: digits, width: 3, check_digit: mod7", "104", "[check-digit]"},
    {"type: whole", "3.0", "3"},
    {"type: whole", "2.5", "[not-whole]"},
    {"type: whole, min: 1, max: 9999", "09999", "09999"},
    {"type: whole, min: 1, max: 9999", "10000", "[out-of-range]"},
    {"type: number, above: 0", "0.0000000000000000000001", "0.0000000000000000000001"},
    {"type: number, above: 0", "0.00", "[out-of-range]"},
    {"type: number, width: 3", "1,5", "[not-a-number]"},
    {"type: number, width: 3", "1000", "[too-long]"},
    {"type: date, width: 4", "3/12/2026", "2026-03-12"},
    {"type: date", "19/03/2026", "[swapped-date]"},
    {"lookup: countries", "na", "NA"},
    {"lookup: countries, width: 2", "Germany", "[unknown-country]"},
    {"lookup: airports", "NYC", "NYC"},
    {"lookup: airlines, type: code", "Q0Q", "[unknown-airline]"},
    {"lookup: airlines, width: 3", "LUFTHANSA", "[too-long]"},
};

static void values_are_held_to_their_field(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        LayoutField field = field_from(CASES[i].spec, arena);
        assert_str(outcome(&field, str_of(CASES[i].value), arena), CASES[i].outcome);
    }
}

static void the_full_checks_leave_every_plain_value_as_it_is(G_GNUC_UNUSED void **state)
{
    static const char alphabet[] = "0013ADEKLNadk #./-='\"";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int plain = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        LayoutField field = field_from(CASES[i].spec, arena);
        PlainForm form = plain_form_of(&field, false);
        for (int round = 0; round < 5000; round++) {
            char cell[6] = {0};
            for (int n = g_rand_int_range(random, 0, sizeof cell); n > 0; n--)
                cell[n - 1] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
            if (!is_plain(&form, str_of(cell)))
                continue;
            assert_str(outcome(&field, str_trim(str_of(cell)), arena), cell);
            plain++;
        }
    }
    assert_true(plain > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_held_to_their_field),
        cmocka_unit_test(the_full_checks_leave_every_plain_value_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
