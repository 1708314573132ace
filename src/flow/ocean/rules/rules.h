/* The settings that the command and a hub share. */
#pragma once

#include "flow/ocean/rules/fact.h"

typedef enum { CARGO_EMPTY, CARGO_FULL, CARGO_ALL } Cargo;

/* A layout, and the kind of fact that it gives. */
typedef struct {
    FactKind kind;
    Reading reading;
    size_t n_fields;
    int field_of[MAX_FACT_FIELDS]; /* The layout's, for each of the kind's; or -1. */
} SheetKind;

typedef struct {
    Cargo cargo;
    const char *default_operator, *as_of;
    int64_t pool_length, delay_stops, baseline_months;

    /* In seconds, once they have been read. */
    int64_t repeat_within, unscheduled_after, max_gap, max_voyage_gap, max_transit, near_actual,
        near_estimate, stop_gap;

    Reading reading;
    SheetKind sheets[N_SHEET_KINDS + 1]; /* By kind; and then that of `layout`, if there is one. */
    size_t n_sheets;
} OceanRules;

extern const Shape ocean_rules_shape;

/* In seconds. `now` is in microseconds. */
int64_t rules_as_of(const OceanRules *rules, int64_t now);

/* The first day whose loads are in the baseline. */
int64_t rules_first_day(const OceanRules *rules, int64_t as_of);
