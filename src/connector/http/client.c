#include "connector/http/client.h"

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

static bool finish_source(void *value, const Node *map, Arena *arena, GError **error)
{
    HttpOptions *options = value;
    if (options->token_file && options->access.user)
        return node_fail(map, error, "give token_file or user, not both");
    if (options->headers && options->headers->type != NODE_MAP)
        return node_fail(options->headers, error, "headers must be `Name: value` lines");
    for (size_t i = 0; options->headers && i < options->headers->children.n; i++)
        if (!add_header(options, options->headers->children.items[i], arena, error))
            return false;
    return true;
}

static bool finish_destination(void *value, const Node *map, Arena *arena, GError **error)
{
    HttpOptions *options = value;
    if (options->connections < 1 || options->connections > MAX_CONNECTIONS)
        return node_fail(node_get(map, "connections"), error, "connections must be from 1 to %d",
                         MAX_CONNECTIONS);
    if (!finish_source(value, map, arena, error))
        return false;

    for (size_t i = 0; options->headers && i < options->headers->children.n; i++)
        options->typed |= g_ascii_strcasecmp(options->headers->children.items[i]->key, "Content-Type") == 0;
    /* Else libcurl waits a second for a "100 Continue" that many servers never send. */
    list_add(arena, &options->header_lines, STR("Expect:"));
    return true;
}

static const Field fields[] = {
    FIELD(HttpOptions, connections, FIELD_INT, .fallback = "16", .help = "How many requests may run at once"),
    /* A source has those from here on. */
    FIELD(HttpOptions, token_file, FIELD_PATH, .help = "A file that holds a bearer token"),
    FIELD(HttpOptions, headers, FIELD_NODE, .help = "More headers for each request"),
    FIELD(HttpOptions, access, FIELD_GROUP, .group = &access_shape),
    {0},
};

const Shape http_destination_shape = {sizeof(HttpOptions), fields, finish_destination};
const Shape http_source_shape = {sizeof(HttpOptions), fields + 1, finish_source};

bool client_read_secrets(const HttpOptions *options, Arena *arena, Secrets *secrets, GError **error)
{
    *secrets = (Secrets){0};
    return access_password(&options->access, arena, &secrets->password, error) &&
           (!options->token_file || access_read_secret(options->token_file, arena, &secrets->token, error));
}

struct curl_slist *client_begin(Easy *easy, const HttpOptions *options, const Secrets *secrets,
                                struct curl_slist *headers)
{
    if (secrets->token) {
        g_autofree char *line = g_strconcat("Authorization: Bearer ", secrets->token, NULL);
        headers = curl_slist_append(headers, line);
    }
    for (size_t i = 0; i < options->header_lines.n; i++)
        headers = curl_slist_append(headers, options->header_lines.items[i].p);
    curl_easy_setopt(easy->curl, CURLOPT_HTTPHEADER, headers);
    easy_begin(easy, secrets->password);
    return headers;
}

static const char *next_step(long status)
{
    if (status == 401 || status == 403)
        return "check `user` and the password, or the token";
    if (status / 100 == 3)
        return "change the url, since redirects are not followed";
    return status == 404 ? "check the url's path" : "if it goes on, check the server's log";
}

bool client_fail(long status, Str answer, ErrorCode code, GError **error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (Str rest = str_head(answer, CLIENT_MAX_WORDS); rest.n > 0;) {
        Str line = str_trim(str_cut(&rest, '\n'));
        if (line.n > 0)
            string_append_visible(g_string_append(words, words->len > 0 ? " " : ": "), line);
    }
    if (code == ERROR_REFUSED)
        return fail(error, code, "The server refused it with HTTP %ld%s", status, words->str);
    return fail(error, code, "the server %s HTTP %ld%s; %s",
                status == 401 || status == 403 ? "refused the sign-in with" : "answered", status, words->str,
                next_step(status));
}
