#include "flow/air/hub/repliers.h"

/* `sends` does not bind what another flow passes on, nor an operator's edit of a job's case. */
static bool is_bound_by_sends(const Message *message)
{
    return message->origin.partner && message->origin.sender != SENDER_FLOW && !message->by_job;
}

const char *replier_partner(const Message *message)
{
    return is_bound_by_sends(message) && side_has_takes(message->side) ? message->origin.partner : NULL;
}

bool replier_is_gateway(const Message *message)
{
    return is_bound_by_sends(message) && !side_has_takes(message->side);
}

bool replier_check_side(Message *message)
{
    if (!message_check_sends(message, SENDS_REPLIES))
        return false;
    if (!replier_is_gateway(message) || side_states_sends(message->side))
        return true;
    message_refuse_not_allowed(message, "This is a reply to an FHL, from a partner who takes none.");
    return false;
}

static const RoutedMaster *route_master(HouseWorkset *workset, Str number)
{
    Work *work = workset->work;
    RoutedMaster *routed = &workset->routed;
    if (str_equal(routed->routing.master, number))
        return routed;
    StoredMaster stored = masters_get(work, number);
    routed->houses = stored_by_master(work, number);
    Houses live = stored_live(&routed->houses, work->arena).houses;
    Master master = masters_add_up(&stored, &live);
    routed->routing = routing_of_master(&stored, &master, &live, work->arena);
    return routed;
}

static bool takes(const Side *side, const Routing *routing, Str key, const char *owner, Arena *arena)
{
    Output output = routing_output(routing, key, owner, arena);
    return side_gets(side, &output);
}

static bool has_got(const Side *side, const StoredHouse *stored)
{
    const HouseCopy *copy = copies_find(&stored->copies, side_partner(side));
    return copy && copy_counts(copy);
}

/* A rejection of the master stops all of its houses, so to take some of them is not enough. */
static bool takes_every_house(const Side *side, const RoutedMaster *routed, Arena *arena)
{
    bool takes_any = false;
    const StoredHouses *houses = &routed->houses;
    for (const StoredHouse *stored = houses->items; stored < houses->items + houses->n; stored++) {
        if (stored->cancelled)
            continue;
        if (!has_got(side, stored) &&
            !takes(side, &routed->routing, str_of(stored->house.key.text), stored->owner, arena))
            return false;
        takes_any = true;
    }
    return takes_any;
}

static bool may_reply(HouseWorkset *workset, const Side *side, const Reply *reply)
{
    Arena *arena = workset->work->arena;
    const StoredHouse *stored = reply->keyed ? house_workset_get(workset, &reply->key) : NULL;
    const HouseCopy *copy = stored ? copies_find(&stored->copies, side_partner(side)) : NULL;
    if (copy && copy->role != COPY_EXTRA)
        return true;

    const RoutedMaster *routed = route_master(workset, reply->master);
    if (takes(side, &routed->routing, reply_subject(reply), stored ? stored->owner : NULL, arena))
        return true;
    return !reply->keyed && takes_every_house(side, routed, arena);
}

bool replier_check_reply(HouseWorkset *workset, Message *message, const Reply *reply)
{
    /* An answer to an FWB that names no master is about nothing of ours. */
    if (!replier_partner(message) || reply->master.n == 0 || may_reply(workset, message->side, reply))
        return true;
    Arena *arena = workset->work->arena;
    const char *house = reply->keyed ? arena_printf(arena, "house %s of ", key_house(&reply->key).p) : "";
    message_refuse_not_allowed(
        message, arena_printf(arena, "This reply is about %smaster %.*s, which %s does not take.", house,
                              STR_ARG(reply->master), message->origin.partner));
    return false;
}

HouseCopy *replier_copy(const Message *message, StoredHouse *stored, Arena *arena)
{
    HouseCopies *copies = &stored->copies;
    const char *partner = replier_partner(message);
    HouseCopy *known = partner ? copies_find(copies, partner) : copies_sole_taker(copies);
    if (known)
        return known;
    if (!partner)
        return copies_own(copies);

    /* It got the FHL by another way, such as our own `to` before it had a side. */
    HouseCopy copy = {.partner = partner, .role = COPY_EXTRA, .fhl = copies_own(copies)->fhl};
    copy.fhl.unsent = true;
    return copies_put(copies, &copy, arena);
}
