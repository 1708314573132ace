#include "base/headers.h"

const char *headers_get(const Headers *headers, const char *name)
{
    for (size_t i = 0; i < headers->n; i++)
        if (g_str_equal(headers->items[i].name, name))
            return headers->items[i].value;
    return NULL;
}

Str headers_pack(const Headers *headers, Arena *arena)
{
    if (headers->n == 0)
        return STR("");
    GString *packed = arena_string(arena);
    for (size_t i = 0; i < headers->n; i++) {
        g_string_append_c(g_string_append(packed, headers->items[i].name), '\0');
        g_string_append_c(g_string_append(packed, headers->items[i].value), '\0');
    }
    return str_of_string(packed);
}

Headers headers_unpack(Str packed, Arena *arena)
{
    Headers headers = {0};
    while (packed.n > 0) {
        const char *name = str_cut(&packed, '\0').p;
        list_add(arena, &headers, (Header){name, str_cut(&packed, '\0').p});
    }
    return headers;
}
