#include "base/placeholder.h"

#include "base/shape.h"

#define LETTERS G_CSET_A_2_Z G_CSET_a_2_z

/* Of {word} or {word:format} at `brace`; or 0 for other braces, such as JSON's in a query. */
static size_t placeholder_length(const char *brace)
{
    const char *word = brace + 1 + strspn(brace + 1, " ");
    if (!g_ascii_isalpha(*word))
        return 0;
    const char *end = word + strspn(word, LETTERS G_CSET_DIGITS "_-. ");
    if (*end == ':')
        end += strcspn(end, "{}");
    return *end == '}' ? (size_t)(end + 1 - brace) : 0;
}

bool placeholders_check(const Node *node, const char *const *known, Arena *arena, GError **error)
{
    for (const char *brace = strchr(node->text, '{'); brace; brace = strchr(brace + 1, '{')) {
        const char *found = arena_copy(arena, (Str){brace, placeholder_length(brace)}).p;
        bool is_literal = brace > node->text && brace[-1] == '$';
        if (!*found || is_literal || (known && g_strv_contains(known, found)))
            continue;
        /* It may be part of a secret. */
        if (node->written && !strstr(node->written, found))
            found = arena_printf(arena, "the word in braces in %s", node->written);
        return node_fail(node, error, "%s is not a placeholder that this %s knows; it takes %s", found,
                         node->key, known ? choices_text(known, arena) : "none");
    }
    return true;
}
