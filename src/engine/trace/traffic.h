/* What each flow did in each hour, so that no report has to count finished work. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t handled, refused; /* Messages. */
    int64_t delivered;
} Traffic;

void traffic_add(Tx *tx, const char *flow, Traffic traffic);

/* Since the store was made. It is kept as the hour 0. */
Traffic traffic_total(Tx *tx, const char *flow);

/* Fills `hours` with those from `first` on. An hour's number is a time divided by G_TIME_SPAN_HOUR. */
void traffic_by_hour(Tx *tx, const char *flow, int64_t first, Traffic *hours, int64_t n_hours);
