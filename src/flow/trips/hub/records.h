/* Control records. */
#pragma once

#include "engine/hub.h"
#include "flow/trips/hub/hub.h"

typedef enum { RECORD_NEW, RECORD_PROCESSING, RECORD_SUCCESS, RECORD_FAILURE, RECORD_ANY } RecordStatus;

/* For a FIELD_CHOICE. */
extern const char *const record_status_names[];

/* As the store has it. */
typedef enum { OUTCOME_PENDING, OUTCOME_IN_FILE, OUTCOME_NOTHING_TO_SEND, OUTCOME_FAILED } RecordOutcome;

typedef struct {
    int64_t open, closed;
} Rounds;

Rounds records_rounds(Work *work);

/* Whether any is NEW. */
bool records_are_waiting(Work *work);

/* Gives a trip a NEW record, unless it has one. `moved_by` is the arrival that took an order from it, if that
 * is all that happened to it. */
void records_add(Work *work, const char *trip, int64_t moved_by);

/* A record that such a move made goes to the end, when the same arrival comes to the trip's own rows. */
void records_requeue(Work *work, const char *trip, int64_t arrival);

/* Gives each a NEW record that sends it even if nothing has changed, and has the job run at once. */
bool records_send_again(Hub *hub, const Flow *flow, const Strs *trips, const char *who, GError **error);

/* Counts each trip with an unrendered record as one that the warehouse may know. */
void records_doubt(Work *work);

/* The keys of the trips that a person may mean by `name`: SCHEDULE/ID, or an id alone. */
Strs records_find_trips(Work *work, const char *name);

/* The keys of the trips that have yet to leave, of those that the warehouse knows or should. */
Strs records_trips_to_come(Work *work);

typedef struct {
    RecordStatus status;
    const Strs *trips; /* NULL for all. */
    int64_t limit;
    int64_t before_round, before_id; /* Without `trips`: only those before this record, unless these are 0. */
} RecordFilter;

/* The latest, oldest first, as an array. */
json_t *records_list(Work *work, const RecordFilter *filter);
