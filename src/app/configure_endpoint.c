/* Reads the endpoints of a configuration: each a path, a URL, or a map of `url` and options. */
#include "app/configure.h"
#include "app/registry.h"
#include "base/clock.h"

static const Field source_fields[] = {
    FIELD(Endpoint, url, FIELD_TEXT),
    FIELD(Endpoint, poll, FIELD_DURATION),
    FIELD(Endpoint, settle, FIELD_DURATION, .fallback = "2s"),
    FIELD(Endpoint, max_backoff, FIELD_DURATION, .fallback = "5m"),
    {0},
};
static const Shape source_shape = {sizeof(Endpoint), source_fields};

static const Field destination_fields[] = {
    FIELD(Endpoint, url, FIELD_TEXT),
    FIELD(Endpoint, max_backoff, FIELD_DURATION, .fallback = "5m"),
    {0},
};
static const Shape destination_shape = {sizeof(Endpoint), destination_fields};

/* A bare path or URL, as the map that it is short for. */
static const Node *as_map(const Node *node, Arena *arena)
{
    if (node->type == NODE_MAP)
        return node;
    Node *map = arena_make(arena, Node, 1), *url = arena_make(arena, Node, 1);
    *map = (Node){NODE_MAP, node->file, node->line};
    *url = *node;
    url->key = "url";
    list_add(arena, &map->children, url);
    return map;
}

static const Connector *find_connector(const Node *url, Role role, Arena *arena, GError **error)
{
    const char *scheme = strstr(url->text, "://") ? g_uri_peek_scheme(url->text) : NULL;
    LIST_OF(const char *) known = {0};
    for (const Connector *const *connector = connectors; *connector; connector++) {
        if (!(role == ROLE_FROM ? (*connector)->source_options : (*connector)->destination_options))
            continue;
        for (const char *const *each = (*connector)->schemes; *each; each++) {
            if (g_str_equal(*each, scheme ? scheme : ""))
                return *connector;
            list_add(arena, &known, **each ? arena_printf(arena, "%s://", *each) : "a folder's path");
        }
    }
    list_add(arena, &known, NULL);
    node_fail(url, error, "`%s` takes %s, not %s://", role_names[role], choices_text(known.items, arena),
              scheme);
    return NULL;
}

static const char *locate(const Node *url, Arena *arena, GError **error)
{
    if (!strstr(url->text, "://"))
        return arena_own(arena, g_canonicalize_filename(node_path(url, url->text, arena), NULL), g_free);
    g_autoptr(GUri) uri = g_uri_parse(url->text, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || strchr(url->text, ' '))
        node_fail(url, error, "this is not a valid URL; it needs a host, and a space must be written %%20");
    else if (g_uri_get_userinfo(uri))
        node_fail(url, error,
                  "a URL shows in reports, so it takes no sign-in; use `user` and `password_file`");
    else
        return url->text;
    return NULL;
}

static Endpoint *read_endpoint(const Node *map, Role role, Arena *arena, GError **error)
{
    const Node *url = node_get(map, "url");
    if (!url || url->type != NODE_SCALAR || !*url->text) {
        node_fail(url ? url : map, error, "`%s` needs a path or a URL, alone or as `url` beside its options",
                  role_names[role]);
        return NULL;
    }
    const Connector *connector = find_connector(url, role, arena, error);
    if (!connector)
        return NULL;
    const Shape *common = role == ROLE_FROM ? &source_shape : &destination_shape;
    const Shape *own = role == ROLE_FROM ? connector->source_options : connector->destination_options;
    if (!shape_check_keys((const Shape *const[]){common, own, NULL}, map, error))
        return NULL;

    Endpoint *endpoint = shape_fill(common, map, arena, error);
    if (!endpoint || !(endpoint->options = shape_fill(own, map, arena, error)) ||
        !(endpoint->location = locate(url, arena, error)))
        return NULL;
    endpoint->connector = connector;
    endpoint->poll = node_get(map, "poll") ? MAX(endpoint->poll, 10 * MILLISECOND) : connector->poll;
    endpoint->max_backoff = MAX(endpoint->max_backoff, 10 * MILLISECOND);
    return endpoint;
}

bool config_read_endpoints(Flow *flow, Role role, const Node *node, Arena *arena, GError **error)
{
    Endpoints *endpoints = &flow->endpoints[role];
    for (size_t i = 0; node && i < node_count(node); i++) {
        Endpoint *endpoint = read_endpoint(as_map(node_at(node, i), arena), role, arena, error);
        if (!endpoint)
            return false;
        for (size_t earlier = 0; earlier < endpoints->n; earlier++)
            if (g_str_equal(endpoints->items[earlier]->location, endpoint->location))
                return node_fail(node_at(node, i), error, "%s stands twice in `%s`", endpoint->url,
                                 role_names[role]);
        endpoint->flow = flow;
        endpoint->role = role;
        endpoint->bell = bell_new(arena);
        list_add(arena, endpoints, endpoint);
    }
    return true;
}
