#include "engine/tables/old_contexts.h"

#include "engine/flow/context.h"

enum { MESSAGES_A_PAGE = 1000 };

#define WARNINGS STR("warnings ")

/* There were two such: "warnings " and then JSON, and a line's number alone. */
static void rewrite(Tx *tx, int64_t id, Str old, Arena *arena)
{
    Header note = {.name = "line", .value = arena_copy(arena, old).p};
    if (str_starts(old, WARNINGS))
        note = (Header){.name = "problems", .value = note.value + WARNINGS.n};
    GString *packed = arena_string(arena);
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
