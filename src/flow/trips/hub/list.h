/* The list of a flow's trips. */
#pragma once

#include "flow/trips/hub/hub.h"
#include "store/page.h"

/* At most one is set. The first two list by name, and the rest by departure, latest first. */
typedef struct {
    const char *schedule;
    const char *id;  /* Its start. */
    const char *day; /* The start of the departure: 2027-01-12. */
    bool failed;
} TripFilter;

/* A page, whose `after` is a trip's key. */
json_t *trips_list(Work *work, const TripFilter *filter, const Page *page);
