/* One look at all that a source offers: what has settled is stored, and then removed from there. */
#pragma once

#include "engine/schedule/worker.h"

/* What the looks so far have shown. */
typedef struct Listing Listing;

Listing *listing_new(void);
void listing_free(Listing *listing);

typedef struct {
    int64_t next_ready; /* When an item will have settled, or rested after a failure; or NEVER. */
    bool any_missing;   /* An item had changed or gone when it was read. */
    bool is_quiet;      /* There is nothing to do until the listing changes. */
} LookOutcome;

/* For a step of the source's worker. */
bool look_and_take(Worker *worker, Listing *listing, LookOutcome *outcome, GError **error);

/* Whether the source offers just what it did at the last look. It needs neither the claim nor the store. */
bool listing_is_unchanged(Listing *listing, Worker *worker);
