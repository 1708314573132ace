#include "connector/stomp/options.h"

enum { PLAIN_PORT = 61613, TLS_PORT = 61614 };

bool stomp_address_parse(const char *url, Arena *arena, StompAddress *address)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    if (!uri || !g_uri_get_host(uri) || g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return false;
    bool tls = g_str_equal(g_uri_get_scheme(uri), "stomps");
    int port = g_uri_get_port(uri), usual_port = tls ? TLS_PORT : PLAIN_PORT;
    const char *path = arena_strdup(arena, g_uri_get_path(uri));
    *address = (StompAddress){.host = arena_strdup(arena, g_uri_get_host(uri)),
                              .port = (uint16_t)(port > 0 ? port : usual_port),
                              .tls = tls,
                              .path = path};
    if (g_str_has_prefix(path, "/topic/"))
        address->topic = path + strlen("/topic/");
    return address->topic ? *address->topic != '\0' : g_pattern_match_simple("/queue/?*", path);
}

const char *stomp_routing_type(const StompAddress *address)
{
    return address->topic ? "MULTICAST" : "ANYCAST";
}

static bool finish(void *value G_GNUC_UNUSED, const Node *map, Arena *arena, GError **error)
{
    const Node *url = node_get(map, "url");
    StompAddress address;
    if (!stomp_address_parse(url->text, arena, &address))
        return node_fail(url, error, "a broker's URL is stomp://HOST/queue/NAME or stomp://HOST/topic/NAME");
    const Node *subscription = node_get(map, "subscription");
    return !subscription || address.topic || node_fail(subscription, error, "only a topic has subscriptions");
}

#define VHOST_FIELD FIELD(StompOptions, vhost, FIELD_TEXT, .fallback = "/", .help = "RabbitMQ's virtual host")

static const Field source_fields[] = {
    VHOST_FIELD,
    FIELD(StompOptions, client_id, FIELD_TEXT, .help = "The name by which the broker knows this source"),
    FIELD(StompOptions, subscription, FIELD_TEXT, .help = "The name of a topic's durable subscription"),
    FIELD(StompOptions, bodiless, FIELD_CHOICE, .fallback = "leave", .choices = CHOICES("leave", "take"),
          .help = "What to do with a message that comes without a body"),
    FIELD(StompOptions, access, FIELD_GROUP, .group = &access_shape),
    {0},
};
const Shape stomp_source_shape = {sizeof(StompOptions), source_fields, finish};

static const Field destination_fields[] = {
    VHOST_FIELD,
    FIELD(StompOptions, access, FIELD_GROUP, .group = &access_shape),
    {0},
};
const Shape stomp_destination_shape = {sizeof(StompOptions), destination_fields, finish};
