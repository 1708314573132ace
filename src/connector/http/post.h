/* One POST: what is sent, and what its answer means. */
#pragma once

#include "connector/http/client.h"

/* A handle, and the parcel that it is carrying, if any. */
typedef struct {
    const Client *client;
    Easy easy;

    Parcel *parcel;
    int64_t grant_number; /* The client's, when the request began. */
    bool is_repeat;       /* The server has just refused this parcel's token. */
    struct curl_slist *headers;
    int64_t offset;
    GError *error; /* Why a callback gave up. */
    char answer[CLIENT_MAX_ANSWER];
    size_t answer_size; /* In all; `answer` has the start. */
} Post;

void post_init(Post *post, const Client *client);
void post_clear(Post *post);

void post_begin(Post *post, Parcel *parcel);

/* Begins its request once more, with the client's latest token. */
void post_repeat(Post *post);

/* Fails the parcel, taking `error`, and leaves the post free. */
void post_abandon(Post *post, GError *error);

/* Gives the parcel its outcome, and leaves the post free. */
void post_end(Post *post, CURLcode result);
