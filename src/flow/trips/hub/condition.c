#include "flow/trips/hub/condition.h"

#include <microhttpd.h>

/* `tags` is a star, or a list of versions in quotes. */
static bool matches(const Trip *trip, const char *tags, Arena *arena)
{
    if (!trip || !trip->known)
        return false;
    if (g_str_equal(tags, "*"))
        return !trip->deleted;
    return strstr(tags, arena_printf(arena, "\"%s\"", trip_version(trip, arena))) != NULL;
}

const char *condition_unmet(Board *board, const TripChange *change, const Message *message)
{
    const Headers *conditions = &message->headers;
    const char *tags = headers_get(conditions, MHD_HTTP_HEADER_IF_MATCH);
    bool must_be_new = headers_get(conditions, MHD_HTTP_HEADER_IF_NONE_MATCH) != NULL;
    Arena *arena = board->arena;
    const Trip *trip = board_trip(board, change->trip);
    const char *id = change->heading.trip_id;
    const char *oms_ref = change_is_of_order(change) ? change->orders.items[0].oms_ref : NULL;
    const Trip *holder = oms_ref ? board_placing_in(board, change, oms_ref)->now.trip : NULL;

    if (tags && !matches(trip, tags, arena) && !matches(holder, tags, arena))
        return arena_printf(
            arena, "Someone else has %s the %s meanwhile.", trip->deleted ? "deleted" : "changed",
            trip->deleted || !oms_ref ? arena_printf(arena, "trip %s", id) : "order or its trip");
    if (must_be_new && holder && holder != trip && !message_may_tell_of(message, holder->owner))
        return arena_printf(arena, "Order %s is on a trip already.", oms_ref);
    if (must_be_new && holder)
        return arena_printf(arena, "Order %s is on trip %s already.", oms_ref, holder->heading.trip_id);
    if (must_be_new && !oms_ref && trip_exists(trip))
        return arena_printf(arena, "There is a trip %s already.", id);
    return NULL;
}
