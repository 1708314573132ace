/* The options of HTTP endpoints. */
#pragma once

#include "connector/oauth.h"

typedef struct {
    const char *token_file, *cert_file, *key_file;
    const Node *oauth, *headers;
    int64_t connections; /* A destination's. */
    int64_t max_pages;   /* A source's. */
    Access access;

    const OAuth *oauth_client; /* What `oauth` says; or NULL. */
    Strs header_lines;
    bool typed; /* They have a Content-Type. */
} HttpOptions;

extern const Shape http_source_shape, http_destination_shape;
