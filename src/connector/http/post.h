/* One POST: what is sent, and what its answer means. */
#pragma once

#include "connector/http/client.h"
#include "engine/config.h"

/* A handle, and the parcel that it is carrying, if any. */
typedef struct {
    const Endpoint *endpoint;
    Easy easy;

    Parcel *parcel;
    struct curl_slist *headers;
    int64_t offset;
    GError *error; /* Why a callback gave up. */
    char answer[CLIENT_MAX_WORDS];
    size_t answer_size; /* In all; `answer` has the start. */
} Post;

void post_init(Post *post, const Endpoint *endpoint);
void post_clear(Post *post);

void post_begin(Post *post, Parcel *parcel, const Secrets *secrets);

/* Gives the parcel its outcome, and leaves the post free. */
void post_end(Post *post, CURLcode result);
