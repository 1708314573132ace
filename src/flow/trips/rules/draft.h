/* A draft of a change: what a trip and its orders are to become. Drafting alters neither. */
#pragma once

#include "engine/flow.h"
#include "flow/trips/rules/revise.h"

/* What an order is to become. */
typedef struct {
    Placing *placing;
    PlacingState next;
} OrderDraft;

typedef struct {
    Board *board;
    const TripChange *change;
    Message *message;
    int64_t rank;
    bool is_edit;

    Trip *trip;
    Trip next; /* What the trip is to become, but for its orders. */
    GArray *drafts;
    bool is_news; /* It says something else of this trip than files last said. */
    ReviseResult revised;
} ChangeDraft;

Place draft_place(const ChangeDraft *self, int64_t line, const char *field, const char *value);

/* Whether the sender may be told what this trip holds, once the change is made. */
bool draft_may_tell_of(const ChangeDraft *self, const Trip *trip);

/* Warns that the field at `place` replaces `former`, which an operator had set on this trip. */
void draft_warn_overruled(ChangeDraft *self, Place place, const char *former, const Trip *trip);

/* Applies those columns of `said` to `row`, and to what files last said of it. */
void draft_cells(ChangeDraft *self, TripRow *row, TripRow *filed, const TripRow *said, TripColumnSet columns);

/* Notes that later data stands in place of the whole change, to the "trip" or "order" of that name. */
ReviseEffect draft_outdated(ChangeDraft *self, const char *what, const char *name);

/* For a change to a whole trip or its heading. */
ReviseEffect draft_trip_change(ChangeDraft *self);

/* For a change to one order. */
ReviseEffect draft_order_change(ChangeDraft *self);

void draft_add_order(ChangeDraft *self, Placing *placing, const PlacingState *next);

/* Drafts an order that the change names. */
void draft_named_order(ChangeDraft *self, const Order *said);

/* Drafts the trip's orders that a whole trip no longer names. Call it once the named ones are drafted. */
void draft_unnamed_orders(ChangeDraft *self);
