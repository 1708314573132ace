#include "auth/caller.h"

#include "auth/partner.h"
#include "base/fold.h"
#include "engine/trace/stats.h"
#include "format/json/values.h"

#include <inttypes.h>
#include <sodium.h>

enum { SECRET_BYTES = 24, MAX_NAME = 100 };

const char *const user_role_names[] = {"viewer", "operator", "admin", "partner", "driver", NULL};

static bool has_every_flow(const Caller *caller)
{
    return caller->flows.n == 0 && caller->role != AS_PARTNER;
}

bool caller_may_use(const Caller *caller, const char *flow)
{
    for (size_t i = 0; i < caller->flows.n; i++)
        if (str_is(caller->flows.items[i], flow))
            return true;
    return has_every_flow(caller);
}

Strs caller_flows(Tx *tx, const Caller *caller, const char *only)
{
    Strs all = stats_flows(tx), flows = {0};
    for (size_t i = 0; i < all.n; i++)
        if (caller_may_use(caller, all.items[i].p) && (!only || str_is(all.items[i], only)))
            list_add(tx_arena(tx), &flows, all.items[i]);
    if (only && flows.n == 0)
        tx_fail(tx, ERROR_NOT_FOUND, "there is no flow %s that you may use", only);
    return flows;
}

Strs caller_flows_and_hub(Tx *tx, const Caller *caller, const char *only)
{
    Strs flows = caller_flows(tx, caller, only);
    if (!only && has_every_flow(caller))
        list_add(tx_arena(tx), &flows, STR(""));
    return flows;
}

TraceItem caller_reach(Tx *tx, const Caller *caller, TraceKind kind, int64_t id)
{
    TraceItem item = trace_item(tx, kind, id);
    bool is_others = caller->partner && g_strcmp0(item.partner, caller->partner) != 0;
    if (item.flow && caller_may_use(caller, item.flow) && !is_others)
        return item;
    tx_fail(tx, ERROR_NOT_FOUND, "there is nothing with the number %" PRId64 " that you may see", id);
    return (TraceItem){.flow = ""};
}

Strs caller_names_in_role(Tx *tx, UserRole role, const char *flow)
{
    Rows rows = db_query(tx,
                         "SELECT " CALLER_COLUMNS " FROM users WHERE role = :role AND disabled = 0 "
                         "UNION ALL SELECT " CALLER_COLUMNS " FROM tokens WHERE role = :role",
                         PARAM(role, user_role_names[role]));
    Strs names = {0};
    for (Caller caller; caller_read(&rows, tx_arena(tx), &caller);)
        if (caller_may_use(&caller, flow))
            list_add(tx_arena(tx), &names, str_of(caller.name));
    return names;
}

static void check_name(Tx *tx, const char *name)
{
    const char *shown = arena_visible(tx_arena(tx), str_trim(str_of(name)));
    if (!*shown || strlen(shown) > MAX_NAME || !g_str_equal(shown, name))
        tx_fail(tx, ERROR_REQUEST,
                "a name must have from 1 to %d characters, all printable, and no space at either end",
                MAX_NAME);
}

static void settle_partner(Caller *caller)
{
    if (caller->role == AS_PARTNER && !caller->partner)
        caller->partner = caller->name;
    caller->follows_config = caller->partner && caller->flows.n == 0;
}

void caller_check(Tx *tx, const Config *config, Caller *caller)
{
    check_name(tx, caller->name);
    if (caller->partner && caller->role != AS_PARTNER)
        tx_fail(tx, ERROR_REQUEST, "a partner's user or token has the role partner, not %s",
                user_role_names[caller->role]);
    settle_partner(caller);
    if (caller->partner) {
        check_name(tx, caller->partner);
        partner_check_flows(tx, config, caller);
    }
    for (size_t i = 0; i < caller->flows.n; i++) {
        g_autoptr(GError) error = NULL;
        if (!config_check_flow_name(config, arena_copy(tx_arena(tx), caller->flows.items[i]).p, &error))
            tx_fail(tx, ERROR_REQUEST, "%s", error->message);
    }
}

void caller_check_case(Tx *tx, const char *name)
{
    Rows rows = db_query(
        tx,
        "SELECT 'user', name FROM users UNION ALL SELECT 'token', name FROM tokens WHERE role = 'driver'");
    for (const char *kind, *other; rows_next(&rows, &kind, &other);)
        if (!g_str_equal(name, other) && names_equal(name, other))
            tx_fail(tx, ERROR_REQUEST,
                    "there is a %s named %s already, and names must differ in more than case", kind, other);
}

const char *caller_flows_text(const Caller *caller, Arena *arena)
{
    const char *text = arena_join(arena, &caller->flows, ",");
    return *text ? text : NULL;
}

const char *caller_rights_text(const Caller *caller, Arena *arena)
{
    const char *flows = caller_flows_text(caller, arena);
    const char *role = user_role_names[caller->role];
    if (caller->partner && !g_str_equal(caller->partner, caller->name))
        role = arena_printf(arena, "partner %s", caller->partner);
    return arena_printf(arena, "%s for %s", role,
                        flows             ? flows
                        : caller->partner ? "its flows"
                                          : "every flow");
}

static Strs split_flows(Str text, Arena *arena)
{
    Strs flows = {0};
    while (text.n > 0)
        list_add(arena, &flows, str_cut(&text, ','));
    return flows;
}

/* For a caller that has its name and its `partner`. Returns false for a role that is unknown. */
static bool take_rights(Caller *caller, const char *role, Str flows, Arena *arena)
{
    int index = choice_index(user_role_names, role);
    caller->role = (UserRole)index;
    caller->flows = split_flows(flows, arena);
    settle_partner(caller);
    return index >= 0;
}

bool caller_read(Rows *rows, Arena *arena, Caller *caller)
{
    const char *role;
    Str flows;
    *caller = (Caller){0};
    return rows_next(rows, &caller->name, &role, &flows, &caller->partner) &&
           take_rights(caller, role, flows, arena);
}

json_t *callers_page(Rows rows, const Config *config, const Page *page, Arena *arena)
{
    json_t *list = json_array();
    Caller one = {0};
    const char *role;
    Str flows;
    bool disabled;
    for (int64_t created; rows_next(&rows, &one.name, &role, &flows, &one.partner, &created, &disabled);) {
        take_rights(&one, role, flows, arena);
        partner_follow_config(&one, config, arena);
        json_array_append_new(list, json_pack("{ss ss ss? so sb so sb}", "name", one.name, "role", role,
                                              "partner", one.partner, "flows", json_texts(one.flows),
                                              "follows_configuration", one.follows_config, "created",
                                              json_time(created, arena), "disabled", disabled));
    }
    return page_json(page, list, "name", NULL);
}

const char *secret_new(const char *prefix, Arena *arena)
{
    unsigned char random[SECRET_BYTES];
    char hex[SECRET_BYTES * 2 + 1];
    randombytes_buf(random, sizeof random);
    return arena_printf(arena, "%s%s", prefix, sodium_bin2hex(hex, sizeof hex, random, sizeof random));
}

bool looks_like_secret(const char *text)
{
    return strlen(text) == strlen("cdk_") + 2 * (size_t)SECRET_BYTES && g_str_has_prefix(text, "cd") &&
           text[3] == '_';
}

/* A secret is random, so a quick hash hides it as well as a slow one. */
Value secret_digest(Str secret, Arena *arena)
{
    unsigned char *digest = arena_alloc(arena, crypto_generichash_BYTES);
    crypto_generichash(digest, crypto_generichash_BYTES, (const unsigned char *)secret.p, secret.n, NULL, 0);
    return db_blob((Str){(const char *)digest, crypto_generichash_BYTES});
}
