#include "flow/trips/rules/owners.h"

static bool is_with(const Placing *placing, const Trip *trip)
{
    return placing->now.trip == trip || placing->now.filed_on == trip;
}

/* Only sending a record again gives a claim to one that has no owner. */
static bool states_trip(const TripChange *change)
{
    return change->kind == CHANGE_TRIP || change->kind == CHANGE_HEADING;
}

static bool may_change_trip(Board *board, const TripChange *change, const Message *message)
{
    const Trip *trip = board_trip(board, change->trip);
    bool corrects_order = change->kind == CHANGE_PUT_ORDER &&
                          is_with(board_placing_in(board, change, change->orders.items[0].oms_ref), trip);
    if (states_trip(change) || corrects_order)
        return message_may_change(message, trip->owner);
    return message_may_remove(message, trip->owner);
}

static bool may_change_order(const Placing *placing, const Trip *trip, const TripChange *change,
                             const Message *message)
{
    if (change->kind == CHANGE_DELETE_ORDER || (placing->now.trip && !is_with(placing, trip)))
        return message_may_remove(message, placing->owner);
    return message_may_change(message, placing->owner);
}

bool owners_check(Board *board, const TripChange *change, Message *message)
{
    const Trip *trip = board_trip(board, change->trip);
    if (trip->known && !may_change_trip(board, change, message)) {
        const char *id = change->heading.trip_id;
        Place place = {.file = message->file, .line = change->line, .field = "trip_id", .value = str_of(id)};
        message_refuse_not_yours(message, place, arena_printf(board->arena, "Trip %s", id), trip->owner);
        return false;
    }
    for (size_t i = 0; i < change->orders.n; i++) {
        const Order *order = &change->orders.items[i];
        const Placing *placing = board_placing_in(board, change, order->oms_ref);
        if (!placing_is_known(placing) || may_change_order(placing, trip, change, message))
            continue;
        Place place = {
            .file = message->file, .line = order->line, .field = "oms_ref", .value = str_of(order->oms_ref)};
        message_refuse_not_yours(message, place, arena_printf(board->arena, "Order %s", order->oms_ref),
                                 placing->owner);
        return false;
    }
    return true;
}

const char *owners_next_of_trip(const Trip *trip, const TripChange *change, const Message *message)
{
    if (!trip->known)
        return message_owner(message);
    return states_trip(change) || message->is_given ? message_next_owner(message, trip->owner) : trip->owner;
}

static bool goes_with(const Placing *placing, const Trip *trip)
{
    return is_with(placing, trip) && g_strcmp0(placing->owner, trip->owner) == 0;
}

const char *owners_next_of_unnamed(const Placing *placing, const Trip *trip, const TripChange *change,
                                   const Message *message)
{
    return goes_with(placing, trip) ? owners_next_of_trip(trip, change, message) : placing->owner;
}

static void pass_order(Board *board, Placing *placing, const char *owner, const Message *message)
{
    if (g_strcmp0(placing->owner, owner) == 0)
        return;
    if (placing_is_known(placing))
        board_note_changed(board, placing);
    placing->owner = owner;

    /* An operator may have moved it to any trip, whose load must hear of the new owner. */
    if (message->is_given && placing->now.trip) {
        placing->now.trip->is_given = true;
        board_touch(board, placing->now.trip, false, message);
    }
}

static void pass_orders_with(Board *board, const GQueue *orders, const Trip *trip, const char *owner,
                             const Message *message)
{
    for (const GList *link = orders->head; link; link = link->next)
        if (goes_with(link->data, trip))
            pass_order(board, link->data, owner, message);
}

void owners_settle(Board *board, const TripChange *change, const Message *message)
{
    Trip *trip = board_trip(board, change->trip);
    const char *owner = owners_next_of_trip(trip, change, message);
    pass_orders_with(board, &trip->orders, trip, owner, message);
    pass_orders_with(board, &trip->filed_orders, trip, owner, message);
    trip->owner = owner;
    trip->is_given |= message->is_given;

    for (size_t i = 0; i < change->orders.n; i++) {
        Placing *placing = board_placing_in(board, change, change->orders.items[i].oms_ref);
        if (!placing_is_known(placing))
            pass_order(board, placing, owner, message);
        else if (change->kind != CHANGE_DELETE_ORDER || message->is_given)
            pass_order(board, placing, message_next_owner(message, placing->owner), message);
    }
}
