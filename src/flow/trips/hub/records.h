/* Control records. */
#pragma once

#include "flow/trips/hub/hub.h"

/* As the store has it. */
typedef enum { OUTCOME_PENDING, OUTCOME_IN_FILE, OUTCOME_NOTHING_TO_SEND, OUTCOME_FAILED } RecordOutcome;

#define OPEN_ROUND "(SELECT open FROM trip_flows WHERE flow = :flow)"

/* For a query: whether its round's file has something for the record of that alias. */
#define IS_IN_FILE(record) "(unindexed(" record ".outcome) = 1 OR " record ".trimmed = 1)"

/* The cause of an OUTCOME_NOTHING_TO_SEND, unless another trip has the id. */
#define NO_ORDERS_TO_SEND "It has no eligible order, and the warehouse has none for it."

typedef struct {
    int64_t open, closed;
} Rounds;

Rounds records_rounds(Work *work);

/* Whether any is NEW. */
bool records_are_waiting(Work *work);

/* Gives a trip a NEW record, unless it has one. `moved_by` is the arrival that took an order from it, if that
 * is all that happened to it. */
void records_add(Work *work, const char *trip, int64_t moved_by);

/* Gives a trip a record that only says why a change is not sent, unless it has a NEW one. */
void records_add_unsent(Work *work, const char *trip, const char *cause);

/* A record that such a move made goes to the end, when the same arrival comes to the trip's own rows. */
void records_requeue(Work *work, const char *trip, int64_t arrival);

/* Gives a trip a NEW record that sends it even if nothing has changed. */
void records_add_again(Work *work, Str trip);

/* Counts each trip with an unrendered record as one that the warehouse may know. */
void records_doubt(Work *work);

/* The keys of the trips that a person may mean by `name`: SCHEDULE/ID, or an id alone. */
Strs records_find_trips(Work *work, const char *name);

/* The keys of the trips whose departure is still to come, of those that the warehouse knows or should. */
Strs records_trips_to_come(Work *work);
