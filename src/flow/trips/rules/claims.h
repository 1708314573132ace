/* The warehouse knows a trip only by its id, and an order only by its number. This settles who has each.
 *
 * 1. Of the trips with one id that have orders and have not left, the earliest to depart has it. The others
 *    fail.
 * 2. Nothing is sent for a trip that would replace or empty another under its id.
 * 3. Among trips that have not left, an order number stands for one reference: the one that the warehouse
 *    has, or else that of the earliest to depart. A trip that needs it for another fails.
 * 4. A trip that fails stays at the warehouse as it was last sent, less the orders that it has lost.
 * 5. Between owners it is first come, first served. What the warehouse has for one's trip, or else what that
 *    was the first to need, a partner's may not take: neither the id, by departing earlier, nor an order
 *    number, by having the same reference. */
#pragma once

#include "flow/trips/rules/render.h"

typedef struct Claimant Claimant;
struct Claimant {
    const Trip *trip;  /* Its orders are not looked at. */
    Edition wanted;    /* The trip as it is now. */
    Edition sent;      /* What the warehouse has for it. */
    Edition remaining; /* That, less the orders that are no longer on it. */
    bool is_sound;     /* Nothing in the trip itself keeps it from being sent. */
    bool is_due;       /* It is to be sent if it can be. */
    bool is_confined;  /* Its owner may change only its own records. */
    Ints needed_since; /* For each of `wanted`'s drops, its Placing's `since`. Empty if owners do not matter.
                        */

    /* Results. */
    bool goes;             /* It is sent as it is now, with its orders. */
    Problems objections;   /* Why it fails, if that is for another trip's sake. */
    int64_t waits_until;   /* When that trip will have left; or 0. */
    const Claimant *heir;  /* The trip that goes under its id, and so replaces it at the warehouse. */
    const Claimant *rival; /* A trip for whose sake nothing may be sent under its id. */

    /* What it waits for that another owner's trip has. */
    bool yields_id;
    Orders yielded_numbers;
};

typedef LIST_OF(Claimant *) Claimants;

/* `claimants` must have all trips that may bear on those that are due: those of the same id that have orders,
 * here or at the warehouse, and those for which the warehouse has one of their numbers. A trip that comes to
 * have its id is made due. */
void claims_settle(const Renderer *renderer, const Claimants *claimants, int64_t now);

/* The latest `depart` of a trip that has left. */
const char *claims_horizon(const TripRules *rules, int64_t now, Arena *arena);

/* For one that has a rival and no objections: why it is not sent, as a sentence. */
const char *claimant_excuse(const Claimant *claimant, Arena *arena);
