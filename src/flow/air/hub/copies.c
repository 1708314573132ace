#include "flow/air/hub/copies.h"

HouseCopies copies_new(HouseCopy own, Arena *arena)
{
    HouseCopy *first = arena_make(arena, HouseCopy, 1);
    *first = own;
    return (HouseCopies){.items = first, .n = 1, .room = 1};
}

HouseCopies copies_clone(const HouseCopies *copies, Arena *arena)
{
    HouseCopy *items = arena_make(arena, HouseCopy, copies->n);
    memcpy(items, copies->items, copies->n * sizeof *items);
    return (HouseCopies){.items = items, .n = copies->n, .room = copies->n};
}

HouseCopy *copies_find(const HouseCopies *copies, const char *partner)
{
    for (HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++)
        if (g_strcmp0(copy->partner, partner) == 0)
            return copy;
    return NULL;
}

HouseCopy *copies_put(HouseCopies *copies, const HouseCopy *copy, Arena *arena)
{
    HouseCopy *place = copies_find(copies, copy->partner);
    if (place) {
        *place = *copy;
        return place;
    }
    list_add(arena, copies, *copy);
    return &copies->items[copies->n - 1];
}

bool copy_has_other_form(const HouseCopy *copy, const AirRules *rules)
{
    const QueuedFhl *fhl = &copy->fhl;
    return fhl->body.n > 0 &&
           (fhl_version_of(fhl->body) != rules->fhl_version || !type_b_gives(&rules->type_b, fhl->header));
}

const char *copy_receiver_name(const HouseCopy *copy, Arena *arena)
{
    return copy->partner ? arena_printf(arena, "Partner %s", copy->partner) : "The airline";
}

bool copies_have_receiver(const HouseCopies *copies)
{
    for (const HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++)
        if (copy_counts(copy) && copy->fhl.body.n > 0 && !copy->fhl.unsent)
            return true;
    return false;
}

static OutputState delivery_state(const HouseCopy *copy)
{
    return copy->undelivered ? copy->undelivered->state : OUTPUT_DELIVERED;
}

const HouseCopy *copies_foremost(const HouseCopies *copies)
{
    const HouseCopy *foremost = copies_own(copies);
    for (const HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++)
        if (copy_counts(copy) && (!copy_counts(foremost) || delivery_state(copy) > delivery_state(foremost)))
            foremost = copy;
    return foremost;
}

static bool outweighs(const StoredReply *reply, const StoredReply *other)
{
    return reply->rejected != other->rejected ? reply->rejected : reply->arrival > other->arrival;
}

const HouseCopy *copies_replier(const HouseCopies *copies)
{
    const HouseCopy *replier = copies_own(copies);
    for (const HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++)
        if (copy->role != COPY_FORMER && outweighs(&copy->reply, &replier->reply))
            replier = copy;
    return replier;
}

HouseCopy *copies_sole_taker(const HouseCopies *copies)
{
    HouseCopy *taker = NULL;
    for (HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++) {
        if (!copy->partner || !copy_counts(copy))
            continue;
        if (taker)
            return NULL;
        taker = copy;
    }
    return taker;
}
