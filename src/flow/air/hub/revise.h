/* A stored house takes what a message says of it, field by field, by the rules of engine/records/revision.h.
 * guest.h has those for a partner that changes another's house. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/house.h"

/* A field that an operator or a guest had set, and a file has changed. */
typedef struct {
    Place place;
    Str former;
    bool by_guest;
} OverruledField;

typedef struct {
    House house;
    bool changed;
    Strs left_alone; /* The slots of records that the message would change, but a later one gave. */
    LIST_OF(OverruledField) overruled;
} RevisedHouse;

/* The records of `prepared` have the message's rank. `owner` is the house's once the message has run. */
RevisedHouse house_revise(const House *house, const char *owner, const House *prepared,
                          const Message *message, Arena *arena);
