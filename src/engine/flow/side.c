#include "engine/flow/side.h"

#include "config/config.h"

static int by_partner(const void *partner, const void *side)
{
    return g_ascii_strcasecmp(partner, (*(const Side *const *)side)->partner);
}

const Side *flow_side(const Flow *flow, const char *partner)
{
    if (!partner || !*partner)
        return &flow->own;
    if (flow->sides.n == 0)
        return &flow->unlisted;
    Side *const *found = bsearch(partner, flow->sides.items, flow->sides.n, sizeof(Side *), by_partner);
    return found && g_str_equal((*found)->partner, partner) ? *found : &flow->unlisted;
}

const Side *flow_side_at(const Flow *flow, unsigned index)
{
    if (index == 0)
        return &flow->own;
    return index <= flow->sides.n ? flow->sides.items[index - 1] : NULL;
}

const Flow *side_flow(const Side *side)
{
    return side->flow;
}

const char *side_partner(const Side *side)
{
    return side->partner;
}

const void *side_settings(const Side *side)
{
    return side->settings;
}

bool side_has_destination(const Side *side)
{
    return side->endpoints[ROLE_TO].n > 0 || side->feeds.n > 0;
}

bool side_has_takes(const Side *side)
{
    return side->takes != NULL;
}

bool side_may_change_all(const Side *side)
{
    return side->may_change_all;
}

bool side_states_sends(const Side *side)
{
    return side->states_sends;
}
