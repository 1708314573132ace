#include "base/variables.h"

/* `*rest` is what follows a `${`, and moves past the `}`. */
static bool append_variable(GString *filled, const char **rest, GError **error)
{
    size_t length = strspn(*rest, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (length == 0 || (*rest)[length] != '}')
        return fail(error, ERROR_SETUP,
                    "write a variable as ${NAME}, with letters, digits and _; or $${ for a literal ${");
    g_autofree char *name = g_strndup(*rest, length);
    const char *value = g_getenv(name);
    if (!value)
        return fail(error, ERROR_SETUP,
                    "the environment variable %s is not set; set it, or write $${ for a literal ${", name);
    if (!g_utf8_validate(value, -1, NULL))
        return fail(error, ERROR_SETUP, "the environment variable %s is not UTF-8 text", name);
    g_string_append(filled, value);
    *rest += length + 1;
    return true;
}

const char *variables_fill(const char *text, Arena *arena, GError **error)
{
    if (!strstr(text, "${"))
        return text;
    GString *filled = arena_string(arena);
    while (*text) {
        if (g_str_has_prefix(text, "$${")) {
            g_string_append(filled, "${");
            text += strlen("$${");
        } else if (g_str_has_prefix(text, "${")) {
            text += strlen("${");
            if (!append_variable(filled, &text, error))
                return NULL;
        } else {
            g_string_append_c(filled, *text++);
        }
    }
    return filled->str;
}
