/* Reads the endpoints of a configuration: each a path, a URL, or a map of `url` and options. */
#include "base/clock.h"
#include "base/placeholder.h"
#include "base/secret.h"
#include "base/url.h"
#include "config/digest.h"
#include "config/feeds.h"
#include "config/load.h"

#define TOPIC "{topic}"

static const Field source_fields[] = {
    FIELD(Endpoint, url, FIELD_TEXT, .help = "A folder's path, or a URL"),
    FIELD(Endpoint, url_file, FIELD_PATH, .help = "A file that holds a secret HTTP URL, in place of `url`"),
    FIELD(Endpoint, poll, FIELD_DURATION,
          .help = "How often to look: by default 1s for a folder, and 30s for a server"),
    FIELD(Endpoint, settle, FIELD_DURATION, .fallback = "2s", .help = "How long a file must stand unchanged"),
    FIELD(Endpoint, max_backoff, FIELD_DURATION, .fallback = "5m", .help = "The longest wait between tries"),
    {0},
};
const Shape source_shape = {sizeof(Endpoint), source_fields};

static const Field destination_fields[] = {
    FIELD(Endpoint, url, FIELD_TEXT, .help = "A folder's path, or a URL"),
    FIELD(Endpoint, url_file, FIELD_PATH, .help = "A file that holds a secret HTTP URL, in place of `url`"),
    FIELD(Endpoint, max_backoff, FIELD_DURATION, .fallback = "5m", .help = "The longest wait between tries"),
    FIELD(Endpoint, fallback, FIELD_BOOL, .fallback = "false",
          .help = "On a flow's own `to`: it counts as the receiver of what no side takes"),
    {0},
};
const Shape destination_shape = {sizeof(Endpoint), destination_fields};

/* A bare path or URL, as the map that it is short for. */
static const Node *as_map(const Node *node, Arena *arena)
{
    if (node->type == NODE_MAP)
        return node;
    Node *map = arena_make(arena, Node, 1), *url = arena_make(arena, Node, 1);
    *map = (Node){.type = NODE_MAP, .file = node->file, .line = node->line, .main_file = node->main_file};
    *url = *node;
    url->key = "url";
    list_add(arena, &map->children, url);
    return map;
}

static const Plugin *find_plugin(const Registry *registry, const Node *url, Role role, Arena *arena,
                                 GError **error)
{
    const char *scheme = strstr(url->text, "://") ? g_uri_peek_scheme(url->text) : NULL;
    LIST_OF(const char *) known = {0};
    for (const Plugin *plugin = registry->connectors; plugin_connector(plugin); plugin++) {
        bool is_source = !plugin->destination;
        if (is_source != (role == ROLE_FROM))
            continue;
        for (const char *const *each = plugin_connector(plugin)->schemes; *each; each++) {
            if (g_str_equal(*each, scheme ? scheme : ""))
                return plugin;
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

/* The URL of one topic; or with none, the URL as it is. */
static Node url_of_topic(const Node *url, const char *topic, Arena *arena)
{
    Node filled = *url;
    if (!topic)
        return filled;
    g_autofree char *escaped = g_uri_escape_string(topic, NULL, FALSE);
    GString *text = g_string_assign(arena_string(arena), url->text);
    g_string_replace(text, TOPIC, strstr(url->text, "://") ? escaped : topic, 0);
    filled.text = text->str;
    return filled;
}

/* `location` is that of one topic, which is its own base if the topic stands in the host's name. */
static const char *locate_base(const Node *url, const char *location, Arena *arena)
{
    Node base = *url;
    g_autofree char *before = g_strndup(url->text, (size_t)(strstr(url->text, TOPIC) - url->text));
    const char *host = strstr(before, "://");
    if (host && !strchr(host + strlen("://"), '/'))
        return location;
    base.text = arena_own(arena, g_path_get_dirname(before), g_free);
    return locate(&base, arena, NULL);
}

static bool check_placeholders_in_options(const Shape *options, const Node *map, Arena *arena, GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    shape_list_fields(options, fields);
    for (size_t i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        const Node *option = node_get(map, field->name);
        if (option && option->type == NODE_SCALAR &&
            !placeholders_check(option, field->placeholders, arena, error))
            return false;
    }
    return true;
}

static bool read_options(Endpoint *endpoint, const Node *map, Arena *arena, GError **error)
{
    SharedSetup *shared = endpoint->shared;
    const Shape *shape = plugin_connector(&endpoint->plugin)->options;
    if (!check_placeholders_in_options(shape, map, arena, error))
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    node_collect_paths(files);
    shared->setup.options = shape_fill(shape, shared_setup_copy_node(shared, map), shared->arena, error);
    node_collect_paths(NULL);
    endpoint->secrets = digest_of_files(files, arena);
    return shared->setup.options != NULL;
}

static void fill_setup(const Endpoint *endpoint, const char *base)
{
    const Flow *flow = endpoint->flow;
    ConnectorSetup *setup = &endpoint->shared->setup;
    Arena *arena = endpoint->shared->arena;
    *setup = (ConnectorSetup){.location = arena_strdup(arena, endpoint->location),
                              .url = arena_strdup(arena, endpoint->url),
                              .url_file = arena_strdup(arena, endpoint->url_file),
                              .base = arena_strdup(arena, base),
                              .options = setup->options,
                              .is_source = endpoint->role == ROLE_FROM,
                              .flow = arena_strdup(arena, flow->name),
                              .max_file = endpoint->side->max_file,
                              .reads_data = !flow_is_own(flow) && flow->kind->split};
}

static const char *receivers_of(const Endpoint *endpoint, Arena *arena)
{
    const Destination *destination = endpoint->plugin.destination;
    if (!destination || !destination->receivers)
        return "";
    return destination->receivers(endpoint->shared->setup.options, arena);
}

static int64_t default_poll(const Plugin *plugin)
{
    const ListedSource *listed = plugin_listed_source(plugin);
    return listed ? listed->poll : 0;
}

/* A webhook has its secret in its path, and a variable is a way to keep that out of the file. */
static bool has_variable_in_http_path(const Node *url, Arena *arena)
{
    if (!url->written || choice_index(CHOICES("http", "https"), g_uri_peek_scheme(url->text)) < 0)
        return false;
    const char *path =
        url_shown(url->text, URL_SHOW_PATH, arena) + strlen(url_shown(url->text, URL_SHOW_HOST, arena));
    return !strstr(url->written, path);
}

static Endpoint *read_endpoint(const Registry *registry, const Side *side, Role role, const Node *map,
                               const Node *written, const char *topic, Arena *arena, GError **error)
{
    Node url = url_of_topic(written, topic, arena);
    const Plugin *plugin = find_plugin(registry, &url, role, arena, error);
    if (!plugin)
        return NULL;
    const Shape *common = role == ROLE_FROM ? &source_shape : &destination_shape;
    if (!shape_check_keys((const Shape *const[]){common, plugin_connector(plugin)->options, NULL}, map,
                          error))
        return NULL;

    Endpoint *endpoint = shape_fill(common, map, arena, error);
    if (!endpoint)
        return NULL;
    endpoint->plugin = *plugin;
    endpoint->shared = shared_setup_new(arena);
    if (!read_options(endpoint, map, arena, error))
        return NULL;
    endpoint->location = locate(&url, arena, error);
    if (!endpoint->location)
        return NULL;

    bool path_is_secret =
        endpoint->url_file || flow_is_own(side->flow) || has_variable_in_http_path(written, arena);
    endpoint->flow = side->flow;
    endpoint->side = side;
    endpoint->written = map;
    endpoint->role = role;
    endpoint->url = url_shown(url.text, path_is_secret ? URL_SHOW_HOST : URL_SHOW_PATH, arena);
    endpoint->identity = url_identity(url.text, arena);
    endpoint->topic = topic;
    endpoint->receivers = receivers_of(endpoint, arena);
    endpoint->poll = node_get(map, "poll") ? MAX(endpoint->poll, 10 * MILLISECOND) : default_poll(plugin);
    endpoint->max_backoff = MAX(endpoint->max_backoff, 10 * MILLISECOND);
    endpoint->digest = digest_of_endpoint(endpoint, map, arena);
    fill_setup(endpoint, topic ? locate_base(written, endpoint->location, arena) : endpoint->location);
    return endpoint;
}

/* Whether both give an option, such as `user` or `pattern`, by which each gets other files than the other. */
static bool are_told_apart(const Endpoint *a, const Endpoint *b, Arena *arena)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    shape_list_fields(plugin_connector(&a->plugin)->options, fields);
    for (size_t i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        const Node *x = node_get(a->written, field->name), *y = node_get(b->written, field->name);
        if (field->tells_apart && x && y &&
            !g_str_equal(digest_of_node(x, NULL, arena), digest_of_node(y, NULL, arena)))
            return true;
    }
    return false;
}

/* Sides may share a destination, such as a gateway. If they shared a source, chance would say whose a file
 * is. */
static bool check_is_new(const Endpoint *endpoint, Arena *arena, GError **error)
{
    Role role = endpoint->role;
    const Endpoints *earlier = &endpoint->flow->endpoints[role];
    for (size_t i = 0; i < earlier->n; i++) {
        const Endpoint *other = earlier->items[i];
        if (!g_str_equal(other->location, endpoint->location) ||
            !g_str_equal(other->receivers, endpoint->receivers))
            continue;
        if (other->side == endpoint->side)
            return node_fail(endpoint->written, error, "%s stands twice in `%s`", endpoint->url,
                             role_names[role]);
        if (role != ROLE_FROM && endpoint_stages_by_name(endpoint) && endpoint_stages_by_name(other))
            return node_fail(
                endpoint->written, error,
                "another side also writes to %s with `temp_suffix`, at %s:%d, so one's unfinished "
                "file could replace the other's; give each a folder",
                endpoint->url, other->written->file, other->written->line);
        if (role == ROLE_FROM && !are_told_apart(endpoint, other, arena))
            return node_fail(endpoint->written, error,
                             "%s is also the `from` of %s, at %s:%d, so nothing would tell whose a file is",
                             endpoint->url, other->side->partner ? other->side->partner : "the flow itself",
                             other->written->file, other->written->line);
    }
    return true;
}

static bool add_endpoint(const Registry *registry, Side *side, Role role, const Node *map, const Node *url,
                         const char *topic, Arena *arena, GError **error)
{
    if (g_str_has_prefix(url->text, FEED_PREFIX)) {
        if (role != ROLE_TO || flow_is_own(side->flow))
            return node_fail(url, error,
                             "only a flow's `to` can name another flow; for a folder, put ./ before it");
        Node filled = url_of_topic(url, topic, arena);
        return feeds_add_of_side(side, map, &filled, topic, arena, error);
    }
    Endpoint *endpoint = read_endpoint(registry, side, role, map, url, topic, arena, error);
    if (!endpoint || !check_is_new(endpoint, arena, error))
        return false;
    if (role == ROLE_TO && endpoint_only_replies(endpoint))
        return node_fail(map, error, "%s needs `mail_to`; only a report can go as a reply", endpoint->url);
    if (endpoint->fallback && (role != ROLE_TO || side->partner || flow_is_own(side->flow)))
        return node_fail(node_get(map, "fallback"), error, "`fallback` belongs on a flow's own `to`");
    list_add(arena, &side->endpoints[role], endpoint);
    list_add(arena, &side->flow->endpoints[role], endpoint);
    return true;
}

/* No error may quote what the file holds. */
static bool add_secret_endpoint(const Registry *registry, Side *side, Role role, const Node *map,
                                Arena *arena, GError **error)
{
    const Node *file = node_get(map, "url_file");
    if (node_get(map, "url"))
        return node_fail(map, error, "give url or url_file, not both");
    if (file->type != NODE_SCALAR || !*file->text || strstr(file->text, "://"))
        return node_fail(file, error, "url_file must name a file, which holds the URL");
    Node url = *file;
    g_autoptr(GError) failure = NULL;
    if (!secret_read(node_path(file, file->text, arena), arena, &url.text, &failure))
        return node_fail(file, error, "%s", failure->message);
    if (!g_str_has_prefix(url.text, "https://") && !g_str_has_prefix(url.text, "http://"))
        return node_fail(file, error, "%s must hold a URL that starts with https:// or http://", file->text);
    if (!placeholders_check(&url, NULL, arena, NULL))
        return node_fail(file, error,
                         "the URL in a url_file cannot have " TOPIC " or another word in braces");
    return add_endpoint(registry, side, role, map, &url, NULL, arena, error);
}

static bool check_placeholders_in_url(const Flow *flow, Role role, const Node *url, Arena *arena,
                                      GError **error)
{
    if (role == ROLE_TO && !flow_is_own(flow) && flow->kind->outputs.topics)
        return placeholders_check(url, CHOICES(TOPIC), arena, error);
    if (!strstr(url->text, TOPIC))
        return placeholders_check(url, NULL, arena, error);
    if (flow_is_own(flow))
        return node_fail(url, error, "alerts have no topics to put for " TOPIC);
    return node_fail(url, error, "`%s` of a flow of kind %s has no topics to put for " TOPIC,
                     role_names[role], flow->kind->name);
}

/* Each topic is an endpoint of its own, so that one warehouse that is away delays no other. */
static bool add_endpoints(const Registry *registry, Side *side, Role role, const Node *map, Arena *arena,
                          GError **error)
{
    if (node_get(map, "url_file"))
        return add_secret_endpoint(registry, side, role, map, arena, error);
    const Node *url = node_get(map, "url");
    if (!url || url->type != NODE_SCALAR || !*url->text)
        return node_fail(url ? url : map, error,
                         "`%s` needs a path or a URL, alone or as `url` beside its options",
                         role_names[role]);
    if (!node_check_path(url, error))
        return false;
    const Flow *flow = side->flow;
    if (!check_placeholders_in_url(flow, role, url, arena, error))
        return false;
    if (!strstr(url->text, TOPIC))
        return add_endpoint(registry, side, role, map, url, NULL, arena, error);
    Strs topics = flow->kind->outputs.topics(flow->own.settings);
    for (size_t i = 0; i < topics.n; i++)
        if (!add_endpoint(registry, side, role, map, url, topics.items[i].p, arena, error))
            return false;
    return true;
}

bool config_read_endpoints(const Registry *registry, Side *side, Role role, const Node *node, Arena *arena,
                           GError **error)
{
    for (size_t i = 0; node && i < node_count(node); i++)
        if (!add_endpoints(registry, side, role, as_map(node_at(node, i), arena), arena, error))
            return false;
    return true;
}
