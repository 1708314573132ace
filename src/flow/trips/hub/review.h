/* Looks again at the trips that changed customers, or a changed depot, may bear on. */
#pragma once

#include "flow/trips/hub/hub.h"

typedef struct {
    const char *trip;
    Str view;
    bool changed;
    bool is_too_late; /* The trip has left, and the warehouse would pick its orders for nothing. */
} ReviewedTrip;

typedef LIST_OF(ReviewedTrip) Review;

/* The next page; empty when no trip is stale. */
Review review_compute(Work *work);
void review_publish(Work *work, const Review *review);
