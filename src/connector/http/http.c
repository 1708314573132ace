#include "connector/http/http.h"

#include "base/clock.h"
#include "connector/http/post.h"

/* After so long the engine gets its turn, so that a slow answer delays no other key. */
enum { SEND_TIME = 100 * MILLISECOND };

typedef struct {
    const Endpoint *endpoint;
    CURLM *multi;
    size_t n_posts, n_running;
    Post posts[];
} Http;

static void *http_open(const Endpoint *endpoint)
{
    size_t n = (size_t)((const HttpOptions *)endpoint->options)->connections;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Http *self = g_malloc(sizeof *self + n * sizeof(Post));
    *self = (Http){endpoint, curl_multi_init(), n};
    curl_multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, (long)n);
    for (size_t i = 0; i < n; i++)
        post_init(&self->posts[i], endpoint);
    return self;
}

static void http_close(void *data)
{
    Http *self = data;
    for (size_t i = 0; i < self->n_posts; i++) {
        curl_multi_remove_handle(self->multi, self->posts[i].easy.curl);
        post_clear(&self->posts[i]);
    }
    curl_multi_cleanup(self->multi);
    curl_global_cleanup();
    g_free(self);
}

/* Any request could be taken for a delivery, so this goes no further than the TLS handshake. */
static bool http_check(void *data, GError **error)
{
    const Http *self = data;
    g_autoptr(Arena) arena = arena_new();
    Secrets secrets;
    if (!client_read_secrets(self->endpoint->options, arena, &secrets, error))
        return false;
    Post post;
    post_init(&post, self->endpoint);
    easy_begin(&post.easy, NULL);
    curl_easy_setopt(post.easy.curl, CURLOPT_CONNECT_ONLY, 1L);
    CURLcode result = curl_easy_perform(post.easy.curl);
    bool connected = result == CURLE_OK || easy_fail(&post.easy, result, ERROR_AWAY, error);
    post_clear(&post);
    return connected;
}

/* The parcels that have yet to start. */
typedef struct {
    Parcel *const *next, *const *end;
} Line;

static Parcel *line_next(Line *line)
{
    while (line->next < line->end && (*line->next)->transfer)
        line->next++;
    return line->next < line->end ? *line->next++ : NULL;
}

static void line_fail(Line *line, const GError *error)
{
    for (Parcel *parcel; (parcel = line_next(line));)
        parcel_fail(parcel, g_error_copy(error));
}

static void start_posts(Http *self, Line *line, const Secrets *secrets)
{
    for (Post *post = self->posts; post < self->posts + self->n_posts; post++) {
        Parcel *parcel = post->parcel ? NULL : line_next(line);
        if (!parcel)
            continue;
        post_begin(post, parcel, secrets);
        curl_multi_add_handle(self->multi, post->easy.curl);
        self->n_running++;
    }
}

/* Returns whether any had ended. */
static bool end_posts(Http *self, Line *line)
{
    size_t before = self->n_running;
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(self->multi, &left)); self->n_running--) {
        Post *post;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &post);
        const Parcel *parcel = post->parcel;
        CURLcode result = message->data.result;
        curl_multi_remove_handle(self->multi, post->easy.curl);
        post_end(post, result);
        if (error_is(parcel->error, ERROR_AWAY))
            line_fail(line, parcel->error);
    }
    return self->n_running < before;
}

static void http_send(void *data, Parcel *const *parcels, size_t n)
{
    Http *self = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    Line line = {parcels, parcels + n};
    Secrets secrets;
    if (!client_read_secrets(self->endpoint->options, arena, &secrets, &error))
        line_fail(&line, error);

    for (int64_t deadline = clock_steady() + SEND_TIME, left; (left = deadline - clock_steady()) > 0;) {
        start_posts(self, &line, &secrets);
        if (self->n_running == 0)
            return;
        int running;
        curl_multi_perform(self->multi, &running);
        if (!end_posts(self, &line))
            curl_multi_poll(self->multi, NULL, 0, (int)(left / MILLISECOND) + 1, NULL);
    }
}

const Connector http_connector = {
    .schemes = CHOICES("http", "https"),
    .destination_options = &http_destination_shape,
    .open = http_open,
    .close = http_close,
    .check = http_check,
    .send = http_send,
};
