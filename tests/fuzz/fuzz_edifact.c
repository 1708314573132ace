/* EDIFACT's syntax, and COARRI as far as the moves that it gives. */
#include "facts.h"

#include "format/edi/edifact.h"

const void *fuzz_prepare(Arena *lasting)
{
    return settings_of(&ocean_rules_shape, "", lasting);
}

static bool check_message(void *arena, const EdifactMessage *message, Problems *problems)
{
    problems_shown(problems, arena);
    require(message->type.n > 0 || problems->errors > 0 || (message->is_trailer && problems->n > 0));
    for (size_t i = 0; problems->errors == 0 && i < message->segments.n; i++) {
        Str first = segment_at(&message->segments.items[i], 1, 1);
        require(first.n == 0 || g_utf8_validate_len(first.p, first.n, NULL));
    }
    return true;
}

static bool uses_first_component(const Segment *segment G_GNUC_UNUSED, size_t element G_GNUC_UNUSED,
                                 size_t component)
{
    return component == 1;
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    if (!edifact_starts(bytes))
        return;
    edifact_read(bytes, "f", 200,
                 &(EdifactHandler){.take = check_message, .uses = uses_first_component, .user = arena});
    check_facts(prepared, bytes, arena);
}
