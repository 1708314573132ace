/* HTTP as a source. It offers one item, whose stamp is the digest of what a GET gives, and keeps it: so the
 * engine takes a body that differs from the last, and no other. */
#include "base/clock.h"
#include "connector/http/client.h"
#include "connector/http/http.h"
#include "engine/config.h"

#include <inttypes.h>

typedef struct {
    const Endpoint *endpoint;
    Easy easy;
    GString *body; /* Of the latest listing, and in its arena. */
    bool too_big;
} Getter;

static size_t take_body(const char *bytes, size_t size, size_t count, void *user)
{
    Getter *self = user;
    size_t n = size * count;
    self->too_big = (int64_t)(self->body->len + n) > self->endpoint->flow->max_file;
    if (self->too_big)
        return 0;
    string_append(self->body, (Str){bytes, n});
    return n;
}

static void *getter_open(const Endpoint *endpoint)
{
    Getter *self = g_new0(Getter, 1);
    self->endpoint = endpoint;
    easy_init(&self->easy, &((const HttpOptions *)endpoint->options)->access);
    curl_easy_setopt(self->easy.curl, CURLOPT_URL, endpoint->location);
    curl_easy_setopt(self->easy.curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(self->easy.curl, CURLOPT_WRITEDATA, self);
    return self;
}

static void getter_close(void *data)
{
    Getter *self = data;
    easy_clear(&self->easy);
    g_free(self);
}

static bool get(Getter *self, Arena *arena, long *status, GError **error)
{
    const HttpOptions *options = self->endpoint->options;
    Secrets secrets;
    if (!client_read_secrets(options, arena, &secrets, error))
        return false;
    self->body = arena_string(arena);
    self->too_big = false;
    struct curl_slist *headers = client_begin(&self->easy, options, &secrets, NULL);
    CURLcode result = curl_easy_perform(self->easy.curl);
    curl_slist_free_all(headers);

    curl_easy_getinfo(self->easy.curl, CURLINFO_RESPONSE_CODE, status);
    if (*status >= 300)
        return client_fail(*status, str_of_string(self->body), ERROR_AWAY, error);
    if (self->too_big)
        return fail(error, ERROR_AWAY,
                    "the answer has more than the %" PRId64 " bytes that max_file allows; raise that",
                    self->endpoint->flow->max_file);
    return result == CURLE_OK || easy_fail(&self->easy, result, ERROR_AWAY, error);
}

static bool getter_check(void *data, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    long status;
    return get(data, arena, &status, error);
}

static const char *name_in(const char *url, Arena *arena)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return arena_strdup(arena, uri && *g_uri_get_path(uri) ? g_uri_get_path(uri) : "/");
}

static bool getter_list(void *data, Arena *arena, Items *items, GError **error)
{
    enum { NO_CONTENT = 204 };
    Getter *self = data;
    long status;
    if (!get(self, arena, &status, error))
        return false;
    if (status == NO_CONTENT)
        return true;
    char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)self->body->str, self->body->len);
    list_add(arena, items,
             (Item){name_in(self->endpoint->location, arena), arena_own(arena, digest, g_free),
                    (int64_t)self->body->len, .finished = true});
    return true;
}

static bool getter_read(void *data, const Item *item G_GNUC_UNUSED, Sink *sink, void *user, GError **error)
{
    return sink(user, str_of_string(((const Getter *)data)->body), error);
}

static bool getter_keeps(void *data G_GNUC_UNUSED)
{
    return true;
}

static bool getter_remove(void *data G_GNUC_UNUSED, Item *const *items G_GNUC_UNUSED, size_t n G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return true;
}

const Connector http_source_connector = {
    .schemes = CHOICES("http", "https"),
    .source_options = &http_source_shape,
    .poll = 30 * SECOND,
    .open = getter_open,
    .close = getter_close,
    .check = getter_check,
    .list = getter_list,
    .read = getter_read,
    .keeps = getter_keeps,
    .remove = getter_remove,
};
