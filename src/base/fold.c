#include "base/fold.h"

static char *fold(Str text, GNormalizeMode mode)
{
    g_autofree char *valid = g_utf8_make_valid(text.n > 0 ? text.p : "", (gssize)text.n);
    if (g_str_is_ascii(valid))
        return g_ascii_strup(valid, -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, mode);
    return g_utf8_strup(composed, -1);
}

const char *name_folded(Str name, Arena *arena)
{
    g_autofree char *folded = fold(name, G_NORMALIZE_NFC);
    return arena_strdup(arena, folded);
}

const char *code_folded(Str code, Arena *arena)
{
    g_autofree char *folded = fold(code, G_NORMALIZE_NFKC);
    return arena_strdup(arena, folded);
}

bool names_equal(const char *a, const char *b)
{
    if (g_str_equal(a, b))
        return true;
    g_autofree char *x = fold(str_of(a), G_NORMALIZE_NFC), *y = fold(str_of(b), G_NORMALIZE_NFC);
    return g_str_equal(x, y);
}
