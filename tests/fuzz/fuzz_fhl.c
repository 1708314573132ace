/* FHL messages and airlines' replies, as far as the FHL that we would write of them. */
#include "fuzz.h"

#include "flow/air/rules/fhl_read.h"
#include "flow/air/rules/intake.h"

const void *fuzz_prepare(Arena *lasting)
{
    return settings_of(&air_rules_shape, "", lasting);
}

static void check_house(const AirRules *rules, const House *house, Arena *arena)
{
    House stored = house_unpack(house->key, house_pack(house, arena), arena);
    require_same(house_pack(&stored, arena), house_pack(house, arena));

    Problems problems = {.arena = arena};
    Master master = master_add_up(house, 1);
    if (!master.first || !fhl_check_master(&master, &problems))
        return;
    Str fhl = fhl_write(house, &master, FHL_VERSION_4, arena, &problems);
    if (problems.errors > 0)
        return;
    FhlReader reader = fhl_reader("ours", fhl, rules->reading.tables);
    FhlHouse found;
    require(fhl_next(&reader, &found, arena, &problems));
    if (found.bad)
        g_printerr("%.*s%.*s", STR_ARG(fhl), STR_ARG(problems_shown(&problems, arena)));
    require(!found.bad);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    Problems problems = {.arena = arena};
    g_autoptr(Input) input = input_from_memory("f", bytes);
    const AirRules *rules = prepared;
    Intake *intake = intake_new(rules, INTAKE_KEEP, arena, &problems);
    intake_read(intake, input, NULL);
    IntakeTally tally = intake_tally(intake);
    Houses houses = intake_houses(intake);
    problems_shown(&problems, arena);
    require(tally.rejected == 0 || problems.errors > 0);
    require(houses.n > 0 || intake_replies(intake).n > 0 || problems.errors > 0);
    for (size_t i = 0; i < houses.n; i++)
        check_house(rules, &houses.items[i], arena);
}
