/* OAuth 2's grant for client credentials: RFC 6749, section 4.4. */
#pragma once

#include "connector/access.h"

typedef struct {
    const char *token_url, *client_id, *secret_file, *scope;
} OAuth;

/* Reads what stands under an endpoint's `oauth`. */
const OAuth *oauth_read(const Node *map, Arena *arena, GError **error);

/* The token that a connector has. It starts zeroed. */
typedef struct {
    char *token;      /* NULL while it has none that is thought to be good. */
    int64_t renew_at; /* On the steady clock. */
    int64_t number;   /* How many have been given. */
} OAuthGrant;

/* Asks for a new token, unless the last is still good. Fails with ERROR_AWAY. */
bool oauth_grant_refresh(OAuthGrant *grant, const OAuth *client, const Access *access,
                         const ConnectorSetup *setup, GError **error);

/* Forgets the token: a server has refused it, or the connector is closing. */
void oauth_grant_drop(OAuthGrant *grant);
