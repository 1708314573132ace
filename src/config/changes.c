#include "config/changes.h"

enum { MOST_NAMED = 5 };

const char *config_list_flows(Strs names, Arena *arena)
{
    GString *text = arena_string(arena);
    size_t n_named = MIN(names.n, MOST_NAMED);
    for (size_t i = 0; i < n_named; i++) {
        if (i > 0)
            g_string_append(text, i + 1 == names.n ? " and " : ", ");
        string_append(text, names.items[i].n > 0 ? names.items[i] : STR("`alerts`"));
    }
    if (names.n > n_named)
        g_string_append_printf(text, " and %zu more", names.n - n_named);
    return text->str;
}

static void add_clause(GString *text, const char *verb, Strs names, Arena *arena)
{
    if (names.n > 0)
        g_string_append_printf(text, "%s%s %s", text->len > 0 ? "; " : "", verb,
                               config_list_flows(names, arena));
}

const char *config_changes(const Config *old, const Config *new, Arena *arena)
{
    Strs added = {0}, changed = {0}, removed = {0};
    for (size_t i = 0; i < new->flows.n; i++) {
        const Flow *flow = new->flows.items[i], *before = config_flow(old, flow->name);
        if (!before)
            list_add(arena, &added, str_of(flow->name));
        else if (!g_str_equal(before->digest, flow->digest))
            list_add(arena, &changed, str_of(flow->name));
    }
    if (!g_str_equal(old->own.digest, new->own.digest))
        list_add(arena, &changed, STR(""));
    if (old->retention != new->retention)
        list_add(arena, &changed, STR(CONFIG_RETENTION_LABEL));
    for (size_t i = 0; i < old->flows.n; i++)
        if (!config_flow(new, old->flows.items[i]->name))
            list_add(arena, &removed, str_of(old->flows.items[i]->name));

    GString *text = arena_string(arena);
    add_clause(text, "added", added, arena);
    add_clause(text, "changed", changed, arena);
    add_clause(text, "removed", removed, arena);
    return text->len > 0 ? text->str : "no flow changed";
}
