/* Drafts where orders go, and their fields. */
#include "flow/trips/rules/draft.h"
#include "flow/trips/rules/owners.h"

static const ProblemDef ON_TWO_TRIPS = {"order-on-two-trips", "Name it on one trip only.", .warning = true};
static const ProblemDef IN_TWO_FILES = {"trip-in-two-files", "Keep all rows of a trip in one file.",
                                        .warning = true};
static const ProblemDef PLACED_SINCE = {"order-placed-since", .warning = true};
static const ProblemDef NO_SUCH_TRIP = {"no-such-trip", "Send the trip, and then retry this.",
                                        .partner_advice = "Send the trip, and then the order again."};
static const ProblemDef NO_SUCH_ORDER = {"no-such-order", "Name the trip that it is on, or discard this.",
                                         .partner_advice = "Name the trip that it is on."};

void draft_add_order(ChangeDraft *self, Placing *placing, const PlacingState *next)
{
    OrderDraft draft = {.placing = placing, .next = *next};
    g_array_append_val(self->drafts, draft);
    placing->named_in = self->board->n_changes;
}

static void leave_order_alone(ChangeDraft *self, const Placing *placing, int64_t line)
{
    Arena *arena = self->board->arena;
    const char *oms_ref = placing->now.order.oms_ref;
    problem_add(&self->message->problems, &PLACED_SINCE, draft_place(self, line, "oms_ref", oms_ref),
                "A later change to this order stands.");
    list_add(arena, &self->revised.left_alone, str_of(arena_printf(arena, "order %s", oms_ref)));
}

/* Gives `next` the order's fields. Returns whether a file has changed any. */
static bool revise_order(ChangeDraft *self, PlacingState *next, const Order *said)
{
    TripRow row = {.order = next->order}, filed = {.order = next->filed}, before = filed;
    TripColumnSet columns = trip_columns_in(PART_ORDER) & ~self->change->omitted;
    bool is_here = next->trip == self->trip, was_filed_here = next->filed_on == self->trip;
    if (!self->is_edit && (columns & COLUMN_BIT(COLUMN_STOP))) {
        if (!was_filed_here) {
            /* On a new trip even the same stop is news, and it replaces only a correction that was made
             * there. */
            filed.order.stop = "";
            row.order.stop = is_here ? row.order.stop : said->stop;
        } else if (next->trip && !is_here) {
            /* It stays on the trip that an operator chose, and so at its stop there. */
            filed.order.stop = said->stop;
            columns &= ~COLUMN_BIT(COLUMN_STOP);
        }
    }
    draft_cells(self, &row, &filed, &(TripRow){.order = *said}, columns);
    next->order = row.order;
    next->order.line = said->line;
    next->filed = filed.order;
    return !rows_agree(&before, &filed, PART_ORDER);
}

static void warn_of_move(ChangeDraft *self, const PlacingState *now, const Order *said)
{
    const char *from = now->trip->heading.trip_id;
    if (!self->is_edit && now->trip != now->filed_on)
        draft_warn_overruled(self, draft_place(self, said->line, "trip_id", self->change->heading.trip_id),
                             from, now->trip);
    else if (now->rank == self->rank)
        problem_add(&self->message->problems, &ON_TWO_TRIPS,
                    draft_place(self, said->line, "oms_ref", said->oms_ref),
                    "The sheet also has it on %s, which loses it.", from);
}

static bool belongs_to_later_trip(const ChangeDraft *self, const Placing *placing)
{
    const Strs *named_later = &self->change->named_later;
    if (!placing->now.filed_on || placing->now.filed_on == self->trip)
        return false;
    for (size_t i = 0; i < named_later->n; i++)
        if (str_is(named_later->items[i], placing->key))
            return true;
    return false;
}

void draft_named_order(ChangeDraft *self, const Order *said)
{
    Placing *placing = board_placing_in(self->board, self->change, said->oms_ref);
    const PlacingState *now = &placing->now;
    placing->named_in = self->board->n_changes;
    if (belongs_to_later_trip(self, placing)) {
        problem_add(&self->message->problems, &ON_TWO_TRIPS,
                    draft_place(self, said->line, "oms_ref", said->oms_ref),
                    "The sheet also has it on a later trip, so this row does not count.");
        return;
    }
    if (now->rank > self->rank) {
        if (now->trip != self->trip ||
            !rows_agree(&(TripRow){.order = now->order}, &(TripRow){.order = *said}, PART_ORDER))
            leave_order_alone(self, placing, said->line);
        return;
    }

    PlacingState next = *now;
    bool has_new_fields = revise_order(self, &next, said);
    bool has_new_trip = !self->is_edit && now->filed_on != self->trip;
    self->is_news |= has_new_fields || has_new_trip;
    next.rank = self->rank;
    if (!self->is_edit)
        next.filed_on = self->trip;
    if (self->is_edit || has_new_trip || (has_new_fields && !now->trip)) {
        if (now->trip && now->trip != self->trip)
            warn_of_move(self, now, said);
        if (!self->is_edit && !now->trip && (now->filed_on || now->mark == PLACING_REMOVED))
            list_add(self->board->arena, &self->revised.orders_returned, str_of(said->oms_ref));
        if (now->trip != self->trip || has_new_trip)
            next.mark = PLACING_PLAIN;
        next.trip = self->trip;
    }
    if (next.trip != self->trip && (next.trip || next.mark == PLACING_REMOVED))
        list_add(self->board->arena, &self->revised.kept_off, str_of(said->oms_ref));
    draft_add_order(self, placing, &next);
}

static const char *next_owner_of(const ChangeDraft *self, const Placing *placing)
{
    return owners_next_of_unnamed(placing, self->trip, self->change, self->message);
}

static bool may_name(const ChangeDraft *self, const Placing *placing)
{
    return change_is_of_order(self->change) ||
           message_may_tell_of(self->message, next_owner_of(self, placing));
}

static void warn_of_undone_move(ChangeDraft *self, const Placing *placing)
{
    const PlacingState *now = &placing->now;
    const char *field = "the trip of an order";
    if (may_name(self, placing))
        field = arena_printf(self->board->arena, "the trip of order %s", now->order.oms_ref);
    draft_warn_overruled(self, draft_place(self, self->change->line, field, NULL), now->trip->heading.trip_id,
                         now->trip);
}

/* Takes the order off whatever trip it is on. */
static PlacingState taken_off(ChangeDraft *self, const Placing *placing)
{
    PlacingState next = placing->now;
    if (!self->is_edit && next.trip && next.trip != next.filed_on)
        warn_of_undone_move(self, placing);
    if (next.trip)
        next.mark = PLACING_PLAIN;
    next.trip = NULL;
    if (!self->is_edit) {
        next.filed_on = NULL;
        self->is_news = true;
    } else if (self->change->kind != CHANGE_DELETE) {
        next.mark = PLACING_REMOVED;
        next.rank = self->rank;
    }
    return next;
}

/* The later file corrects the earlier, but its sender may have meant it to go on where that one ends. */
static void warn_of_split_trip(ChangeDraft *self, const PlacingState *now)
{
    if (self->change->kind == CHANGE_TRIP && self->message->context.repeated_key && now->rank == self->rank)
        problem_add(&self->message->problems, &IN_TWO_FILES,
                    draft_place(self, self->change->line, "trip_id", self->change->heading.trip_id),
                    "This file replaces the trip as an earlier one of the archive gave it, so order %s is "
                    "taken off.",
                    now->order.oms_ref);
}

/* An order that files have dropped stays on the trip that an operator chose, until a sheet gives that trip
 * without it too. If the trip is another owner's, no sheet will. */
static bool awaits_other_sheet(const ChangeDraft *self, const Placing *placing)
{
    const Trip *trip = placing->now.trip;
    if (!trip || trip == self->trip || trip->rank == self->rank)
        return false;
    return message_may_remove(self->message, trip->owner);
}

/* For an order of the trip, or one that files had on it, that the whole trip no longer names. */
static void draft_unnamed(ChangeDraft *self, Placing *placing)
{
    const PlacingState *now = &placing->now;
    bool deletes = self->change->kind == CHANGE_DELETE;
    bool is_here = now->trip == self->trip;
    bool is_added = !self->is_edit && now->filed_on != self->trip && now->mark != PLACING_DISOWNED;
    /* The files of one archive share a rank, and yet each gives all of a trip. */
    bool is_own_file = message_is_of_own_file(self->message);
    bool is_of_same_sheet = self->change->from_sheet && now->rank == self->rank && !is_own_file;
    if (placing->named_in == self->board->n_changes || (!deletes && (is_added || is_of_same_sheet)))
        return;
    if (!message_may_remove(self->message, next_owner_of(self, placing)) && !(deletes && is_here))
        return;
    if (now->rank > self->rank) {
        if (now->trip && may_name(self, placing))
            leave_order_alone(self, placing, self->change->line);
        placing->named_in = self->board->n_changes;
        return;
    }

    PlacingState next = *now;
    if (!self->is_edit && now->filed_on && now->filed_on != self->trip) {
        warn_of_undone_move(self, placing);
        next.trip = trip_exists(now->filed_on) ? now->filed_on : NULL;
        next.order.stop = now->filed.stop;
    } else if (!awaits_other_sheet(self, placing)) {
        warn_of_split_trip(self, now);
        next = taken_off(self, placing);
    } else {
        next.filed_on = NULL;
        next.mark = PLACING_DISOWNED;
        self->is_news = true;
    }
    draft_add_order(self, placing, &next);
}

void draft_unnamed_orders(ChangeDraft *self)
{
    for (GList *link = self->trip->orders.head; link; link = link->next)
        draft_unnamed(self, link->data);
    for (GList *link = self->trip->filed_orders.head; link && !self->is_edit; link = link->next)
        draft_unnamed(self, link->data);
}

/* A change to one order */

static ReviseEffect refuse_for_no_trip(ChangeDraft *self)
{
    const TripHeading *heading = &self->change->heading;
    problem_add(&self->message->problems, &NO_SUCH_TRIP, draft_place(self, 0, "trip_id", heading->trip_id),
                "Schedule %s has no such trip for the order to go on.", heading->schedule);
    return CHANGE_REFUSED;
}

static ReviseEffect draft_put(ChangeDraft *self, const Placing *placing)
{
    const TripChange *change = self->change;
    if (!placing_is_known(placing) &&
        !change_check_new_order(change, self->message->file, &self->message->problems))
        return CHANGE_REFUSED;
    draft_named_order(self, &change->orders.items[0]);
    if (!trip_exists(self->trip) && (self->is_edit || self->is_news))
        return refuse_for_no_trip(self);
    return CHANGE_MADE;
}

static ReviseEffect draft_removal(ChangeDraft *self, Placing *placing)
{
    const PlacingState *now = &placing->now;
    bool is_repeat = !self->is_edit && *now->filed.oms_ref && !now->filed_on;
    bool is_here = now->trip == self->trip || (!self->is_edit && now->filed_on == self->trip);
    if (!self->trip->known)
        return refuse_for_no_trip(self);
    if (!is_repeat && !is_here && (now->trip || !placing_is_known(placing))) {
        problem_add(&self->message->problems, &NO_SUCH_ORDER,
                    draft_place(self, 0, "oms_ref", self->change->orders.items[0].oms_ref),
                    "The order is not on trip %s.", self->change->heading.trip_id);
        return CHANGE_REFUSED;
    }

    PlacingState next = is_here && !is_repeat ? taken_off(self, placing) : *now;
    next.rank = self->rank;
    if (!self->is_edit)
        next.filed.oms_ref = next.order.oms_ref;
    draft_add_order(self, placing, &next);
    return CHANGE_MADE;
}

ReviseEffect draft_order_change(ChangeDraft *self)
{
    const char *oms_ref = self->change->orders.items[0].oms_ref;
    Placing *placing = board_placing_in(self->board, self->change, oms_ref);
    bool is_replay = placing->now.rank == self->rank;
    bool trip_is_later = self->trip->rank > self->rank;
    if (placing->now.rank > self->rank || (trip_is_later && (is_replay || self->trip->deleted)))
        return draft_outdated(self, "order", oms_ref);
    return self->change->kind == CHANGE_PUT_ORDER ? draft_put(self, placing) : draft_removal(self, placing);
}
