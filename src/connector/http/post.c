#include "connector/http/post.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_ANSWER = 1 << 20 };

static size_t give_body(char *buffer, size_t size, size_t count, void *user)
{
    HttpPost *post = user;
    return easy_give(post->parcel, &post->offset, buffer, size * count, &post->error);
}

/* libcurl starts again when a kept connection turns out to be closed. */
static int rewind_body(void *user, curl_off_t offset, int origin G_GNUC_UNUSED)
{
    ((HttpPost *)user)->offset = offset;
    return CURL_SEEKFUNC_OK;
}

static size_t take_answer(const char *bytes, size_t size, size_t count, void *user)
{
    HttpPost *post = user;
    size_t n = size * count;
    if (post->answer_size < sizeof post->answer)
        memcpy(post->answer + post->answer_size, bytes, MIN(n, sizeof post->answer - post->answer_size));
    post->answer_size += n;
    return post->answer_size <= MAX_ANSWER ? n : 0;
}

void post_init(HttpPost *post, const HttpClient *client)
{
    *post = (HttpPost){.client = client};
    /* A request that is given up is sent again, so a stop waits for its answer. */
    easy_init(&post->easy, &client->options->access, NULL);
    CURL *easy = post->easy.curl;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, post);
    curl_easy_setopt(easy, CURLOPT_POST, 1L);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(easy, CURLOPT_READDATA, post);
    curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, rewind_body);
    curl_easy_setopt(easy, CURLOPT_SEEKDATA, post);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, post);
}

static void drop_parcel(HttpPost *post)
{
    curl_slist_free_all(g_steal_pointer(&post->headers));
    g_clear_error(&post->error);
    post->parcel = NULL;
    post->is_repeat = false;
}

void post_clear(HttpPost *post)
{
    easy_clear(&post->easy);
    drop_parcel(post);
}

/* A name that is not plain ASCII goes twice, as RFC 6266 has it. */
static const char *disposition(const Parcel *parcel)
{
    GString *line =
        g_string_append(arena_string(parcel->arena), "Content-Disposition: attachment; filename=\"");
    bool plain = true;
    for (const char *p = parcel->name; *p; p = g_utf8_next_char(p)) {
        plain &= g_ascii_isprint(*p);
        if (*p == '"' || *p == '\\')
            g_string_append_c(line, '\\');
        g_string_append_c(line, g_ascii_isprint(*p) ? *p : '_');
    }
    g_string_append_c(line, '"');
    if (!plain)
        g_string_append_uri_escaped(g_string_append(line, "; filename*=UTF-8''"), parcel->name, NULL, FALSE);
    return line->str;
}

void post_begin(HttpPost *post, Parcel *parcel)
{
    post->parcel = parcel;
    parcel->transfer = post;
    post->grant_number = post->client->grant.number;
    post->offset = 0;
    post->answer_size = 0;

    post->headers = curl_slist_append(NULL, arena_printf(parcel->arena, "Idempotency-Key: %s", parcel->id));
    curl_slist_append(post->headers, disposition(parcel));
    const char *type = parcel->media_type ? parcel->media_type : "application/octet-stream";
    if (!post->client->options->typed)
        curl_slist_append(post->headers, arena_printf(parcel->arena, "Content-Type: %s", type));
    client_begin(post->client, &post->easy, post->client->url, post->headers);
    curl_easy_setopt(post->easy.curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)parcel->size);

    /* A body that is at hand goes out in one packet with the headers. */
    Str bytes;
    bool whole = parcel_read(parcel, 0, &bytes, &post->error) && (int64_t)bytes.n == parcel->size;
    curl_easy_setopt(post->easy.curl, CURLOPT_POSTFIELDS, whole ? bytes.p : NULL);
}

void post_repeat(HttpPost *post)
{
    Parcel *parcel = post->parcel;
    drop_parcel(post);
    post_begin(post, parcel);
    post->is_repeat = true;
}

void post_abandon(HttpPost *post, GError *error)
{
    parcel_fail(post->parcel, error);
    drop_parcel(post);
}

static bool judge_status(const HttpPost *post, long status, GError **error)
{
    if (status / 100 == 2)
        return true;
    ErrorCode code = ERROR_PASSING;
    if (status == 401 || status == 403 || status == 407)
        code = ERROR_AWAY;
    else if (status / 100 == 4 && status != 404 && status != 408 && status != 429)
        code = ERROR_REFUSED;
    /* The server may still be at work on an earlier attempt with this Idempotency-Key. */
    if (status == 409 && post->parcel->is_retry)
        post->parcel->patience = G_TIME_SPAN_HOUR;
    return client_fail(post->client, &post->easy,
                       (Str){post->answer, MIN(post->answer_size, sizeof post->answer)}, code, error);
}

static bool judge(HttpPost *post, CURLcode result, GError **error)
{
    if (post->error)
        return fail_with(error, g_steal_pointer(&post->error));
    long status = 0, sent = 0;
    curl_easy_getinfo(post->easy.curl, CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_OK || post->answer_size > MAX_ANSWER || status >= 300)
        return judge_status(post, status, error);
    /* What fails before a byte of the request has left cannot be the fault of this delivery. */
    curl_easy_getinfo(post->easy.curl, CURLINFO_REQUEST_SIZE, &sent);
    return client_fail_transfer(&post->easy, result, sent > 0 ? ERROR_PASSING : ERROR_AWAY, error);
}

void post_end(HttpPost *post, CURLcode result)
{
    GError *error = NULL;
    if (judge(post, result, &error))
        post->parcel->state = PARCEL_DELIVERED;
    else
        parcel_fail(post->parcel, error);
    drop_parcel(post);
}
