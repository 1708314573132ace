/* One whole reconciliation. */
#pragma once

#include "flow/ocean/rules/match.h"

typedef struct {
    World *world;
    Legs legs;
    Pins pins;
    VesselLegs *by_vessel; /* By its number: all of its legs, in the order of their first moves. */
    int64_t as_of;
    int64_t first_day; /* Of the baseline. */
    int64_t seal;      /* Legs that were loaded before it count by the ledger's sealed facts alone. */
    size_t n_exceptions;
} Reconciliation;

/* It lies in `arena`, and points into the ledger, whose moves it uses up. */
Reconciliation reconcile(const OceanRules *rules, const Ledger *ledger, int64_t as_of, int64_t seal,
                         Arena *arena);

static inline bool leg_has_cargo(const Leg *leg, Cargo cargo)
{
    return cargo == CARGO_ALL || leg_first(leg)->goods->empty == (cargo == CARGO_EMPTY);
}

static inline bool leg_cargo_counts(const Reconciliation *self, const Leg *leg)
{
    return leg_has_cargo(leg, self->world->rules->cargo);
}

/* Whether legs.csv has it. */
static inline bool leg_is_listed(const Reconciliation *self, const Leg *leg)
{
    const Move *load = &leg->moves[ORIGIN];
    return leg_has(leg, ORIGIN) && leg->kind != LEG_OF_DELTA && load->fault != UNSCHEDULED_VESSEL &&
           load->time >= self->seal && leg_cargo_counts(self, leg);
}

static inline bool move_is_exception(const Reconciliation *self, const Leg *leg, End end)
{
    const Move *move = &leg->moves[end];
    return move->fault && leg->kind != LEG_OF_UNIT && move->time >= self->seal && leg_cargo_counts(self, leg);
}
