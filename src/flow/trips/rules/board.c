#include "flow/trips/rules/board.h"

Board board_new(Arena *arena)
{
    return (Board){arena, arena_table(arena), arena_table(arena)};
}

Trip *board_trip(Board *board, const char *key)
{
    Trip *trip = g_hash_table_lookup(board->trips, key);
    if (!trip) {
        trip = arena_make(board->arena, Trip, 1);
        *trip = (Trip){.key = key, .heading = row_blank().heading, .filed = row_blank(), .file_times = ""};
        g_hash_table_insert(board->trips, (void *)key, trip);
    }
    return trip;
}

Placing *board_placing(Board *board, const char *key)
{
    Placing *placing = g_hash_table_lookup(board->placings, key);
    if (!placing) {
        placing = arena_make(board->arena, Placing, 1);
        Order blank = row_blank().order;
        *placing = (Placing){.key = key,
                             .now = {.order = blank, .filed = blank},
                             .link.data = placing,
                             .filed_link.data = placing};
        g_hash_table_insert(board->placings, (void *)key, placing);
    }
    return placing;
}

Placing *board_placing_in(Board *board, const TripChange *change, const char *oms_ref)
{
    return board_placing(board, trip_key(change->heading.schedule, oms_ref, board->arena));
}

void placing_set(Placing *placing, const PlacingState *state)
{
    if (placing->now.trip)
        g_queue_unlink(&placing->now.trip->orders, &placing->link);
    if (placing->now.filed_on)
        g_queue_unlink(&placing->now.filed_on->filed_orders, &placing->filed_link);
    placing->now = *state;
    if (state->trip)
        g_queue_push_tail_link(&state->trip->orders, &placing->link);
    if (state->filed_on)
        g_queue_push_tail_link(&state->filed_on->filed_orders, &placing->filed_link);
}

void board_note_changed(Board *board, Placing *placing)
{
    if (placing->changed)
        return;
    placing->changed = true;
    placing->was_on = placing->now.trip;
    list_add(board->arena, &board->changed, placing);
}

void board_touch(Board *board, Trip *trip, bool own, const Message *message)
{
    if (!trip->turn)
        list_add(board->arena, &board->touched, trip);
    if (!trip->turn || (own && !trip->own_turn))
        trip->turn = ++board->turns;
    trip->own_turn |= own;
    trip->touched_by = MAX(trip->touched_by, message->origin.rank);
    trip->message = message->id;
}

static int by_turn(const void *a, const void *b)
{
    size_t x = (*(Trip *const *)a)->turn, y = (*(Trip *const *)b)->turn;
    return (x > y) - (x < y);
}

Trips board_touched(Board *board)
{
    list_sort(&board->touched, by_turn);
    return board->touched;
}

static int by_drop(const void *a, const void *b)
{
    const Order *x = *(const Order *const *)a, *y = *(const Order *const *)b;
    int order = (int)strlen(x->stop) - (int)strlen(y->stop);
    order = order ? order : strcmp(x->stop, y->stop);
    return order ? order : strcmp(x->oms_ref, y->oms_ref);
}

Orders trip_orders(const Trip *trip, Arena *arena)
{
    Orders orders = {arena_make(arena, const Order *, trip->orders.length + 1)};
    for (const GList *link = trip->orders.head; link; link = link->next)
        orders.items[orders.n++] = &((const Placing *)link->data)->now.order;
    list_sort(&orders, by_drop);
    return orders;
}

const char *trip_version(const Trip *trip, Arena *arena)
{
    enum { DIGITS = 20 };
    g_autoptr(GString) packed = g_string_new(NULL);
    row_pack(&(TripRow){.heading = trip->heading, .deleted = trip->deleted ? "Y" : "N"},
             PART_KEY | PART_HEADING | PART_DELETED, packed);
    Orders orders = trip_orders(trip, arena);
    for (size_t i = 0; i < orders.n; i++)
        row_pack(&(TripRow){.order = *orders.items[i]}, PART_ORDER, packed);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, packed->str, -1);
    return arena_printf(arena, "%.*s", DIGITS, digest);
}
