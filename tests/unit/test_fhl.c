/* Properties of the FHL writer and reader, on seeded random houses. */
#include "unit.h"

#include "flow/air/rules/fhl_read.h"
#include "flow/air/rules/fhl_write.h"

enum { ROUNDS = 1000 };

typedef struct {
    GRand *random;
    Arena *arena;
} Dice;

static int roll(Dice *dice, int low, int high)
{
    return g_rand_int_range(dice->random, low, high + 1);
}

/* Text that is hard on the format: its separators, its tags, and letters that grow. */
static Str random_text(Dice *dice, int width, bool optional)
{
    static const char *const bits[] = {"a", "Z", "7", " ",  "/",  ".",    "-", "ß",
                                       "Æ", "é", "&", "TE", "\"", "HBS/", "US"};
    if (optional && roll(dice, 0, 2) == 0)
        return STR("");
    GString *text = g_string_append_c(arena_string(dice->arena), 'x');
    for (int n = roll(dice, 0, width); n > 0; n--)
        g_string_append(text, bits[roll(dice, 0, G_N_ELEMENTS(bits) - 1)]);
    return str_of_string(text);
}

static void add_party(Dice *dice, House *house, Str type)
{
    HouseField values[] = {
        {"PartyType", type},
        {"PartyName", random_text(dice, 35, false)},
        {"Address1", random_text(dice, 35, false)},
        {"City", random_text(dice, 17, false)},
        {"State", random_text(dice, 9, true)},
        {"Country", STR("DE")},
        {"PostalCode", random_text(dice, 9, true)},
        {"Phone", random_text(dice, 25, true)},
    };
    house_add(house, STR("PRT"), values, G_N_ELEMENTS(values), (HouseOrigin){0}, dice->arena);
}

static House random_house(Dice *dice)
{
    Arena *arena = dice->arena;
    House house = {key_make(STR("020"), STR("12345675"), STR("H1"))};
    HouseField manifest[] = {
        {"AirportOrigin", STR("FRA")},
        {"AirportArrival", STR("JFK")},
        {"DescriptionOfGoods", random_text(dice, 15, false)},
        {"WeightCode", roll(dice, 0, 1) ? STR("K") : STR("L")},
    };
    HouseField goods[] = {
        {"Pieces", str_of(arena_printf(arena, "%d", roll(dice, 1, 9999)))},
        {"Weight", str_of(arena_printf(arena, "%d.%d", roll(dice, 0, 99998), roll(dice, 1, 999)))},
        {"TariffCode", roll(dice, 0, 1) ? STR("841391") : STR("")},
        {"FullDescription", random_text(dice, 195, true)},
    };
    house_add(&house, STR("MAN"), manifest, G_N_ELEMENTS(manifest), (HouseOrigin){0}, arena);
    house_add(&house, STR("GDS"), goods, G_N_ELEMENTS(goods), (HouseOrigin){0}, arena);
    add_party(dice, &house, STR("SH"));
    add_party(dice, &house, STR("CO"));
    for (int n = roll(dice, 0, 3); n > 0; n--) {
        HouseField customs[] = {{"Kind", str_of(arena_printf(arena, "K%d", n))},
                                {"Value", random_text(dice, 35, false)}};
        house_add(&house, STR("OCI"), customs, G_N_ELEMENTS(customs), (HouseOrigin){0}, arena);
    }
    return house;
}

static Str write_alone(const House *house, FhlVersion version, Arena *arena)
{
    Master master = master_add_up(house, 1);
    Problems problems = {.arena = arena};
    Str fhl = fhl_write(house, &master, version, arena, &problems);
    assert_int_equal(problems.errors, 0);
    return fhl;
}

static void assert_well_formed(Str fhl)
{
    while (fhl.n > 0) {
        Str line = str_cut(&fhl, '\n');
        assert_in_range(line.n, 2, 69 + 1);
        assert_int_equal(strspn(line.p, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .-/"), line.n - 1);
        assert_int_equal(line.p[line.n - 1], '\r');
    }
}

static void test_what_is_written_reads_back(G_GNUC_UNUSED void **state)
{
    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const CodeTables *tables = code_tables_load(NULL, lasting, NULL);
    for (int round = 0; round < ROUNDS; round++, arena_reset(arena)) {
        House house = random_house(&(Dice){random, arena});
        Str fhl = write_alone(&house, round % 2 ? FHL_VERSION_4 : FHL_VERSION_5, arena);
        assert_well_formed(fhl);

        Problems problems = {.arena = arena};
        FhlReader reader = fhl_reader("test.fhl", fhl, tables);
        FhlHouse found;
        assert_true(fhl_next(&reader, &found, arena, &problems));
        assert_int_equal(problems.n, 0);
        assert_str(write_alone(&found.house, FHL_VERSION_4, arena),
                   write_alone(&house, FHL_VERSION_4, arena).p);
        assert_false(fhl_next(&reader, &found, arena, &problems));
    }
}

/* The hub judges a house by its excerpt alone, so the excerpt must get the verdict that the file did. */
static void assert_excerpt_agrees(const FhlHouse *found, const CodeTables *tables, Arena *arena)
{
    Str excerpt = str_of(arena_printf(arena, "%.*s\n%.*s\n%.*s\n", STR_ARG(found->version.text),
                                      STR_ARG(found->master.text), STR_ARG(found->text.text)));
    Problems problems = {.arena = arena};
    FhlReader reader = fhl_reader("excerpt.fhl", excerpt, tables);
    FhlHouse again;
    assert_true(fhl_next(&reader, &again, arena, &problems));
    assert_int_equal(again.bad, found->bad);
    assert_int_equal(again.keyed, found->keyed);
}

static void test_damaged_messages_are_read_or_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const CodeTables *tables = code_tables_load(NULL, lasting, NULL);
    for (int round = 0; round < ROUNDS; round++, arena_reset(arena)) {
        Dice dice = {random, arena};
        House house = random_house(&dice);
        GString *text = arena_string(arena);
        string_append(text, write_alone(&house, FHL_VERSION_4, arena));
        string_append(text, write_alone(&house, FHL_VERSION_5, arena));
        for (int n = roll(&dice, 1, 6); n > 0; n--)
            text->str[roll(&dice, 0, (int)text->len - 1)] = "/\n .0Q"[roll(&dice, 0, 5)];

        Problems problems = {.arena = arena};
        FhlReader reader = fhl_reader("test.fhl", str_of_string(text), tables);
        for (FhlHouse found; fhl_next(&reader, &found, arena, &problems);) {
            assert_true(found.keyed || found.bad);
            assert_excerpt_agrees(&found, tables, arena);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_written_reads_back),
        cmocka_unit_test(test_damaged_messages_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
