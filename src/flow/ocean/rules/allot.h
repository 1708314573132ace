/* OTTs, and which line each leg counts on. */
#pragma once

#include "flow/ocean/rules/match.h"

/* Reads the ledger's plans and sealed counts, and matches each OTT to its origin call. */
void otts_load(World *world, const Ledger *ledger);

/* Makes a blank one if the OTT has none of that type. */
Line *ott_need_line(Ott *ott, const Name *type, Arena *arena);

/* NULL if it has none, or that is cancelled. */
Line *ott_line(const Ott *ott, const Name *type);

/* For sorting pointers to OTTs by id. */
int ott_compare(const void *a, const void *b);

/* Counts one vessel's legs, which have an origin and stand in the order of their loads. */
void allot(const World *world, const VesselLegs *legs, Arena *arena);
