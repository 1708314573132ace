/* Bearer tokens for the API. The store has only their digests. */
#pragma once

#include "engine/hub.h"

#include <jansson.h>

typedef enum { AS_VIEWER, AS_OPERATOR, AS_ADMIN, AS_PARTNER, AS_DRIVER } UserRole;

/* For a FIELD_CHOICE. */
extern const char *const user_role_names[];

typedef struct {
    const char *name;
    UserRole role;
    Strs flows; /* Empty for all. */
} Caller;

/* Returns the token, which cannot be had again. */
const char *token_create(Hub *hub, const Caller *caller, Arena *arena, GError **error);

bool token_revoke(Hub *hub, const char *name, GError **error);

json_t *token_list(Tx *tx);

/* Returns false for a token that is unknown. */
bool token_identify(Tx *tx, Str token, Caller *caller);

bool caller_may_use(const Caller *caller, const char *flow);
