/* Loads and jobs in the store. */
#pragma once

#include "flow/epod/hub/hub.h"

extern const char *const epod_migrations[];

/* A desk with these loads and all their jobs, and these further jobs with their loads. */
Desk desk_fetch(Work *work, const Strs *loads, const Strs *jobs);

/* The same for one of each. Either may be NULL. */
Desk desk_fetch_one(Work *work, const char *load, const char *job);

/* Writes what has changed, and watches over the locks that were taken or ended. */
void desk_save(Work *work, const Desk *desk);

/* Without jobs. */
void desk_add_loads(Desk *desk, Rows rows);

/* For that: a query that lacks its condition. */
#define LOADS_WHERE                                                                                          \
    "SELECT id, driver, vehicle, day, deleted, stamp, planned, seen, contact, arrival FROM epod_loads "      \
    "WHERE "

bool stored_was_drivers(Work *work, const char *load, const char *driver);

/* Those of the messages that are a proof, or last set a load. */
Ints epod_needs(Tx *tx, const Ints *messages);

/* A restore may have taken stamps back, so every device must get everything again. */
void epod_restored(Tx *tx);
