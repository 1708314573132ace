/* A stored house takes what a message says of it, field by field, by the rules of engine/records/revision.h.
 */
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

/* The records of `news` have the message's rank. */
RevisedHouse house_revise(const House *house, const House *prepared, const Message *message, Arena *arena);
