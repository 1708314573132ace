#include "ops/token.h"

#include "ops/json.h"

#include <sodium.h>

enum { TOKEN_BYTES = 24, MAX_NAME = 100 };

const char *const user_role_names[] = {"viewer", "operator", "admin", "partner", "driver", NULL};

typedef struct {
    const Caller *caller;
    const char *token;
} Grant;

/* A token is random, so a quick hash hides it as well as a slow one. */
static Value digest_of(Str token, Arena *arena)
{
    unsigned char *digest = arena_alloc(arena, crypto_generichash_BYTES);
    crypto_generichash(digest, crypto_generichash_BYTES, (const unsigned char *)token.p, token.n, NULL, 0);
    return db_blob((Str){(const char *)digest, crypto_generichash_BYTES});
}

static void grant(Tx *tx, void *arg)
{
    const Grant *self = arg;
    const Caller *caller = self->caller;
    if (db_number(tx, "SELECT COUNT(*) FROM tokens WHERE name = :name", caller->name))
        tx_fail(tx, ERROR_SETUP, "there is a token named %s already; revoke it, or choose another name",
                caller->name);
    GString *flows = arena_string(tx_arena(tx));
    for (size_t i = 0; i < caller->flows.n; i++)
        string_append(g_string_append(flows, i > 0 ? "," : ""), caller->flows.items[i]);
    db_exec(tx, "INSERT INTO tokens VALUES (:name, :digest, :role, :flows, :now)", caller->name,
            digest_of(str_of(self->token), tx_arena(tx)), user_role_names[caller->role],
            flows->len > 0 ? flows->str : NULL, clock_now());
}

static bool check_grant(const Hub *hub, const Caller *caller, GError **error)
{
    if (!*caller->name || strlen(caller->name) > MAX_NAME)
        return fail(error, ERROR_SETUP, "a token's name must have from 1 to %d characters", MAX_NAME);
    if (caller->role == AS_PARTNER && caller->flows.n == 0)
        return fail(error, ERROR_SETUP, "a partner must be limited to its flows; name them with --flow");
    for (size_t i = 0; i < caller->flows.n; i++)
        if (!config_need_flow(hub->config, caller->flows.items[i].p, error))
            return false;
    return true;
}

const char *token_create(Hub *hub, const Caller *caller, Arena *arena, GError **error)
{
    unsigned char random[TOKEN_BYTES];
    char hex[TOKEN_BYTES * 2 + 1];
    randombytes_buf(random, sizeof random);
    Grant self = {caller,
                  arena_printf(arena, "cdk_%s", sodium_bin2hex(hex, sizeof hex, random, sizeof random))};
    return check_grant(hub, caller, error) && hub_write(hub, grant, &self, error) ? self.token : NULL;
}

static void revoke_named(Tx *tx, void *arg)
{
    const char *name = arg;
    if (!db_number(tx, "DELETE FROM tokens WHERE name = :name RETURNING created", name))
        tx_fail(tx, ERROR_SETUP, "there is no token named %s; see `crossdock token list`", name);
}

bool token_revoke(Hub *hub, const char *name, GError **error)
{
    return hub_write(hub, revoke_named, (void *)name, error);
}

json_t *token_list(Tx *tx)
{
    json_t *list = json_array();
    Rows rows = db_query(tx, "SELECT name, role, flows, created FROM tokens ORDER BY name");
    const char *name, *role;
    Str rest;
    for (int64_t created; rows_next(&rows, &name, &role, &rest, &created);) {
        json_t *flows = json_array();
        while (rest.n > 0) {
            Str flow = str_cut(&rest, ',');
            json_array_append_new(flows, json_stringn(flow.p, flow.n));
        }
        json_array_append_new(list, json_pack("{ss ss so so}", "name", name, "role", role, "flows", flows,
                                              "created", json_time(created, tx_arena(tx))));
    }
    return list;
}

bool token_identify(Tx *tx, Str token, Caller *caller)
{
    Rows rows = db_query(tx, "SELECT name, role, flows FROM tokens WHERE digest = :digest",
                         digest_of(token, tx_arena(tx)));
    const char *role;
    Str flows;
    *caller = (Caller){0};
    if (!rows_next(&rows, &caller->name, &role, &flows))
        return false;
    while (flows.n > 0)
        list_add(tx_arena(tx), &caller->flows, str_cut(&flows, ','));
    while (user_role_names[caller->role] && !g_str_equal(user_role_names[caller->role], role))
        caller->role++;
    return user_role_names[caller->role] != NULL;
}

bool caller_may_use(const Caller *caller, const char *flow)
{
    for (size_t i = 0; i < caller->flows.n; i++)
        if (str_is(caller->flows.items[i], flow))
            return true;
    return caller->flows.n == 0;
}
