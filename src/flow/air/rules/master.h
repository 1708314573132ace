/* A master air waybill, as its houses add up to it. */
#pragma once

#include "flow/air/rules/house.h"
#include "flow/air/rules/weight.h"

#define MASTER_ROUTE_DIFFERS "master-route-differs"

typedef struct {
    Str origin, destination;
} Airports;

/* From the two in one, as in FRAJFK. */
Airports master_airports_of(Str route);

/* What a house with a MAN and a GDS carries, and where to; or the same for all of a master's. */
typedef struct {
    Airports route;
    int64_t pieces;
    Weight weight;
    WeightUnit unit;
} Consignment;

typedef struct {
    Consignment total;
    const House *first;     /* In text order, of those that count. NULL if none does. */
    const House *dissenter; /* One that gives the master another route than `total` has; or NULL. */
} Master;

/* A weight that an operator entered ends with its own unit, as in 45.4K. Any other is in the MAN's. */
typedef struct {
    Str number; /* Empty without a GDS. */
    WeightUnit unit;
} HouseWeight;

HouseWeight house_weight(const House *house);

/* Kilograms without a MAN. */
WeightUnit house_manifest_unit(const House *house);

/* False if the house lacks its MAN or its GDS. Its route ends at the onward airport, if it has one. */
bool house_consignment(const House *house, Consignment *consignment);

/* `houses` are all that the master has, in text order. It takes the unit of the first that counts. */
Master master_add_up(const House *houses, size_t n);

/* Settles the route, whatever the houses say. */
void master_choose_route(Master *master, Airports route);

/* The different routes that the houses give their master, such as FRAJFK. */
Strs master_routes(const House *houses, size_t n, Arena *arena);

/* Whether the master has one route. If not, adds an error that lists them. */
bool master_check_route(const Master *master, const House *houses, size_t n, Problems *problems);
