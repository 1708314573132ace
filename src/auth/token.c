#include "auth/token.h"

#include "auth/partner.h"
#include "base/clock.h"
#include "engine/trace/audit.h"

typedef struct {
    const Config *config;
    const Caller *holder;
    const char *who, *token;
} Grant;

static void grant(Tx *tx, void *arg)
{
    const Grant *self = arg;
    Arena *arena = tx_arena(tx);
    Caller *holder = arena_make(arena, Caller, 1);
    *holder = *self->holder;
    caller_check(tx, self->config, holder);
    if (holder->partner)
        partner_check_case(tx, self->config, holder->partner);
    if (holder->role == AS_DRIVER)
        caller_check_case(tx, holder->name);
    if (db_number(tx, "SELECT COUNT(*) FROM tokens WHERE name = :name", holder->name))
        tx_fail(tx, ERROR_REQUEST, "there is a token named %s already; revoke it, or choose another name",
                holder->name);
    db_exec(tx, "INSERT INTO tokens VALUES (:name, :digest, :role, :flows, :now, :partner)", holder->name,
            holder->partner, PARAM(digest, secret_digest(str_of(self->token), arena)),
            PARAM(role, user_role_names[holder->role]), PARAM(flows, caller_flows_text(holder, arena)),
            PARAM(now, clock_now()));
    audit_add(tx, self->who, "", "made the token %s, %s", holder->name, caller_rights_text(holder, arena));
}

const char *token_create(Hub *hub, const Caller *holder, const char *who, Arena *arena, GError **error)
{
    Grant self = {hub->config, holder, who, secret_new("cdk_", arena)};
    return hub_write(hub, grant, &self, error) ? self.token : NULL;
}

static void withdraw(Tx *tx, void *arg)
{
    const Grant *self = arg;
    const char *name = self->holder->name;
    if (!db_number(tx, "DELETE FROM tokens WHERE name = :name RETURNING created", name))
        tx_fail(tx, ERROR_NOT_FOUND, "there is no token named %s; see `crossdock token list`", name);
    audit_add(tx, self->who, "", TOKEN_REVOKED "%s", name);
}

bool token_revoke(Hub *hub, const char *name, const char *who, GError **error)
{
    return hub_write(hub, withdraw, &(Grant){hub->config, &(Caller){name}, who}, error);
}

json_t *token_list(Tx *tx, const Config *config, const Page *page)
{
    Rows rows = db_query(
        tx, "SELECT " CALLER_COLUMNS ", created, 0 FROM tokens WHERE name > :after ORDER BY name LIMIT :n",
        page->after, PARAM(n, page_rows(page)));
    return callers_page(rows, config, page, tx_arena(tx));
}

bool token_identify(Tx *tx, Str token, Caller *caller)
{
    Rows rows = db_query(tx, "SELECT " CALLER_COLUMNS " FROM tokens WHERE digest = :digest",
                         PARAM(digest, secret_digest(token, tx_arena(tx))));
    return caller_read(&rows, tx_arena(tx), caller);
}
