#include "connector/http/options.h"

enum { MAX_CONNECTIONS = 256 };

static bool add_header(HttpOptions *options, const Node *header, Arena *arena, GError **error)
{
    g_autofree char *name = g_ascii_strdown(header->key, -1);
    if (!*name || name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-_")])
        return node_fail(header, error, "\"%s\" cannot be the name of a header", header->key);
    if (g_strv_contains(
            CHOICES("content-length", "transfer-encoding", "idempotency-key", "content-disposition"), name))
        return node_fail(header, error, "Crossdock writes the header %s itself", header->key);
    if (header->type != NODE_SCALAR || strpbrk(header->text, "\r\n"))
        return node_fail(header, error, "the header %s must be one line of text", header->key);
    list_add(arena, &options->header_lines, str_of(arena_printf(arena, "%s: %s", header->key, header->text)));
    return true;
}

static bool read_sign_in(HttpOptions *options, const Node *map, Arena *arena, GError **error)
{
    if (options->token_file && options->access.user)
        return node_fail(map, error, "give token_file or user, not both");
    if (options->oauth && (options->token_file || options->access.user))
        return node_fail(map, error, "give oauth or %s, not both",
                         options->token_file ? "token_file" : "user");
    if (options->key_file && !options->cert_file)
        return node_fail(map, error, "key_file needs cert_file");
    options->access.cert_file = options->cert_file;
    options->access.key_file = options->key_file;
    if (!options->oauth)
        return true;
    options->oauth_client = oauth_read(options->oauth, arena, error);
    return options->oauth_client;
}

static bool read_headers(HttpOptions *options, Arena *arena, GError **error)
{
    if (options->headers && options->headers->type != NODE_MAP)
        return node_fail(options->headers, error, "headers must be `Name: value` lines");
    for (size_t i = 0; options->headers && i < options->headers->children.n; i++)
        if (!add_header(options, options->headers->children.items[i], arena, error))
            return false;
    return true;
}

static bool finish_source(void *value, const Node *map, Arena *arena, GError **error)
{
    HttpOptions *options = value;
    if (options->max_pages < 1)
        return node_fail(node_get(map, "max_pages"), error, "max_pages must be 1 or more");
    return read_sign_in(options, map, arena, error) && read_headers(options, arena, error);
}

static bool finish_destination(void *value, const Node *map, Arena *arena, GError **error)
{
    HttpOptions *options = value;
    if (options->connections < 1 || options->connections > MAX_CONNECTIONS)
        return node_fail(node_get(map, "connections"), error, "connections must be from 1 to %d",
                         MAX_CONNECTIONS);
    if (!read_sign_in(options, map, arena, error) || !read_headers(options, arena, error))
        return false;

    for (size_t i = 0; options->headers && i < options->headers->children.n; i++)
        options->typed |= g_ascii_strcasecmp(options->headers->children.items[i]->key, "Content-Type") == 0;
    /* Else libcurl waits a second for a "100 Continue" that many servers never send. */
    list_add(arena, &options->header_lines, STR("Expect:"));
    return true;
}

#define SHARED_FIELDS                                                                                        \
    FIELD(HttpOptions, token_file, FIELD_PATH, .help = "A file that holds a bearer token"),                  \
        FIELD(HttpOptions, oauth, FIELD_NODE, .help = "OAuth 2 client credentials, to get tokens with"),     \
        FIELD(HttpOptions, cert_file, FIELD_PATH, .help = "A client certificate to show"),                   \
        FIELD(HttpOptions, key_file, FIELD_PATH,                                                             \
              .help = "Its private key, if that is not in the same file"),                                   \
        FIELD(HttpOptions, headers, FIELD_NODE, .help = "More headers for each request"),                    \
        FIELD(HttpOptions, access, FIELD_GROUP, .group = &access_shape)

static const Field source_fields[] = {
    FIELD(HttpOptions, max_pages, FIELD_INT, .fallback = "1000", .help = "The most pages of one answer"),
    SHARED_FIELDS,
    {0},
};

static const Field destination_fields[] = {
    FIELD(HttpOptions, connections, FIELD_INT, .fallback = "16", .help = "How many requests may run at once"),
    SHARED_FIELDS,
    {0},
};

const Shape http_source_shape = {sizeof(HttpOptions), source_fields, finish_source};
const Shape http_destination_shape = {sizeof(HttpOptions), destination_fields, finish_destination};
