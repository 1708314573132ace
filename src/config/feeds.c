#include "config/feeds.h"

static const Field feed_fields[] = {
    {.name = "url", .type = FIELD_NODE, .offset = offsetof(Feed, written)},
    FIELD(Feed, fallback, FIELD_BOOL, .fallback = "false"),
    {0},
};
static const Shape feed_shape = {.size = sizeof(Feed), .fields = feed_fields};

bool feeds_add_of_side(Side *side, const Node *map, const Node *url, const char *topic, Arena *arena,
                       GError **error)
{
    Feed *feed = shape_read(&feed_shape, map, arena, error);
    if (!feed)
        return false;
    feed->name = url->text + strlen(FEED_PREFIX);
    feed->side = side;
    feed->topic = topic;
    if (feed->fallback && side->partner)
        return node_fail(node_get(map, "fallback"), error, "`fallback` belongs on a flow's own `to`");
    for (size_t i = 0; i < side->feeds.n; i++)
        if (g_str_equal(side->feeds.items[i]->name, feed->name))
            return node_fail(map, error, "%s stands twice in `to`", url->text);
    list_add(arena, &side->feeds, feed);
    list_add(arena, &side->flow->feeds, feed);
    return true;
}

void feeds_add_of_settings(Flow *flow, Arena *arena)
{
    for (const Field *field = flow->kind->settings->fields; field->name; field++) {
        const Node *named = field->names_flow_of ? node_get(flow->written, field->name) : NULL;
        if (!named)
            continue;
        Feed *feed = arena_make(arena, Feed, 1);
        *feed = (Feed){.name = named->text, .written = named, .setting = field};
        list_add(arena, &flow->feeds, feed);
    }
}

static const char *key_of(const Feed *feed)
{
    return feed->setting ? feed->setting->name : "`to`";
}

static bool fail_unknown(const Config *config, const Feed *feed, Arena *arena, GError **error)
{
    const char **names = arena_make(arena, const char *, config->flows.n + 1);
    for (size_t i = 0; i < config->flows.n; i++)
        names[i] = config->flows.items[i]->name;
    const char *nearest = str_nearest(feed->name, names);
    return node_fail(feed->written, error, "there is no flow \"%s\" to feed%s", feed->name,
                     nearest ? arena_printf(arena, "; did you mean \"%s\"?", nearest) : "");
}

bool feeds_resolve(const Config *config, Flow *flow, Arena *arena, GError **error)
{
    for (size_t i = 0; i < flow->feeds.n; i++) {
        Feed *feed = flow->feeds.items[i];
        if (config_fault(config, feed->name))
            return node_fail(feed->written, error, "%s names the flow %s, which is wrong", key_of(feed),
                             feed->name);
        feed->flow = config_flow(config, feed->name);
        const char *kind = feed->setting ? feed->setting->names_flow_of : NULL;
        if (kind && (!feed->flow || !g_str_equal(feed->flow->kind->name, kind)))
            return node_fail(feed->written, error, "%s must name a flow of kind %s in this configuration",
                             key_of(feed), kind);
        if (!feed->flow)
            return fail_unknown(config, feed, arena, error);
    }
    return true;
}

/* `feed` leads from the last flow of `path` back to the one at `start`. */
static bool fail_circle(const Flows *path, size_t start, const Feed *feed, Arena *arena, GError **error)
{
    GString *circle = arena_string(arena);
    for (size_t i = start; i < path->n; i++)
        g_string_append_printf(circle, "%s -> ", path->items[i]->name);
    return node_fail(feed->written, error,
                     "%s closes a circle of flows, in which outputs would never end: %s%s", key_of(feed),
                     circle->str, feed->name);
}

static bool measure(Flow *flow, Flows *path, Arena *arena, GError **error)
{
    if (flow->chain_length > 0)
        return true;
    list_add(arena, path, flow);
    size_t longest = 0;
    for (size_t i = 0; i < flow->feeds.n; i++) {
        const Feed *feed = flow->feeds.items[i];
        for (size_t start = 0; start < path->n; start++)
            if (path->items[start] == feed->flow)
                return fail_circle(path, start, feed, arena, error);
        if (!measure((Flow *)feed->flow, path, arena, error))
            return false;
        longest = MAX(longest, feed->flow->chain_length);
    }
    path->n--;
    flow->chain_length = longest + 1;
    return true;
}

bool feeds_measure_chain(const Config *config G_GNUC_UNUSED, Flow *flow, Arena *arena, GError **error)
{
    return measure(flow, &(Flows){0}, arena, error);
}
