/* OAuth 2's grant for client credentials: RFC 6749, section 4.4. */
#pragma once

#include "connector/access.h"

typedef struct {
    const char *token_url, *client_id, *secret_file, *scope;
} OAuth;

/* Reads what stands under an endpoint's `oauth`. */
const OAuth *oauth_read(const Node *map, Arena *arena, GError **error);

typedef struct {
    const char *text;
    int64_t lifetime; /* 0 if the server did not say. */
} OAuthToken;

/* Asks for a new token. Fails with ERROR_AWAY. */
bool oauth_get_token(const OAuth *client, const Access *access, Arena *arena, OAuthToken *token,
                     GError **error);
