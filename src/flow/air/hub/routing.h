/* What a side's `takes` goes by: the attributes of a master's FHLs. */
#pragma once

#include "flow/air/hub/masters.h"

/* Ends with NULL. */
extern const char *const routing_attribute_names[];

typedef struct {
    Str master;
    Airports route;
    Str carrier; /* Empty while no house names one. */
    Headers attributes;
} Routing;

/* A master flies with one carrier. It keeps the one that it had while any house still names that, so that one
 * agent's sheet cannot send the others' FHLs to another airline. Otherwise it is the commonest. */
Routing routing_of_master(const StoredMaster *stored, const Master *master, const Houses *live, Arena *arena);

/* An FHL of the master, as far as `takes` looks at it. `key` is its house's, or else the master's number. */
Output routing_output(const Routing *routing, Str key, const char *owner, Arena *arena);

/* The name of an FHL's file. */
const char *routing_file_name(const char *sequence, Str key, Arena *arena);

/* A house that names another carrier than its master's, and would get other receivers by that, as in "house
 * H1 names UA". NULL if there is none. */
const char *routing_find_other_carrier(Work *work, const Routing *routing, const StoredHouses *houses);
