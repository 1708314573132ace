#include "connector/http/http.h"

#include "base/clock.h"
#include "connector/http/post.h"

#include <poll.h>

/* After so long the engine gets its turn, so that a slow answer delays no other key. */
enum { SEND_TIME = 100 * MILLISECOND };

enum { VERDICT_MILLISECONDS = 500 };

typedef struct {
    HttpClient client;
    CURLM *multi; /* It holds the connections. It and `posts` are NULL until there is something to send. */
    HttpPost *posts;
    size_t n_posts, n_running;
} HttpDestination;

static void *http_open(const ConnectorSetup *setup)
{
    HttpDestination *self = g_new0(HttpDestination, 1);
    client_init(&self->client, setup);
    return self;
}

static void make_handles(HttpDestination *self)
{
    self->n_posts = (size_t)self->client.options->connections;
    self->posts = g_new(HttpPost, self->n_posts);
    for (size_t i = 0; i < self->n_posts; i++)
        post_init(&self->posts[i], &self->client);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    self->multi = curl_multi_init();
    curl_multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, (long)self->n_posts);
}

static void http_disconnect(void *data)
{
    HttpDestination *self = data;
    if (!self->multi)
        return;
    for (size_t i = 0; i < self->n_posts; i++) {
        curl_multi_remove_handle(self->multi, self->posts[i].easy.curl);
        post_clear(&self->posts[i]);
    }
    curl_multi_cleanup(g_steal_pointer(&self->multi));
    curl_global_cleanup();
    g_clear_pointer(&self->posts, g_free);
}

static void http_close(void *data)
{
    HttpDestination *self = data;
    http_disconnect(self);
    client_clear(&self->client);
    g_free(self);
}

/* In TLS 1.3 the server judges the client's certificate only after the client has finished its handshake. */
static CURLcode await_verdict(CURL *curl)
{
    curl_socket_t socket;
    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &socket);
    poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, VERDICT_MILLISECONDS);
    char byte;
    size_t n;
    CURLcode result = curl_easy_recv(curl, &byte, 1, &n);
    return result == CURLE_AGAIN ? CURLE_OK : result;
}

/* Any request could be taken for a delivery, so this goes no further than the TLS handshake. */
static bool http_check(void *data, GError **error)
{
    HttpClient *client = &((HttpDestination *)data)->client;
    if (!client_prepare(client, error))
        return false;
    Easy easy;
    easy_init(&easy, &client->options->access, client->setup);
    easy_begin(&easy, NULL);
    curl_easy_setopt(easy.curl, CURLOPT_URL, client->url);
    curl_easy_setopt(easy.curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy.curl, CURLOPT_CONNECT_ONLY, 1L);
    CURLcode result = curl_easy_perform(easy.curl);
    if (result == CURLE_OK && g_str_has_prefix(client->url, "https"))
        result = await_verdict(easy.curl);
    bool connected = result == CURLE_OK || client_fail_transfer(&easy, result, ERROR_AWAY, error);
    easy_clear(&easy);
    return connected;
}

static int64_t http_asked_to_wait(void *data)
{
    return client_wait_left(&((const HttpDestination *)data)->client);
}

/* The parcels that have yet to start. */
typedef struct {
    Parcel *const *next, *const *end;
} Unstarted;

static Parcel *next_unstarted(Unstarted *unstarted)
{
    while (unstarted->next < unstarted->end && (*unstarted->next)->transfer)
        unstarted->next++;
    return unstarted->next < unstarted->end ? *unstarted->next++ : NULL;
}

static void fail_unstarted(Unstarted *unstarted, const GError *error)
{
    for (Parcel *parcel; (parcel = next_unstarted(unstarted));)
        parcel_fail(parcel, g_error_copy(error));
}

static void start_posts(HttpDestination *self, Unstarted *unstarted)
{
    if (client_wait_left(&self->client) > 0)
        return;
    for (HttpPost *post = self->posts; post < self->posts + self->n_posts; post++) {
        Parcel *parcel = post->parcel ? NULL : next_unstarted(unstarted);
        if (!parcel)
            continue;
        post_begin(post, parcel);
        curl_multi_add_handle(self->multi, post->easy.curl);
        self->n_running++;
    }
}

/* A token may be revoked before its time, so a request that gets 401 is made once more with a new one.
 * Returns whether the post has ended. */
static bool end_or_repeat(HttpDestination *self, HttpPost *post, CURLcode result)
{
    GError *error = NULL;
    if (!client_note_answer(&self->client, &post->easy, post->grant_number) || post->is_repeat) {
        post_end(post, result);
        return true;
    }
    if (!client_prepare(&self->client, &error)) {
        post_abandon(post, error);
        return true;
    }
    post_repeat(post);
    curl_multi_add_handle(self->multi, post->easy.curl);
    return false;
}

/* Returns whether any had ended. */
static bool end_posts(HttpDestination *self, Unstarted *unstarted)
{
    size_t before = self->n_running;
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(self->multi, &left));) {
        HttpPost *post;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &post);
        const Parcel *parcel = post->parcel;
        CURLcode result = message->data.result;
        curl_multi_remove_handle(self->multi, post->easy.curl);
        if (end_or_repeat(self, post, result))
            self->n_running--;
        if (error_is(parcel->error, ERROR_AWAY))
            fail_unstarted(unstarted, parcel->error);
    }
    return self->n_running < before;
}

static void http_send(void *data, Parcel *const *parcels, size_t n)
{
    HttpDestination *self = data;
    g_autoptr(GError) error = NULL;
    Unstarted unstarted = {.next = parcels, .end = parcels + n};
    if (!self->multi)
        make_handles(self);
    /* With nothing on its way, the engine has waited as long as it means to. */
    if (self->n_running == 0)
        self->client.resume_at = 0;
    if (n > self->n_running && !client_prepare(&self->client, &error))
        fail_unstarted(&unstarted, error);

    for (int64_t deadline = clock_steady() + SEND_TIME, left; (left = deadline - clock_steady()) > 0;) {
        start_posts(self, &unstarted);
        if (self->n_running == 0)
            return;
        int running;
        curl_multi_perform(self->multi, &running);
        if (!end_posts(self, &unstarted))
            curl_multi_poll(self->multi, NULL, 0, (int)(left / MILLISECOND) + 1, NULL);
    }
}

const Destination http_destination = {
    .connector = {.schemes = CHOICES("http", "https"),
                  .options = &http_destination_shape,
                  .open = http_open,
                  .close = http_close,
                  .check = http_check,
                  .asked_to_wait = http_asked_to_wait},
    .send = http_send,
    .disconnect = http_disconnect,
};
