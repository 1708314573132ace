#include "unit.h"

#include "flow/air/rules/master.h"
#include "format/imp/imp.h"

static void test_weights_round_half_up_to_one_place(void **state)
{
    static const char *const cases[][2] = {
        {"42.45", "42.5"}, {"42.4499999999", "42.4"},
        {"118.0", "118"},  {"0.04", "0.1"},
        {".25", "0.3"},    {"5.", "5"},
        {"9.95", "10"},    {"007", "7"},
        {"1.15", "1.2"},   {"99999.95", "100000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(
            weight_format(weight_of(str_of(cases[i][0]), UNIT_KILOGRAMS), UNIT_KILOGRAMS, *state),
            cases[i][1]);
        assert_string_equal(weight_format(weight_of(str_of(cases[i][0]), UNIT_POUNDS), UNIT_POUNDS, *state),
                            cases[i][1]);
    }
}

static void test_units_convert_exactly(void **state)
{
    /* 0.0226796185 kg is exactly 0.05 lb, so the last digit decides the rounding. */
    Weight pound = weight_of(STR("1"), UNIT_POUNDS);
    Weight on_the_half = weight_add(pound, weight_of(STR("0.0226796185"), UNIT_KILOGRAMS));
    Weight just_under = weight_add(pound, weight_of(STR("0.0226796184"), UNIT_KILOGRAMS));
    assert_string_equal(weight_format(on_the_half, UNIT_POUNDS, *state), "1.1");
    assert_string_equal(weight_format(just_under, UNIT_POUNDS, *state), "1");
}

static void test_absurd_weights_never_wrap(void **state)
{
    Weight sum = {0};
    for (int i = 0; i < 1000; i++) {
        sum = weight_add(sum, weight_of(STR("999999999999999999999999"), UNIT_KILOGRAMS));
        assert_true(strlen(weight_format(sum, UNIT_POUNDS, *state)) >= 15);
    }
}

static void test_text_is_spelled_for_cargo_imp(void **state)
{
    static const char *const cases[][2] = {
        {"Müller & Söhne", "MULLER SOHNE"},
        {"Große Æble Łódź", "GROSSE AEBLE LODZ"},
        {"Đakovo Işıklar Þórður", "DAKOVO ISIKLAR THORDUR"},
        {"Nguyễn", "NGUYEN"},
        {"Søren Åberg", "SOREN ABERG"},
        {"Mu\u0308ller", "MULLER"},
        {"ＡＢＣ１２", "ABC12"},
        {" /a//b.-c, ", "A B.-C"},
        {"87 µm", "87 UM"},
        {"***", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ImpText spelled = imp_text(str_of(cases[i][0]), *state);
        assert_str(spelled.text, cases[i][1]);
        assert_false(spelled.lost_letters);
    }
    ImpText partly = imp_text(STR("ООО Ромашка Ltd"), *state);
    assert_str(partly.text, "LTD");
    assert_true(partly.lost_letters);
}

static void test_the_index_numbers_keys_in_order(void **state)
{
    KeyIndex *index = key_index_new(*state);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 5000; i++) {
            HouseKey key;
            assert_true(key_parse(STR("020-12345675"), str_of(arena_printf(*state, "h%zu", i)), &key));
            assert_int_equal(key_index_number(index, &key), i);
        }
    }
    assert_string_equal(key_index_key(index, 4999)->text, "020-12345675_H4999");
}

static House house_named(const char *number)
{
    return (House){key_make(STR("020"), STR("12345675"), str_of(number))};
}

static void add_customs(House *house, const char *kind, const char *value, HouseOrigin origin, Arena *arena)
{
    HouseField values[] = {{"Kind", str_of(kind)}, {"Value", str_of(value)}};
    house_add(house, STR("OCI"), values, G_N_ELEMENTS(values), origin, arena);
}

static void add_manifest(House *house, const char *tracking_id, HouseOrigin origin, Arena *arena)
{
    house_add(house, STR("MAN"), &(HouseField){"PackageTrackingID", str_of(tracking_id)}, 1, origin, arena);
}

static void test_a_later_record_takes_the_earlier_ones_place(void **state)
{
    House first = house_named("H1");
    add_customs(&first, "A", "old", (HouseOrigin){1}, *state);
    add_customs(&first, "B", "kept", (HouseOrigin){1}, *state);
    add_manifest(&first, "T1", (HouseOrigin){1}, *state);
    House second = house_named("H1");
    add_manifest(&second, "T2", (HouseOrigin){2}, *state);
    add_manifest(&second, "T1", (HouseOrigin){2}, *state);
    add_customs(&second, "A", "new", (HouseOrigin){2}, *state);

    /* The second order is that of a repair, which runs after a later arrival. */
    House in_order = house_merge(&first, &second, *state);
    House repaired = house_merge(&second, &first, *state);
    assert_int_equal(in_order.records.n, 3);
    assert_str(house_record_field(&in_order.records.items[0], "Value"), "new");
    assert_str(house_record_field(&in_order.records.items[1], "Value"), "kept");
    assert_int_equal(in_order.tracking_ids.n, 2);
    assert_str(house_record_field(house_record(&repaired, "OCI///A"), "Value"), "new");
    assert_str(house_record_field(house_record(&repaired, "OCI///B"), "Value"), "kept");
}

static void test_an_fhl_replaces_all_of_an_earlier_fhl(void **state)
{
    House first = house_named("H1");
    add_manifest(&first, "", (HouseOrigin){1, true}, *state);
    add_customs(&first, "D", "UN1", (HouseOrigin){1, true}, *state);
    add_customs(&first, "D", "UN2", (HouseOrigin){1, true}, *state);
    House second = house_named("H1");
    add_manifest(&second, "", (HouseOrigin){2, true}, *state);

    assert_int_equal(house_merge(&(House){0}, &first, *state).records.n, 3);
    assert_int_equal(house_merge(&first, &second, *state).records.n, 1);
    assert_int_equal(house_merge(&second, &first, *state).records.n, 1);
}

static void test_a_house_survives_the_store(void **state)
{
    House house = house_named("H1");
    add_manifest(&house, "T=1", (HouseOrigin){7, false, "odd\tname\n.txt", 12}, *state);
    add_customs(&house, "A", "Kind=x\ty", (HouseOrigin){8, true, "b.fhl", 3}, *state);

    Str packed = house_pack(&house, *state);
    House back = house_unpack(house.key, packed, *state);
    assert_str(house_pack(&back, *state), packed.p);
    assert_str(back.tracking_ids.items[0], "T=1");
    assert_str(house_record_field(&back.records.items[1], "Kind"), "A");
    assert_str(house_record_field(&back.records.items[1], "Value"), "Kind=x y");
    assert_int_equal(back.records.items[0].origin.line, 12);
    assert_true(back.records.items[1].origin.from_fhl);
    assert_int_equal(house_arrival(&back), 8);
}

static int open_arena(void **state)
{
    *state = arena_new();
    return 0;
}

static int close_arena(void **state)
{
    arena_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_weights_round_half_up_to_one_place),
        cmocka_unit_test(test_units_convert_exactly),
        cmocka_unit_test(test_absurd_weights_never_wrap),
        cmocka_unit_test(test_text_is_spelled_for_cargo_imp),
        cmocka_unit_test(test_the_index_numbers_keys_in_order),
        cmocka_unit_test(test_a_later_record_takes_the_earlier_ones_place),
        cmocka_unit_test(test_an_fhl_replaces_all_of_an_earlier_fhl),
        cmocka_unit_test(test_a_house_survives_the_store),
    };
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
