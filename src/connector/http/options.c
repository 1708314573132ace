/* An HTTP endpoint's options. */
#include "connector/http/post.h"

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

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    HttpOptions *options = value;
    if (options->connections < 1 || options->connections > MAX_CONNECTIONS)
        return node_fail(node_get(map, "connections"), error, "connections must be from 1 to %d",
                         MAX_CONNECTIONS);
    if (options->token_file && options->access.user)
        return node_fail(map, error, "give token_file or user, not both");
    if (options->headers && options->headers->type != NODE_MAP)
        return node_fail(options->headers, error, "headers must be `Name: value` lines");

    bool typed = false;
    for (size_t i = 0; options->headers && i < options->headers->children.n; i++) {
        const Node *header = options->headers->children.items[i];
        typed |= g_ascii_strcasecmp(header->key, "Content-Type") == 0;
        if (!add_header(options, header, arena, error))
            return false;
    }
    if (!typed)
        list_add(arena, &options->header_lines, STR("Content-Type: application/octet-stream"));
    /* Else libcurl waits a second for a "100 Continue" that many servers never send. */
    list_add(arena, &options->header_lines, STR("Expect:"));
    return true;
}

static const Field fields[] = {
    FIELD(HttpOptions, token_file, FIELD_PATH, .help = "A file that holds a bearer token"),
    FIELD(HttpOptions, headers, FIELD_NODE, .help = "More headers for each request"),
    FIELD(HttpOptions, connections, FIELD_INT, .fallback = "16", .help = "How many requests may run at once"),
    FIELD(HttpOptions, access, FIELD_GROUP, .group = &access_shape),
    {0},
};

const Shape http_options_shape = {sizeof(HttpOptions), fields, finish};

bool post_read_secrets(const HttpOptions *options, Arena *arena, Secrets *secrets, GError **error)
{
    *secrets = (Secrets){0};
    return access_password(&options->access, arena, &secrets->password, error) &&
           (!options->token_file || access_read_secret(options->token_file, arena, &secrets->token, error));
}
