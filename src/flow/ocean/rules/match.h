/* Which call a move belongs to. docs/ocean.md has the rules. */
#pragma once

#include "flow/ocean/rules/pins.h"

typedef struct {
    const MovePlace *where;
    Span time;
    End end;
    const PortCall *origin; /* For a destination; or NULL. */
    enum { BY_PLAN, BY_STAY, BY_DELAYED_STAY } basis;
    int64_t delay;
} CallQuery;

typedef struct {
    const PortCall *call, *runner_up; /* Either may be NULL. */
    MatchRule rule;
} CallMatch;

CallMatch match_call(const OceanRules *rules, const CallQuery *query);

static inline Span move_span(const Move *move)
{
    return (Span){move->time, move->time + (move->whole_day ? DAY_SECONDS - 1 : 0)};
}

/* One vessel's. */
typedef struct {
    Leg **items;
    size_t n;
} VesselLegs;

/* For a loop over them, since they lie far apart. */
static inline Leg *legs_step(const VesselLegs *legs, size_t i)
{
    enum { AHEAD = 8 };
    prefetch(legs->items[MIN(i + AHEAD, legs->n - 1)], sizeof(Leg));
    return legs->items[i];
}

/* Sets the legs' delays. */
void stops_find_delays(const OceanRules *rules, const VesselLegs *legs);

/* Sets the leg's calls, and the faults of its moves. */
void match_leg(const World *world, const Pins *pins, Leg *leg);
