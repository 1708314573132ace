#include "config/digest.h"

#include <inttypes.h>

static GChecksum *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

/* With its NUL, so that no two lists of texts run together alike. */
static void add_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static const char *finish(GChecksum *digest, Arena *arena)
{
    enum { HEX_DIGITS = 32 };
    return arena_printf(arena, "%.*s", HEX_DIGITS, g_checksum_get_string(digest));
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const Node *const *)a)->key, (*(const Node *const *)b)->key);
}

/* `skipped` lists keys of this map that are left out; or is NULL. */
static void add_node(GChecksum *digest, const Node *node, const char *const *skipped)
{
    if (node->type == NODE_SCALAR) {
        add_text(digest, "=");
        add_text(digest, node->text);
        return;
    }
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (size_t i = 0; i < node->children.n; i++)
        g_ptr_array_add(children, (void *)node->children.items[i]);
    if (node->type == NODE_MAP)
        g_ptr_array_sort(children, by_key);

    add_text(digest, node->type == NODE_MAP ? "{" : "[");
    for (size_t i = 0; i < children->len; i++) {
        const Node *child = children->pdata[i];
        if (skipped && g_strv_contains(skipped, child->key))
            continue;
        if (node->type == NODE_MAP)
            add_text(digest, child->key);
        add_node(digest, child, NULL);
    }
    add_text(digest, "end");
}

static void add_file(GChecksum *digest, const char *path)
{
    g_autofree char *bytes = NULL;
    size_t n;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &bytes, &n, NULL))
        g_checksum_update(digest, (const guchar *)bytes, (gssize)n + 1);
}

const char *digest_of_files(const GPtrArray *paths, Arena *arena)
{
    g_autoptr(GChecksum) digest = digest_new();
    for (size_t i = 0; i < paths->len; i++)
        add_file(digest, paths->pdata[i]);
    return finish(digest, arena);
}

const char *digest_of_node(const Node *node, const char *const *skipped, Arena *arena)
{
    g_autoptr(GChecksum) digest = digest_new();
    add_node(digest, node, skipped);
    return finish(digest, arena);
}

static bool is_live(const Side *side, const char *path, Arena *arena)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    shape_list_fields(side->flow->kind->settings, fields);
    for (size_t i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        const Node *node = field->is_live ? node_get(side->written, field->name) : NULL;
        if (node && g_str_equal(node_path(node, node->text, arena), path))
            return true;
    }
    return false;
}

const char *digest_of_settings(const Side *side, const char *as_written, const GPtrArray *files, Arena *arena)
{
    g_autoptr(GChecksum) digest = digest_new();
    add_text(digest, as_written);
    for (size_t i = 0; i < files->len; i++)
        if (!is_live(side, files->pdata[i], arena))
            add_file(digest, files->pdata[i]);
    return finish(digest, arena);
}

const char *digest_of_alerting(const Alerting *alerts, Arena *arena)
{
    return arena_printf(arena, "%" PRId64 " %" PRId64 " %" PRId64, alerts->failing_for, alerts->pace,
                        alerts->min_free);
}

const char *digest_of_endpoint(const Endpoint *endpoint, const Node *written, Arena *arena)
{
    g_autoptr(GChecksum) digest = digest_new();
    add_text(digest, role_names[endpoint->role]);
    add_text(digest, endpoint->side->partner ? endpoint->side->partner : "");
    add_node(digest, written, NULL);
    /* What is written may stand for many topics, or only name the file that has the URL. Of that only the
     * server counts, since the rest is a secret, which may change at any time. */
    add_text(digest, endpoint->url_file ? endpoint->url : endpoint->identity);
    if (endpoint->role == ROLE_FROM)
        add_text(digest, endpoint->side->settings_digest);
    return finish(digest, arena);
}

const char *digest_of_flow(const Flow *flow, Arena *arena)
{
    g_autoptr(GChecksum) digest = digest_new();
    add_text(digest, flow->name);
    const Side *side;
    for (unsigned i = 0; (side = flow_side_at(flow, i)); i++) {
        add_text(digest, side->partner ? side->partner : "");
        add_text(digest, side->title ? side->title : "");
        add_text(digest, side->settings_digest);
        if (side->written)
            add_node(digest, side->written, NULL);
    }
    for (Role role = 0; role < N_ROLES; role++)
        for (size_t i = 0; i < flow->endpoints[role].n; i++)
            add_text(digest, flow->endpoints[role].items[i]->digest);
    return finish(digest, arena);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Flow *const *)a)->name, (*(Flow *const *)b)->name);
}

const char *digest_of_config(const Config *config, Arena *arena)
{
    g_autoptr(GPtrArray) flows = g_ptr_array_new();
    for (size_t i = 0; i < config->flows.n; i++)
        g_ptr_array_add(flows, config->flows.items[i]);
    g_ptr_array_sort(flows, by_name);

    g_autoptr(GChecksum) digest = digest_new();
    add_text(digest, config->own.digest);
    add_text(digest, arena_printf(arena, "%" PRId64, config->retention));
    for (size_t i = 0; i < flows->len; i++)
        add_text(digest, ((const Flow *)flows->pdata[i])->digest);
    return finish(digest, arena);
}
