/* Drafts a trip's heading, and whether it exists. */
#include "flow/trips/rules/draft.h"

static const ProblemDef HEADED_SINCE = {"heading-changed-since", .warning = true};

static void draft_heading(ChangeDraft *self)
{
    const TripChange *change = self->change;
    Trip *next = &self->next;
    TripRow row = {.heading = next->heading}, said = {.heading = change->heading, .order.line = change->line};
    if (next->heading_rank > self->rank) {
        if (rows_agree(&row, &said, PART_HEADING))
            return;
        problem_add(&self->message->problems, &HEADED_SINCE, (Place){self->message->file, change->line},
                    "A later change to the trip's depot and departure stands.");
        list_add(self->board->arena, &self->revised.left_alone, STR("the trip's heading"));
        return;
    }
    draft_cells(self, &row, &next->filed, &said, trip_columns_in(PART_HEADING));
    self->is_news |= !rows_agree(&next->filed, &self->trip->filed, PART_HEADING);
    next->heading = row.heading;
    next->heading_rank = self->rank;
    next->line = change->line;
}

/* Puts back the orders that went with the trip when an operator deleted it. */
static void draft_return(ChangeDraft *self)
{
    for (GList *link = self->trip->filed_orders.head; link; link = link->next) {
        Placing *placing = link->data;
        if (placing->named_in != self->board->n_changes && placing->now.rank <= self->rank)
            draft_add_order(self, placing, &placing->now);
    }
    for (size_t i = 0; i < self->drafts->len; i++) {
        PlacingState *next = &g_array_index(self->drafts, OrderDraft, i).next;
        if (!next->trip && next->filed_on == self->trip && next->mark != PLACING_REMOVED)
            next->trip = self->trip;
    }
    self->revised.trip_returned = true;
    draft_warn_overruled(self, draft_place(self, self->change->line, "deleted", "N"), "Y", self->trip);
}

/* For a change that gives the trip, once all else in it is drafted. */
static void draft_existence(ChangeDraft *self)
{
    const Trip *trip = self->trip;
    if (!self->is_edit) {
        self->is_news |= !g_str_equal(trip->filed.deleted, "N");
        self->next.filed.deleted = "N";
    }
    if (!self->is_edit && !self->is_news)
        return;
    if (!self->is_edit && trip->deleted && !row_deletes(&trip->filed))
        draft_return(self);
    self->next.deleted = false;
}

static void draft_deletion(ChangeDraft *self)
{
    const Trip *trip = self->trip;
    Trip *next = &self->next;
    next->rank = next->heading_rank = self->rank;
    if (!self->is_edit && row_deletes(&trip->filed))
        return;
    if (!trip->known) {
        next->heading = self->change->heading;
        next->heading.depart = "";
    }
    next->deleted = true;
    next->line = self->change->line;
    draft_unnamed_orders(self);
    if (self->is_edit)
        return;

    /* Operators' corrections end with the trip, so that a later one of its name starts afresh. */
    if (trip_exists(trip) && !*trip->filed.deleted)
        draft_warn_overruled(self, draft_place(self, self->change->line, "deleted", "Y"), "N", trip);
    next->filed.heading = next->heading;
    next->filed.deleted = "Y";
    self->is_news = true;
}

/* A whole trip still has something to say where later arrivals set only parts of it. */
static bool is_outdated(const ChangeDraft *self)
{
    const Trip *trip = self->trip;
    TripChangeKind kind = self->change->kind;
    int64_t latest = kind == CHANGE_TRIP ? trip->rank : trip->heading_rank;
    for (const GList *link = trip->orders.head; link && kind == CHANGE_DELETE; link = link->next)
        latest = MAX(latest, ((const Placing *)link->data)->now.rank);
    return latest > self->rank;
}

ReviseEffect draft_trip_change(ChangeDraft *self)
{
    const TripChange *change = self->change;
    if (is_outdated(self))
        return draft_outdated(self, "trip", change->heading.trip_id);
    self->next.heading.schedule = change->heading.schedule;
    self->next.heading.trip_id = change->heading.trip_id;
    if (change->kind == CHANGE_DELETE) {
        draft_deletion(self);
        return CHANGE_MADE;
    }

    draft_heading(self);
    if (change->kind == CHANGE_TRIP) {
        self->next.rank = self->rank;
        for (size_t i = 0; i < change->orders.n; i++)
            draft_named_order(self, &change->orders.items[i]);
        draft_unnamed_orders(self);
    }
    draft_existence(self);
    return CHANGE_MADE;
}
