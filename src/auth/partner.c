#include "auth/partner.h"

#include "base/fold.h"

void partner_follow_config(Caller *caller, const Config *config, Arena *arena)
{
    if (!caller->follows_config)
        return;
    caller->flows = (Strs){0};
    const Partner *partner = config_partner(config, caller->partner);
    const Node *sides = partner ? partner->flows : NULL;
    for (size_t i = 0; sides && i < sides->children.n; i++)
        list_add(arena, &caller->flows, str_of(sides->children.items[i]->key));
}

void partner_check_flows(Tx *tx, const Config *config, const Caller *caller)
{
    g_autoptr(GError) error = NULL;
    if (caller->flows.n > 0 || config_check_partner(config, caller->partner, &error))
        return;
    if (config->fault)
        tx_fail(tx, ERROR_REQUEST, "%s", error->message);
    else
        tx_fail(tx, ERROR_REQUEST,
                "a partner that is not listed must be limited to its flows (--flow), and %s", error->message);
}

static void check_spelling(Tx *tx, const char *partner, const char *other)
{
    if (!g_str_equal(partner, other) && names_equal(partner, other))
        tx_fail(tx, ERROR_REQUEST,
                "there is a partner %s already, and names must differ in more than case; if it is that one, "
                "say so (--partner %s)",
                other, other);
}

void partner_check_case(Tx *tx, const Config *config, const char *partner)
{
    if (config_partner(config, partner))
        return;
    for (size_t i = 0; i < config->partners.n; i++)
        check_spelling(tx, partner, config->partners.items[i].name);

    Strs holders =
        rows_texts(db_query(tx, "SELECT COALESCE(partner, name) FROM users WHERE role = 'partner' UNION "
                                "SELECT COALESCE(partner, name) FROM tokens WHERE role = 'partner'"),
                   tx_arena(tx));
    for (size_t i = 0; i < holders.n; i++)
        if (str_is(holders.items[i], partner))
            return;
    for (size_t i = 0; i < holders.n; i++)
        check_spelling(tx, partner, holders.items[i].p);
}
