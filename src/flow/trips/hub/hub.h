/* The flow in a hub.
 *
 * 1. A trip keeps its `view`: what the file would have said about it when it was last looked at. Whatever
 * makes that differ gives it a control record, in the same transaction.
 * 2. Records belong to a round, which becomes at most one file. Those of the open round are NEW. Closing it
 * makes them PROCESSING, and from then on a change goes to the next.
 * 3. The job closes a round, renders it a page at a time and then sends it, each in a short transaction. No
 *    message runs between those, so a file shows the trips at one moment.
 * 4. A file takes its number and is queued in one transaction, and all files have one key, so they leave in
 * order.
 * 5. A trip keeps the edition that the warehouse has for it. Which trip has an id or an order number is
 * settled from those for a whole round, as it closes.
 * 6. Trips are rendered by the customers in the store, on which all nodes agree.
 * 7. All of that goes by the flow's own settings. A partner's side gets a copy of each file, under the same
 *    number, which is written from the editions as the file is sent. */
#pragma once

#include "engine/flow.h"
#include "flow/trips/rules/render.h"

typedef struct {
    bool enabled;
    int64_t interval, first_sequence, sequence_width;
    const char *filename, *loads_to;
    TripRules rules;
} TripSettings;

/* The job's marks, as alerts name them. */
#define NEXT_FILE STR("the next trip file")
#define WAITING_TRIPS STR("the trips that wait for others to leave")
#define STALE_TRIPS STR("the trips of changed customers")

/* All files have this key, so that they leave in strict order. */
#define FILE_KEY STR("trip files")

/* The remark on a sheet that has no trip of the flow's depot. */
#define FOREIGN_SHEET "foreign"

static inline const TripSettings *trips_settings(const Work *work)
{
    return work->settings;
}

static inline const TripSettings *trips_settings_of(const Side *side)
{
    return side_settings(side);
}

void trips_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
void trips_prepare(const void *settings, Message *message, Arena *arena);
void trips_apply(Work *work, Message *const *messages, size_t n);
void *trips_compute(Work *work, Mark *marks, size_t n);
void trips_publish(Work *work, const void *data);
void trips_enrol(Work *work);
const char *trips_describe(Work *work, Str key);
const char *trips_owner(Work *work, Str key);
Ints trips_needs(Tx *tx, const Ints *messages);
bool trips_prune(Work *work, Pruning *pruning);

extern const struct Route *const trips_routes[];

/* Has the job make a file within the flow's interval. */
void trips_ask_for_file(Work *work);
