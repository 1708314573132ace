/* DCSA's events and schedules, as far as the moves and calls that they give. */
#include "facts.h"

#include "format/json/text.h"

const void *fuzz_prepare(Arena *lasting)
{
    return settings_of(&ocean_rules_shape, "", lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    if (looks_like_json(bytes) || looks_like_json_list(bytes))
        check_facts(prepared, bytes, arena);
}
