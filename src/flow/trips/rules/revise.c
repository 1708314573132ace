/* A change is first drafted, which alters nothing, and then made, unless the draft shows it to be too old. */
#include "flow/trips/rules/revise.h"

#include "flow/trips/rules/draft.h"
#include "flow/trips/rules/owners.h"

static void add_once(Trips *trips, Trip *trip, Arena *arena)
{
    for (size_t i = 0; i < trips->n; i++)
        if (trips->items[i] == trip)
            return;
    list_add(arena, trips, trip);
}

/* The trips in which the draft alters anything, the change's own first. */
static Trips altered_trips(const ChangeDraft *self)
{
    Arena *arena = self->board->arena;
    Trips trips = {0};
    if (self->is_news)
        list_add(arena, &trips, self->trip);
    for (size_t i = 0; i < self->drafts->len; i++) {
        const OrderDraft *draft = &g_array_index(self->drafts, OrderDraft, i);
        const PlacingState *now = &draft->placing->now;
        if (now->trip && now->trip != self->trip &&
            (now->trip != draft->next.trip ||
             !rows_agree(&(TripRow){.order = now->order}, &(TripRow){.order = draft->next.order},
                         PART_ORDER)))
            add_once(&trips, now->trip, arena);
    }
    return trips;
}

static bool refuse_older(ChangeDraft *self, const Trips *altered)
{
    for (size_t i = 0; i < altered->n; i++) {
        const Trip *trip = altered->items[i];
        if (!revision_is_older(trip->file_times, self->message))
            continue;
        const char *name = "a trip that it would change";
        if (trip == self->trip || draft_may_tell_of(self, trip))
            name = arena_printf(self->board->arena, "trip %s", trip->key);
        return revision_refuse_older(trip->file_times, self->message, name);
    }
    return false;
}

/* A trip that an operator has deleted has changed if files have moved one of its orders, whichever of the two
 * trips a sheet gives first. */
static void note_filed_loss(ChangeDraft *self, Trip *trip)
{
    if (!trip || trip == self->trip || !trip->deleted || row_deletes(&trip->filed))
        return;
    trip->filed.deleted = "";
    board_touch(self->board, trip, false, self->message);
}

/* Notes when the order comes to need its number at the warehouse, and its trip its id. */
static void note_needs(const ChangeDraft *self, const OrderDraft *draft)
{
    const PlacingState *now = &draft->placing->now, *next = &draft->next;
    if (next->trip && next->trip->orders.length == 0)
        next->trip->since = self->rank;
    if (!now->trip || !g_str_equal(now->order.customer, next->order.customer) ||
        !g_str_equal(now->order.external_ref, next->order.external_ref))
        draft->placing->since = self->rank;
}

static void make_order(ChangeDraft *self, const OrderDraft *draft)
{
    Arena *arena = self->board->arena;
    Placing *placing = draft->placing;
    Trip *from = placing->now.trip, *to = draft->next.trip;
    if (from && from != self->trip)
        board_touch(self->board, from, false, self->message);
    if (to && to != self->trip)
        board_touch(self->board, to, false, self->message);
    note_needs(self, draft);
    if (placing->now.filed_on != draft->next.filed_on)
        note_filed_loss(self, placing->now.filed_on);

    if (from && from != to && to != self->trip)
        list_add(arena, &self->revised.dropped, placing);
    else if (from && from != to)
        add_once(&self->revised.losers, from, arena);
    board_note_changed(self->board, placing);
    placing_set(placing, &draft->next);
}

static void make(ChangeDraft *self, const Trips *altered)
{
    owners_settle(self->board, self->change, self->message);
    self->next.is_given = self->trip->is_given;
    self->next.turn = self->trip->turn;
    *self->trip = self->next;
    self->trip->known = true;
    board_touch(self->board, self->trip, true, self->message);
    for (size_t i = 0; i < self->drafts->len; i++)
        make_order(self, &g_array_index(self->drafts, OrderDraft, i));
    for (size_t i = 0; i < altered->n; i++)
        altered->items[i]->file_times =
            revision_file_times(altered->items[i]->file_times, self->message, self->board->arena);
}

/* Takes back the warnings from `first` on, which tell of a change that has not been made. */
static void keep_only_errors(Problems *problems, size_t first)
{
    size_t n = first;
    for (size_t i = first; i < problems->n; i++)
        if (!problems->items[i].warning)
            problems->items[n++] = problems->items[i];
    problems->n = n;
}

ReviseResult revise_board(Board *board, const TripChange *change, Message *message)
{
    g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(OrderDraft));
    Trip *trip = board_trip(board, change->trip);
    ChangeDraft self = {.board = board,
                        .change = change,
                        .message = message,
                        .rank = message->origin.rank,
                        .is_edit = message_is_edit(message),
                        .trip = trip,
                        .next = *trip,
                        .drafts = drafts};
    size_t n_problems = message->problems.n;
    board->n_changes++;
    self.next.owner = owners_next_of_trip(trip, change, message);

    ReviseEffect effect = change_is_of_order(change) ? draft_order_change(&self) : draft_trip_change(&self);
    Trips altered = altered_trips(&self);
    if (effect == CHANGE_REFUSED || (!self.is_edit && refuse_older(&self, &altered))) {
        keep_only_errors(&message->problems, n_problems);
        return (ReviseResult){.effect = CHANGE_REFUSED};
    }
    if (effect == CHANGE_MADE)
        make(&self, &altered);
    if (effect == CHANGE_OUTDATED && message->is_given && trip->known) {
        owners_settle(board, change, message);
        board_touch(board, trip, true, message);
    }
    self.revised.effect = effect == CHANGE_MADE && !self.is_edit && !self.is_news ? CHANGE_REPEATED : effect;
    return self.revised;
}
