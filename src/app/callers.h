/* What the commands for users and for tokens share. */
#pragma once

#include "app/commands.h"
#include "auth/caller.h"

typedef struct {
    UserRole role;
    const char *partner;
    Strs flow;
} RightsFlags;

/* --role, --partner and --flow. */
extern const Shape rights_flags_shape;

/* For a user or a token that has been made for a partner. The default side may be meant, or the name
 * mistyped. */
void callers_warn_of_unlisted(const Call *call, const RightsFlags *rights);

/* Prints all users, or all tokens. */
ExitStatus callers_list(const Call *call, json_t *(*list)(Tx *tx, const Config *config, const Page *page),
                        GError **error);
