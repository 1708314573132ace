/* Calls that people have chosen. A pin belongs to the leg whose load is nearest to its time, give or take
 * what a repeat may move that. */
#pragma once

#include "flow/ocean/rules/legs.h"

typedef struct {
    const Fact *fact;
    Moment load_time;
    End end;
    const Name *call; /* NULL takes a pin out. */
    const Leg *leg;   /* NULL if it finds none. */
    bool is_replaced; /* By a later one for that end of the leg. */
} Pin;

/* By End. Either may be NULL. */
typedef struct {
    Pin *ends[2];
} LegPins;

typedef struct {
    LIST_OF(Pin *) all;
    LIST_OF(LegPins) of_legs; /* By a leg's `pins`, less one. */
} Pins;

/* Gives the legs their pins, and notes those that cannot be applied. */
Pins pins_place(World *world, const Ledger *ledger, Legs *legs);

/* The id of the call that a person has chosen; or NULL. */
static inline const Name *pins_find(const Pins *pins, const Leg *leg, End end)
{
    const Pin *pin = leg->pins ? pins->of_legs.items[leg->pins - 1].ends[end] : NULL;
    return pin ? pin->call : NULL;
}

/* When its leg was loaded; or with none, its own time. */
static inline int64_t pin_loaded(const Pin *pin)
{
    return pin->leg ? pin->leg->moves[ORIGIN].time : pin->load_time.seconds;
}

/* Whether it chooses a call, and nothing later has taken its place. */
static inline bool pin_stands(const Pin *pin)
{
    return pin->call && !pin->is_replaced;
}
