#include "engine/tables/old_contexts.h"

#include "engine/flow/context.h"

enum { MESSAGES_A_PAGE = 1000 };

#define WARNINGS STR("warnings ")
#define PASSED_OVER STR("passed over ")

/* There were three: "warnings " and JSON, "passed over " and a sentence, and a line's number alone. */
static Header note_of(Str old, Arena *arena)
{
    const char *text = arena_copy(arena, old).p;
    if (str_starts(old, WARNINGS))
        return (Header){.name = "problems", .value = text + WARNINGS.n};
    if (str_starts(old, PASSED_OVER))
        return (Header){.name = "passed", .value = text + PASSED_OVER.n};
    return (Header){.name = "line", .value = text};
}

static void rewrite(Tx *tx, int64_t id, Str old, Arena *arena)
{
    /* What came out of an archive starts with the engine's own words, which stay as they are. */
    Str rest = old;
    while (str_starts(rest, STR("in=")) || str_starts(rest, STR("repeats=")))
        str_cut(&rest, ' ');
    GString *packed = arena_string(arena);
    string_append(packed, str_head(old, old.n - rest.n));

    Header note = note_of(rest, arena);
    context_pack(&(MessageContext){.notes = {&note, 1}}, packed);
    db_exec(tx, "UPDATE messages SET context = :context WHERE id = :id",
            PARAM(context, db_blob(str_of_string(packed))), id);
}

void old_contexts_rewrite(Tx *tx)
{
    g_autoptr(Arena) scratch = arena_new();
    Arena *lasting = tx_swap_arena(tx, scratch);
    int64_t id = 0;
    Rows rows;
    do {
        arena_reset(scratch);
        /* All others were words already, and so end with a space. */
        rows = db_query(tx,
                        "SELECT id, context FROM messages WHERE id > :id AND length(context) > 0 "
                        "AND substr(context, length(context)) <> :space ORDER BY id LIMIT :n",
                        id, PARAM(space, db_blob(STR(" "))), PARAM(n, MESSAGES_A_PAGE));
        for (Str old; rows_next(&rows, &id, &old);)
            rewrite(tx, id, old, scratch);
    } while (rows.n == MESSAGES_A_PAGE);
    tx_swap_arena(tx, lasting);
}
