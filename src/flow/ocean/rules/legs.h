/* From moves and deltas to legs. */
#pragma once

#include "flow/ocean/rules/history.h"

/* Why a move is an exception. */
typedef enum {
    FAULT_NONE,
    UNSCHEDULED_VESSEL,
    NO_ORIGIN,
    NO_DESTINATION,
    NO_LOAD,
    NO_DISCHARGE,
    BAD_PIN,
    TOO_MANY_UNITS,
    AFTER_SEAL,
} MoveFault;

/* How a call was chosen. The passes stand in their order. */
typedef enum { RULE_NONE, RULE_SITE, RULE_POOL, RULE_OMITTED_SITE, RULE_OMITTED_POOL, RULE_PINNED } MatchRule;

typedef enum {
    LEG_OF_BOX,
    LEG_OF_DELTA, /* It stands for its row, and counts nowhere. */
    LEG_OF_UNIT,  /* One of a delta's boxes. */
} LegKind;

/* One box on one vessel. Arrays are by End. A discharge with no load is a leg that counts nowhere. */
typedef struct {
    Move moves[2]; /* Either may be MOVE_NONE. */
    const PortCall *calls[2], *runners_up[2];
    Line *line;
    int32_t delays[2];
    uint8_t rules[2], kind; /* Of MatchRule, and a LegKind. */
    uint32_t pins;          /* Which of the reconciliation's it has; or 0. See pins.h. */
} Leg;

static inline bool leg_has(const Leg *leg, End end)
{
    return leg->moves[end].kind != MOVE_NONE;
}

/* The load; or else the discharge. */
static inline const Move *leg_first(const Leg *leg)
{
    return &leg->moves[!leg_has(leg, ORIGIN)];
}

typedef struct {
    Leg *items;
    size_t n;
} LegRun;

typedef struct {
    LIST_OF(LegRun) runs;   /* Together they are in the order of legs.csv. */
    LIST_OF(Move) left_out; /* Each has its omission. */
    UnappliedList unapplied;
    int64_t next_move; /* The time of the first that waits; or 0. */
} Legs;

/* Uses up the ledger's moves, and adds to the world's trespasses. Unless it `explains`, the only ones that it
 * lists as left out are the late. */
Legs legs_make(World *world, const Ledger *ledger, int64_t as_of, bool explains);

/* For that: adds the first run. */
void legs_add_deltas(Legs *legs, World *world, const Ledger *ledger, int64_t as_of);
