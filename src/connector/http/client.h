/* What a GET and a POST share: the endpoint's options, the sign-in, and the words for a status. */
#pragma once

#include "connector/easy.h"

typedef struct {
    const char *token_file;
    const Node *headers;
    int64_t connections; /* A destination's. */
    Access access;

    Strs header_lines;
    bool typed; /* They have a Content-Type. */
} HttpOptions;

extern const Shape http_source_shape, http_destination_shape;

typedef struct {
    const char *password, *token; /* Either may be NULL. */
} Secrets;

bool client_read_secrets(const HttpOptions *options, Arena *arena, Secrets *secrets, GError **error);

/* Readies a handle for one request, with the endpoint's headers after `headers`, which may be NULL. Returns
 * them all, to be freed once the request has ended. */
struct curl_slist *client_begin(Easy *easy, const HttpOptions *options, const Secrets *secrets,
                                struct curl_slist *headers);

/* Tells of a status that is not 2xx, with the start of the server's text, and returns false. */
bool client_fail(long status, Str answer, ErrorCode code, GError **error);

enum { CLIENT_MAX_WORDS = 400 };
