/* Bearer tokens, for programs that use the API. */
#pragma once

#include "auth/caller.h"

/* In the audit trail, before the token's name. A restore goes by these lines. */
#define TOKEN_REVOKED "revoked the token "

/* Returns the token, which cannot be had again. */
const char *token_create(Hub *hub, const Caller *holder, const char *who, Arena *arena, GError **error);

bool token_revoke(Hub *hub, const char *name, const char *who, GError **error);

json_t *token_list(Tx *tx, const Config *config, const Page *page);

/* Returns false for a token that is unknown. */
bool token_identify(Tx *tx, Str token, Caller *caller);
