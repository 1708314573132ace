#include "engine/reference.h"

#include "engine/schema.h"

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
        db_exec(tx, "INSERT INTO refs VALUES (:ref, :owner) ON CONFLICT DO NOTHING", folded, owner);
}
