#include "engine/trace/reference.h"

#include "engine/tables/schema.h"

Str reference_fold(Str reference, Arena *arena)
{
    char *folded = arena_alloc(arena, reference.n + 1);
    size_t n = 0;
    for (size_t i = 0; i < reference.n; i++)
        if (g_ascii_isalnum(reference.p[i]) || (reference.p[i] & 0x80))
            folded[n++] = g_ascii_toupper(reference.p[i]);
    return schema_fit_key((Str){folded, n}, arena);
}

void reference_add(Tx *tx, Str reference, int64_t owner)
{
    Str folded = reference_fold(reference, tx_arena(tx));
    if (folded.n > 0)
        db_exec(tx, "INSERT INTO refs VALUES (:ref, :owner) ON CONFLICT DO NOTHING", PARAM(ref, folded),
                owner);
}

/* A long list goes in one statement; for a short one that would cost more than it saves. */
void references_add(Tx *tx, const Strs *references, int64_t owner)
{
    enum { SHORT = 16 };
    Strs folded = {0};
    for (size_t i = 0; i < references->n; i++) {
        if (references->n <= SHORT) {
            reference_add(tx, references->items[i], owner);
            continue;
        }
        Str one = reference_fold(references->items[i], tx_arena(tx));
        list_add(tx_arena(tx), &folded, one);
    }
    if (folded.n > 0)
        db_exec(tx,
                "INSERT INTO refs SELECT value, :owner FROM :refs r WHERE value <> '' ON CONFLICT DO NOTHING",
                owner, PARAM(refs, db_texts(&folded)));
}
