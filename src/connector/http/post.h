/* One POST: what is sent, and what its answer means. */
#pragma once

#include "connector/http/client.h"

/* A handle, and the parcel that it is carrying, if any. */
typedef struct {
    const HttpClient *client;
    Easy easy;

    Parcel *parcel;
    int64_t grant_number; /* The client's, when the request began. */
    bool is_repeat;       /* The server has just refused this parcel's token. */
    struct curl_slist *headers;
    int64_t offset;
    GError *error; /* Why a callback gave up. */
    char answer[CLIENT_MAX_ANSWER];
    size_t answer_size; /* In all; `answer` has the start. */
} HttpPost;

void post_init(HttpPost *post, const HttpClient *client);
void post_clear(HttpPost *post);

void post_begin(HttpPost *post, Parcel *parcel);

/* Begins its request once more, with the client's latest token. */
void post_repeat(HttpPost *post);

/* Fails the parcel, taking `error`, and leaves the post free. */
void post_abandon(HttpPost *post, GError *error);

/* Gives the parcel its outcome, and leaves the post free. */
void post_end(HttpPost *post, CURLcode result);
