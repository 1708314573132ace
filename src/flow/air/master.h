/* A master air waybill, as its houses add up to it. */
#pragma once

#include "flow/air/house.h"
#include "flow/air/weight.h"

/* What a house with a MAN and a GDS carries, and where to; or the same for all of a master's. */
typedef struct {
    Str origin, destination;
    int64_t pieces;
    Weight weight;
    WeightUnit unit;
} Consignment;

typedef struct {
    Consignment total;
    const House *first; /* In text order, of those that count. NULL if none does. */
} Master;

/* Where a MAN says that its house ends up. */
Str manifest_destination(const HouseRecord *manifest);

/* False if the house lacks its MAN or its GDS. */
bool house_consignment(const House *house, Consignment *consignment);

/* `houses` are all that the master has, in any order. It takes the airports and the unit of the first. */
Master master_add_up(const House *houses, size_t n);
