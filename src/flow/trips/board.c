#include "flow/trips/board.h"

static const ProblemDef ON_TWO_TRIPS = {"order-on-two-trips", "Name it on one trip only.", .warning = true};
static const ProblemDef PLACED_SINCE = {"order-placed-since", .warning = true};
static const ProblemDef HEADED_SINCE = {"heading-changed-since", .warning = true};

typedef struct {
    Board *board;
    const Change *change;
    const Origin *origin;
    Problems *problems;
    Trip *trip;
    Applied applied;
} Applying;

Board board_new(Arena *arena)
{
    return (Board){arena, arena_table(arena), arena_table(arena)};
}

Trip *board_trip(Board *board, const char *key)
{
    Trip *trip = g_hash_table_lookup(board->trips, key);
    if (!trip) {
        trip = arena_make(board->arena, Trip, 1);
        *trip = (Trip){key, row_blank().heading};
        g_hash_table_insert(board->trips, (void *)key, trip);
    }
    return trip;
}

Placing *board_placing(Board *board, const char *key)
{
    Placing *placing = g_hash_table_lookup(board->placings, key);
    if (!placing) {
        placing = arena_make(board->arena, Placing, 1);
        *placing = (Placing){key, row_blank().order, .link.data = placing};
        g_hash_table_insert(board->placings, (void *)key, placing);
    }
    return placing;
}

void placing_move(Placing *placing, Trip *trip)
{
    if (placing->trip)
        g_queue_unlink(&placing->trip->orders, &placing->link);
    placing->trip = trip;
    if (trip)
        g_queue_push_tail_link(&trip->orders, &placing->link);
}

static void touch(Applying *self, Trip *trip)
{
    bool own = trip == self->trip;
    if (!trip->turn)
        list_add(self->board->arena, &self->board->touched, trip);
    if (!trip->turn || (own && !trip->own_turn))
        trip->turn = ++self->board->turns;
    trip->own_turn |= own;
    trip->touched_by = MAX(trip->touched_by, self->origin->arrival);
    trip->message = self->origin->message;
}

static void move(Applying *self, Placing *placing, Trip *trip)
{
    if (!placing->changed)
        list_add(self->board->arena, &self->board->changed, placing);
    placing->changed = true;
    if (!trip)
        list_add(self->board->arena, &self->applied.dropped, str_of(placing->order.oms_ref));
    placing_move(placing, trip);
}

static Placing *placing_of(const Applying *self, const Order *order)
{
    Arena *arena = self->board->arena;
    return board_placing(self->board, trip_key(self->change->heading.schedule, order->oms_ref, arena));
}

/* Returns false if a later arrival has placed it. */
static bool put_order(Applying *self, const Order *order)
{
    Placing *placing = placing_of(self, order);
    Trip *loser = placing->trip == self->trip ? NULL : placing->trip;
    Place place = {self->origin->file, order->line, "oms_ref", str_of(order->oms_ref)};
    if (placing->arrival > self->origin->arrival) {
        problem_add(self->problems, &PLACED_SINCE, place, "A later change to this order stands.");
        return false;
    }
    if (loser && placing->arrival == self->origin->arrival)
        problem_add(self->problems, &ON_TWO_TRIPS, place, "The sheet also has it on %s, which loses it.",
                    loser->heading.trip_id);
    if (loser && (!loser->turn || loser->message != self->origin->message))
        list_add(self->board->arena, &self->applied.losers, loser);
    if (loser)
        touch(self, loser);
    placing->order = *order;
    placing->arrival = self->origin->arrival;
    move(self, placing, self->trip);
    return true;
}

/* The orders that the change names have gone to the end of the queue, so the others are its first `n`. */
static void drop_unnamed(Applying *self, size_t n)
{
    int64_t kept_from =
        self->origin->arrival + !(self->change->from_sheet && self->change->kind == CHANGE_TRIP);
    for (GList *link = self->trip->orders.head, *next; n > 0; link = next, n--) {
        Placing *placing = link->data;
        next = link->next;
        if (placing->arrival < kept_from)
            move(self, placing, NULL);
    }
}

/* A whole trip still has something to say where later arrivals set only parts of it. */
static bool is_outdated(const Applying *self)
{
    const Trip *trip = self->trip;
    ChangeKind kind = self->change->kind;
    int64_t latest = kind == CHANGE_TRIP ? trip->arrival : trip->headed_by;
    for (const GList *link = trip->orders.head; link && kind == CHANGE_DELETE; link = link->next)
        latest = MAX(latest, ((const Placing *)link->data)->arrival);
    return latest > self->origin->arrival;
}

static void set_heading(Applying *self)
{
    const Change *change = self->change;
    Trip *trip = self->trip;
    if (trip->headed_by > self->origin->arrival) {
        problem_add(self->problems, &HEADED_SINCE, (Place){self->origin->file, change->line},
                    "A later change to the trip's depot and departure stands.");
        return;
    }
    trip->headed_by = self->origin->arrival;
    trip->line = change->line;
    trip->deleted = change->kind == CHANGE_DELETE;
    if (!trip->deleted || !trip->known)
        trip->heading = change->heading;
    if (trip->deleted && !trip->known)
        trip->heading.depart = "";
    trip->known = true;
}

static Effect change_trip(Applying *self)
{
    const Change *change = self->change;
    Trip *trip = self->trip;
    if (is_outdated(self))
        return CHANGE_OUTDATED;
    touch(self, trip);
    set_heading(self);
    if (change->kind == CHANGE_HEADING)
        return CHANGE_MADE;

    trip->arrival = self->origin->arrival;
    size_t n_put = 0;
    for (size_t i = 0; i < change->orders.n; i++)
        n_put += put_order(self, &change->orders.items[i]);
    drop_unnamed(self, trip->orders.length - n_put);
    return CHANGE_MADE;
}

static Effect change_order(Applying *self)
{
    const Order *order = &self->change->orders.items[0];
    Placing *placing = placing_of(self, order);
    if (!self->trip->known || self->trip->deleted)
        return CHANGE_NO_TRIP;
    if (placing->arrival > self->origin->arrival)
        return CHANGE_OUTDATED;
    if (self->change->kind == CHANGE_DELETE_ORDER && placing->trip != self->trip)
        return CHANGE_NO_ORDER;

    touch(self, self->trip);
    if (self->change->kind == CHANGE_PUT_ORDER) {
        put_order(self, order);
    } else {
        placing->arrival = self->origin->arrival;
        move(self, placing, NULL);
    }
    return CHANGE_MADE;
}

Applied board_apply(Board *board, const Change *change, const Origin *origin, Problems *problems)
{
    Applying self = {board, change, origin, problems, board_trip(board, change->trip)};
    bool of_order = change->kind == CHANGE_PUT_ORDER || change->kind == CHANGE_DELETE_ORDER;
    Effect effect = of_order ? change_order(&self) : change_trip(&self);
    self.applied.effect = effect;
    return self.applied;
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
        orders.items[orders.n++] = &((const Placing *)link->data)->order;
    list_sort(&orders, by_drop);
    return orders;
}
