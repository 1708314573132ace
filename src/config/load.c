#include "config/load.h"

#include "base/host_port.h"
#include "config/digest.h"
#include "config/document.h"
#include "config/feeds.h"
#include "config/side.h"

#include <unistd.h>

typedef struct {
    const char *store, *listen, *public_url;
    const Node *tls, *alerts, *flows, *partners, *include;
    LogFormat log;
    int64_t retention, store_connections, read_timeout;
} Top;

static const Field top_fields[] = {
    FIELD(Top, store, FIELD_TEXT, .fallback = "crossdock.db"),
    FIELD(Top, store_connections, FIELD_INT, .fallback = "12"),
    FIELD(Top, read_timeout, FIELD_DURATION, .fallback = "10s"),
    FIELD(Top, listen, FIELD_TEXT),
    FIELD(Top, tls, FIELD_NODE),
    FIELD(Top, public_url, FIELD_TEXT),
    FIELD(Top, alerts, FIELD_NODE),
    FIELD(Top, log, FIELD_CHOICE, .choices = log_format_names, .fallback = "text"),
    FIELD(Top, retention, FIELD_DURATION, .fallback = "90d"),
    FIELD(Top, flows, FIELD_NODE, .is_read_by_entry = true),
    FIELD(Top, partners, FIELD_NODE, .is_read_by_entry = true),
    FIELD(Top, include, FIELD_NODE, .is_read_by_entry = true),
    {0},
};
static const Shape top_shape = {sizeof(Top), top_fields};

static const Field tls_fields[] = {
    FIELD(Tls, cert, FIELD_PATH, .required = true, .help = "The certificate with its chain, as PEM"),
    FIELD(Tls, key, FIELD_PATH, .required = true, .help = "Its private key, as PEM"),
    {0},
};
static const Shape tls_shape = {sizeof(Tls), tls_fields};

static const Field alerting_fields[] = {
    FIELD(Alerting, to, FIELD_NODE),
    FIELD(Alerting, failing_for, FIELD_DURATION, .fallback = "2m"),
    FIELD(Alerting, pace, FIELD_DURATION, .fallback = "5m"),
    FIELD(Alerting, min_free, FIELD_SIZE, .fallback = "1GB"),
    {0},
};
static const Shape alerting_shape = {sizeof(Alerting), alerting_fields};

const FlowKind *config_find_kind(const Registry *registry, const Node *flow, Arena *arena, GError **error)
{
    const Node *node = node_get(flow, "kind");
    const char *wanted = node && node->text ? node->text : "";
    LIST_OF(const char *) names = {0};
    for (const FlowKind *const *kind = registry->flow_kinds; *kind; kind++) {
        if (g_str_equal((*kind)->name, wanted))
            return *kind;
        list_add(arena, &names, (*kind)->name);
    }
    list_add(arena, &names, NULL);
    if (node)
        node_fail(node, error, "kind must be %s, not \"%s\"", choices_text(names.items, arena), wanted);
    else
        node_fail(flow, error, "the flow %s needs a `kind`: %s", flow->key, choices_text(names.items, arena));
    return NULL;
}

static bool check_endpoints(const Flow *flow, GError **error)
{
    if (flow->kind->outputs.need_destination && !flow_has_destination(flow))
        return node_fail(flow->written, error, "the flow %s needs a `to`: where to deliver", flow->name);

    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < flow->endpoints[ROLE_FROM].n; i++)
        g_hash_table_add(sources, (void *)flow->endpoints[ROLE_FROM].items[i]->location);
    for (Role role = ROLE_TO; role < N_ROLES; role++) {
        for (size_t i = 0; i < flow->endpoints[role].n; i++) {
            const Endpoint *destination = flow->endpoints[role].items[i];
            if (g_hash_table_contains(sources, destination->location))
                return node_fail(node_get(destination->side->written, role_names[role]), error,
                                 "the flow also takes from %s, and would take back what it sends",
                                 destination->url);
        }
    }
    return true;
}

static bool read_flow(const Registry *registry, const Config *config, Flow *flow, const Node *map,
                      Arena *arena, GError **error)
{
    if (!config_check_name(map, "flow", error) || !node_check_variables(map, error))
        return false;
    if (map->type != NODE_MAP)
        return node_fail(map, error, "the flow %s needs its settings under it, starting with `kind`",
                         map->key);
    /* A mistyped `kind` is better told as an unknown key than as a missing one. */
    for (size_t i = 0; i < map->children.n && !node_get(map, "kind"); i++)
        if (str_nearest(map->children.items[i]->key, CHOICES("kind")))
            return node_fail(map->children.items[i], error, "unknown key \"%s\"; did you mean \"kind\"?",
                             map->children.items[i]->key);

    *flow = (Flow){.name = map->key, .kind = config_find_kind(registry, map, arena, error), .written = map};
    if (!flow->kind || !config_read_sides(registry, config, flow, arena, error))
        return false;
    flow->runtime = flow_runtime_new(flow->kind, flow->own.settings, arena);
    flow->digest = digest_of_flow(flow, arena);
    feeds_add_of_settings(flow, arena);
    return check_endpoints(flow, error);
}

/* `map` may be NULL. */
static bool read_alerts(const Registry *registry, Config *config, const Node *map, Arena *arena,
                        GError **error)
{
    const Alerting *alerts = shape_read(&alerting_shape, map ? map : &(Node){NODE_MAP}, arena, error);
    if (!alerts)
        return false;
    config->own.name = "";
    config->alerts = *alerts;
    config->own.own = (Side){.flow = &config->own, .settings_digest = digest_of_alerting(alerts, arena)};
    if (!config_read_endpoints(registry, &config->own.own, ROLE_TO, alerts->to, arena, error))
        return false;
    config->own.digest = digest_of_flow(&config->own, arena);
    return true;
}

static bool check_distinct(const Config *config, const Flow *last, GError **error)
{
    for (const Field *field = last->kind->settings->fields; field->name; field++) {
        const Node *its = field->is_distinct ? node_get(last->written, field->name) : NULL;
        for (Flow *const *other = config->flows.items; its && *other != last; other++) {
            const Node *theirs =
                (*other)->kind == last->kind ? node_get((*other)->written, field->name) : NULL;
            if (theirs && g_ascii_strcasecmp(theirs->text, its->text) == 0)
                return node_fail(its, error, "the flow %s has this %s already", (*other)->name, field->name);
        }
    }
    return true;
}

/* Else `from: .` would move the store away, or delete it. */
static bool check_file_spared(const Flow *flow, const char *own_file, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(own_file, NULL);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    for (size_t i = 0; i < flow->endpoints[ROLE_FROM].n; i++) {
        const Endpoint *source = flow->endpoints[ROLE_FROM].items[i];
        if (g_str_equal(source->location, folder) && endpoint_would_take(source, name))
            return node_fail(node_get(source->side->written, "from"), error,
                             "this would take the hub's own %s; name another folder, or set `pattern`", name);
    }
    return true;
}

static bool check_spared(const Flow *flow, const Config *config, const Document *document, GError **error)
{
    if (!check_file_spared(flow, config->store, error))
        return false;
    for (size_t i = 0; i < document->paths.n; i++)
        if (!check_file_spared(flow, document->paths.items[i].p, error))
            return false;
    return true;
}

/* Moves a flow from `flows` to `broken`. */
static void leave_out(Config *config, size_t place, const char *name, const GError *fault, Arena *arena)
{
    BrokenFlow broken = {.name = name, .fault = arena_strdup(arena, fault->message)};
    list_add(arena, &config->broken, broken);
    config->flows.n--;
    for (size_t i = place; i < config->flows.n; i++)
        config->flows.items[i] = config->flows.items[i + 1];
}

/* Returns false after leaving one out, which an earlier one may feed. */
static bool link_flows(Config *config, bool (*link)(const Config *, Flow *, Arena *, GError **), Arena *arena)
{
    for (size_t i = 0; i < config->flows.n; i++) {
        g_autoptr(GError) fault = NULL;
        if (!link(config, config->flows.items[i], arena, &fault)) {
            leave_out(config, i, config->flows.items[i]->name, fault, arena);
            return false;
        }
    }
    return true;
}

static void read_flows(const Registry *registry, Config *config, const Document *document, Arena *arena)
{
    const Node *flows = node_get(document->root, "flows");
    for (size_t i = 0; i < flows->children.n; i++) {
        const Node *map = flows->children.items[i];
        Flow *flow = arena_make(arena, Flow, 1);
        list_add(arena, &config->flows, flow);
        g_autoptr(GError) fault = NULL;
        if (!read_flow(registry, config, flow, map, arena, &fault) || !check_distinct(config, flow, &fault) ||
            !check_spared(flow, config, document, &fault))
            leave_out(config, config->flows.n - 1, map->key, fault, arena);
    }
    while (!link_flows(config, feeds_resolve, arena) || !link_flows(config, feeds_measure_chain, arena))
        continue;
}

/* A side of a flow that does not exist counts as a broken flow of that name. */
static void note_stray_sides(Config *config, const Node *flows, Arena *arena)
{
    LIST_OF(const char *) names = {0};
    for (size_t i = 0; i < flows->children.n; i++)
        list_add(arena, &names, flows->children.items[i]->key);
    list_add(arena, &names, NULL);

    for (size_t p = 0; p < config->partners.n; p++) {
        const Node *sides = config->partners.items[p].flows;
        for (size_t i = 0; sides && i < sides->children.n; i++) {
            const Node *side = sides->children.items[i];
            if (g_strv_contains(names.items, side->key))
                continue;
            g_autoptr(GError) fault = NULL;
            const char *nearest = str_nearest(side->key, names.items);
            node_fail(side, &fault, "there is no flow \"%s\"%s", side->key,
                      nearest ? arena_printf(arena, "; did you mean \"%s\"?", nearest) : " under `flows`");
            BrokenFlow broken = {.name = side->key, .fault = arena_strdup(arena, fault->message)};
            list_add(arena, &config->broken, broken);
        }
    }
}

static bool check_top(const Top *top, const Node *root, GError **error)
{
    if (node_get(root, "store") && !node_check_path(node_get(root, "store"), error))
        return false;
    if (!*top->store || (strstr(top->store, "://") && !db_url_is_shared(top->store)))
        return node_fail(node_get(root, "store"), error, "store must be a file's path, or postgresql://...");
    if (top->store_connections < LEAST_STORE_CONNECTIONS || top->store_connections > MOST_STORE_CONNECTIONS)
        return node_fail(node_get(root, "store_connections"), error,
                         "store_connections must be from %d to %d", LEAST_STORE_CONNECTIONS,
                         MOST_STORE_CONNECTIONS);
    if (top->read_timeout <= 0)
        return node_fail(node_get(root, "read_timeout"), error, "read_timeout must be more than 0s");
    const char *port;
    g_autofree char *host = top->listen ? host_port_split(top->listen, &port) : NULL;
    if (top->listen && !host)
        return node_fail(node_get(root, "listen"), error, "listen must be HOST:PORT, such as 127.0.0.1:8080");
    g_autoptr(GUri) uri = top->public_url ? g_uri_parse(top->public_url, G_URI_FLAGS_NONE, NULL) : NULL;
    if (top->public_url && (!uri || !g_strv_contains(CHOICES("http", "https"), g_uri_get_scheme(uri)) ||
                            !g_uri_get_host(uri) || !*g_uri_get_host(uri)))
        return node_fail(node_get(root, "public_url"), error,
                         "public_url must be the address that people use, such as https://hub.example.com");
    /* Lest 0s be meant as for ever, or 6m as six months. */
    const Node *retention = node_get(root, "retention");
    if (top->retention < G_TIME_SPAN_SECOND || (retention && g_str_has_suffix(retention->text, "m")))
        return node_fail(retention, error,
                         "retention takes days, hours or seconds, such as 90d, and is never 0");
    if (top->tls && !top->listen)
        return node_fail(top->tls, error, "`tls` needs a `listen`");
    return true;
}

/* A partner that could not be read may have a side of any flow, so then no flow is read. */
static bool read_partners_and_flows(const Registry *registry, Config *config, const Document *document,
                                    const Top *top, Arena *arena, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (!document_check_whole(document, &fault) ||
        !config_read_partners(config, top->partners, arena, &fault)) {
        config->fault = arena_strdup(arena, fault->message);
        config->partners.n = 0;
        return true;
    }
    if (!top->flows || top->flows->children.n == 0)
        return node_fail(top->flows ? top->flows : document->root, error,
                         "`flows` must name at least one flow; `crossdock init` writes an example");
    note_stray_sides(config, top->flows, arena);
    read_flows(registry, config, document, arena);
    return true;
}

const Config *config_load_partial(const Registry *registry, const char *path, Arena *arena, GError **error)
{
    if (!path && access(DEFAULT_CONFIG, F_OK) != 0) {
        fail(error, ERROR_SETUP,
             "there is no " DEFAULT_CONFIG
             " here; name one with -c FILE, or write one with `crossdock init`");
        return NULL;
    }
    path = path ? path : DEFAULT_CONFIG;
    const Document *document = document_read(path, arena, error);
    const Node *root = document ? document->root : NULL;
    const Top *top = root ? shape_read(&top_shape, root, arena, error) : NULL;
    if (!top || !check_top(top, root, error))
        return NULL;

    Config *config = arena_make(arena, Config, 1);
    *config = (Config){path,
                       db_url_is_shared(top->store) ? top->store : node_path(root, top->store, arena),
                       top->listen,
                       .kinds = registry->flow_kinds,
                       .public_url = top->public_url,
                       .log = top->log,
                       .retention = top->retention,
                       .store_connections = top->store_connections,
                       .read_timeout = top->read_timeout};
    if (top->tls && !(config->tls = shape_read(&tls_shape, top->tls, arena, error)))
        return NULL;
    if (!read_partners_and_flows(registry, config, document, top, arena, error) ||
        !read_alerts(registry, config, top->alerts, arena, error))
        return NULL;
    config->digest = digest_of_config(config, arena);
    return config;
}

const Config *config_load(const Registry *registry, const char *path, Arena *arena, GError **error)
{
    const Config *config = config_load_partial(registry, path, arena, error);
    if (!config || config_is_whole(config))
        return config;
    fail(error, ERROR_SETUP, "%s", config->fault ? config->fault : config->broken.items[0].fault);
    return NULL;
}

bool config_check_files(const Config *config, GError **error)
{
    for (size_t i = 0; i < config->flows.n; i++)
        if (!flow_runtime_check(config->flows.items[i]->runtime, error))
            return false;
    return true;
}
