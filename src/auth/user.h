/* People who sign in, and their sessions. A change to a user holds at once, on every node. */
#pragma once

#include "auth/caller.h"

/* What is NULL stays as it is. A new user needs a password, and a role or a partner. */
typedef struct {
    const char *name;
    const UserRole *role;
    const Strs *flows;
    const char *password; /* A new one ends the user's sessions, as disabling does. */
    const bool *disabled;
    const char *partner; /* It implies that role. Empty for the user's own name. */
} UserChange;

bool user_add(Hub *hub, const UserChange *user, const char *who, GError **error);
bool user_change(Hub *hub, const UserChange *change, const char *who, GError **error);

json_t *user_list(Tx *tx, const Config *config, const Page *page);

/* Those in one role, which is not `partner`, who may use a flow. */
json_t *user_list_for(Tx *tx, UserRole role, const char *flow, const Page *page);

typedef struct {
    Caller caller;
    const char *hash; /* NULL for a user who is unknown or disabled. */
} Account;

Account account_read(Tx *tx, const char *name);

/* It takes tens of milliseconds and 64 MB, whether or not there is such an account. */
bool account_has_password(const Account *account, const char *password);

/* Returns the session's secret. It fails if the password has changed since the account was read. */
const char *user_sign_in(Hub *hub, const Account *account, int64_t life, Arena *arena, GError **error);
bool user_sign_out(Hub *hub, Str secret, GError **error);

/* Whose a session or a token is. Returns false for one that is unknown or over. */
bool secret_identify(Tx *tx, Str secret, Caller *caller);
