/* One try at one delivery, and what the store learns from it. */
#pragma once

#include "engine/schedule/worker.h"

typedef struct {
    Parcel parcel; /* Its arena holds the attempt too. */
    int64_t id, body;
    Str key;
    bool bundled;
    int64_t earlier;       /* How many attempts have failed before. */
    int64_t refused_since; /* When the first refusal came that was borne with patience; or 0. */
    bool stored_as_staged;
    Worker *sender;

    Str piece; /* These are for parcel_read. */
    int64_t piece_offset;
    Arena *piece_arena;
} Attempt;

/* Adds to `hand` the sender's deliveries that were due by `now`, up to `max` in all. */
void attempts_fetch(Tx *tx, Worker *sender, bool follows_backlog, int64_t now, size_t max, GPtrArray *hand);

/* When the first of the endpoint's deliveries is due that was not by `now`; or 0. */
int64_t attempts_next_due(Tx *tx, const Endpoint *endpoint, int64_t now);

void attempt_free(Attempt *attempt);

/* Records where parcels were staged. Fails with ERROR_STALE if another node has got there first. */
void attempts_record_staged(Tx *tx, const Endpoint *endpoint, Attempt *const *attempts, size_t n);

/* Whether another node has staged or finished the delivery since it was fetched. */
bool attempt_is_overtaken(Tx *tx, const Attempt *attempt);

/* Turns a refusal into a passing fault, for as long as the parcel's `patience` lasts. */
void attempt_bear_refusal(Attempt *attempt);

/* Records an attempt that has ended. One that failed waits before the next, unless `endpoint_waits`. */
void attempt_record(Tx *tx, const Endpoint *endpoint, const Attempt *attempt, bool endpoint_waits);
