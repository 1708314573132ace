#include "fuzz.h"

#include "base/file.h"

void require_same(Str a, Str b)
{
    if (!str_equal(a, b))
        g_printerr("<<<\n%.*s\n===\n%.*s\n>>>\n", STR_ARG(a), STR_ARG(b));
    require(str_equal(a, b));
}

Str problems_shown(const Problems *problems, Arena *arena)
{
    GString *out = arena_string(arena);
    for (size_t i = 0; i < problems->n; i++)
        problem_describe(&problems->items[i], out);
    require(g_utf8_validate_len(out->str, out->len, NULL));
    return str_of_string(out);
}

const void *settings_of(const Shape *shape, const char *yaml, Arena *arena)
{
    const void *settings = shape_read(shape, yaml_read(arena, "settings", str_of(yaml), NULL), arena, NULL);
    require(settings);
    return settings;
}

Str sample_of(const char *path, Arena *arena)
{
    Str bytes;
    require(file_read(path, INT32_MAX, arena, &bytes, NULL));
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Arena *lasting;
    static const void *prepared;
    if (!lasting) {
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
        lasting = arena_new();
        prepared = fuzz_prepare(lasting);
    }
    g_autoptr(Arena) arena = arena_new();
    fuzz_try(prepared, size > 0 ? (Str){(const char *)data, size} : STR(""), arena);
    return 0;
}
