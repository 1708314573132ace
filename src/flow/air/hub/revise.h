/* A stored house takes what a message says of it, field by field, by the rules of engine/records/revision.h.
 *
 * A guest is a partner that changes another's house, such as a warehouse that weighs. Its files and the
 * owner's each change only what differs from their own last word, so a repeat of either undoes nothing of the
 * other's. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/house.h"

/* A field that an operator had set, and a file has changed. */
typedef struct {
    Place place;
    Str former;
} OverruledField;

typedef struct {
    House house;
    bool changed;
    Strs left_alone; /* The slots of records that the message would change, but a later one gave. */
    LIST_OF(OverruledField) overruled;
} RevisedHouse;

/* The records of `prepared` have the message's rank. `owner` is the house's until now. */
RevisedHouse house_revise(const House *house, const char *owner, const House *prepared,
                          const Message *message, Arena *arena);
