/* Who is asking: a user or a token, with a role and perhaps only some flows. */
#pragma once

#include "engine/hub.h"
#include "engine/trace/item.h"
#include "store/page.h"

typedef enum { AS_VIEWER, AS_OPERATOR, AS_ADMIN, AS_PARTNER, AS_DRIVER } UserRole;

/* For a FIELD_CHOICE. */
extern const char *const user_role_names[];

typedef struct {
    const char *name;
    UserRole role;
    Strs flows;   /* Empty for all; but a partner then has none. */
    bool is_user; /* A person who has signed in, as against a token. */

    const char *partner; /* Whose it is: by default its own name. NULL in any other role. */
    bool follows_config; /* It is a partner's that names no flows: see partner_follow_config. */
} Caller;

bool caller_may_use(const Caller *caller, const char *flow);

/* The store's flows that it may use. With `only`, no other than that one. */
Strs caller_flows(Tx *tx, const Caller *caller, const char *only);

/* As caller_flows, with the empty name of the whole hub too, if it may use every flow and names none. */
Strs caller_flows_and_hub(Tx *tx, const Caller *caller, const char *only);

/* Fails the transaction unless there is such an item, and the caller may see it. Its `flow` is then empty. */
TraceItem caller_reach(Tx *tx, const Caller *caller, TraceKind kind, int64_t id);

/* The users and tokens in one role that may use a flow now. */
Strs caller_names_in_role(Tx *tx, UserRole role, const char *flow);

/* What users and tokens share in the store. */

/* Fails the transaction unless these rights can be granted. A partner's with no `partner` becomes its own. */
void caller_check(Tx *tx, const Config *config, Caller *caller);

/* Fails the transaction if a user, or a driver's token, has the name in another case. Loads name their driver
 * without case, so the two would share them. */
void caller_check_case(Tx *tx, const char *name);

/* Names with commas between, or NULL for all. */
const char *caller_flows_text(const Caller *caller, Arena *arena);

/* For the audit trail: "partner nordluft for manifests". */
const char *caller_rights_text(const Caller *caller, Arena *arena);

#define CALLER_COLUMNS "name, role, flows, partner"

/* Reads the next of rows with CALLER_COLUMNS. */
bool caller_read(Rows *rows, Arena *arena, Caller *caller);

/* A page of rows with CALLER_COLUMNS, the time of creation and whether it is disabled. Only a partner's needs
 * `config`. */
json_t *callers_page(Rows rows, const Config *config, const Page *page, Arena *arena);

/* Random text after a prefix that says what it is for. The store has only its digest. */
const char *secret_new(const char *prefix, Arena *arena);
bool looks_like_secret(const char *text);
Value secret_digest(Str secret, Arena *arena);
