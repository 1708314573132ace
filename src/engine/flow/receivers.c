#include "engine/flow/receivers.h"

#include "config/config.h"
#include "config/takes.h"

static const ProblemDef NO_RECEIVER = {CODE_NO_RECEIVER,
                                       "Widen a side's `takes`, or add a side, and then retry.",
                                       .partner_advice = "We have kept it, and you need not send it again."};

bool side_gets(const Side *side, const Output *output)
{
    if (!side_has_destination(side))
        return false;
    if (side->takes)
        return takes_fit(side->takes, output);
    return !side->partner || g_strcmp0(side->partner, output->owner) == 0;
}

/* Hundreds of sides may have a `to`, but only those with `takes` get what is not their own. */
static Sides receivers_of(const Flow *flow, const Output *output, Arena *arena)
{
    Sides receivers = {0};
    if (side_has_destination(&flow->own))
        list_add(arena, &receivers, &flow->own);
    for (size_t i = 0; i < flow->takers.n; i++)
        if (side_gets(flow->takers.items[i], output))
            list_add(arena, &receivers, flow->takers.items[i]);
    const Side *owner = flow_side(flow, output->owner);
    if (owner->partner && !owner->takes && side_has_destination(owner))
        list_add(arena, &receivers, owner);
    return receivers;
}

Sides work_receivers(const Work *work, const Output *output)
{
    return receivers_of(work->owner, output, work->arena);
}

bool work_routes_by_takes(const Work *work)
{
    return work->owner->takers.n > 0;
}

bool work_has_fallback(const Work *work)
{
    const Feeds *feeds = &work->owner->own.feeds;
    for (size_t i = 0; i < feeds->n; i++)
        if (feeds->items[i]->fallback)
            return true;
    const Endpoints *to = &work->owner->own.endpoints[ROLE_TO];
    for (size_t i = 0; i < to->n; i++)
        if (to->items[i]->fallback)
            return true;
    return false;
}

static bool lacks_receiver(const Flow *flow, const Output *output, Arena *arena)
{
    return flow->takers.n > 0 && receivers_of(flow, output, arena).n == 0;
}

bool work_lacks_receiver(const Work *work, const Output *output)
{
    return lacks_receiver(work->owner, output, work->arena);
}

void problem_add_no_receiver(Problems *problems, Place place, const Output *output)
{
    g_autoptr(GString) about = g_string_new(NULL);
    for (size_t i = 0; i < output->attributes.n; i++) {
        const Header *attribute = &output->attributes.items[i];
        if (attribute->value && *attribute->value)
            g_string_append_printf(about, "%s %s, ", attribute->name, attribute->value);
    }
    if (owner_partner(output->owner))
        g_string_append_printf(about, "partner %s, ", output->owner);
    problem_add(problems, &NO_RECEIVER, place, "No side takes it (%sname %s).", about->str, output->name);
}

bool message_check_receiver(Message *message, const Output *output)
{
    if (!lacks_receiver(message->side->flow, output, message->problems.arena))
        return true;
    problem_add_no_receiver(&message->problems, (Place){.file = message->file}, output);
    return false;
}
