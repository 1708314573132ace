/* One POST: what is sent, and what its answer means. */
#pragma once

#include "connector/easy.h"
#include "engine/config.h"

typedef struct {
    const char *token_file;
    const Node *headers;
    int64_t connections;
    Access access;

    Strs header_lines;
} HttpOptions;

extern const Shape http_options_shape;

typedef struct {
    const char *password, *token; /* Either may be NULL. */
} Secrets;

bool post_read_secrets(const HttpOptions *options, Arena *arena, Secrets *secrets, GError **error);

/* A handle, and the parcel that it is carrying, if any. */
typedef struct {
    const Endpoint *endpoint;
    Easy easy;

    Parcel *parcel;
    struct curl_slist *headers;
    int64_t offset;
    GError *error; /* Why a callback gave up. */
    char answer[400];
    size_t answer_size; /* In all; `answer` has the start. */
} Post;

void post_init(Post *post, const Endpoint *endpoint);
void post_clear(Post *post);

void post_begin(Post *post, Parcel *parcel, const Secrets *secrets);

/* Gives the parcel its outcome, and leaves the post free. */
void post_end(Post *post, CURLcode result);
