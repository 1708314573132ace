#include "base/secret.h"

#include "base/file.h"

enum { MAX_SECRET = 16 * 1024 };

bool secret_read(const char *path, Arena *arena, const char **secret, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Str text;
    if (!file_read(path, MAX_SECRET, arena, &text, &failure))
        return fail(error, ERROR_AWAY, "%s", failure->message);
    text = without_bom(text);
    size_t line = strcspn(text.p, "\r\n");
    if (line == 0 || str_trim(str_skip(text, line)).n > 0)
        return fail(error, ERROR_AWAY, "%s must hold the secret alone, on one line", path);
    *secret = arena_copy(arena, str_head(text, line)).p;
    return true;
}
