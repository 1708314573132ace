/* Loads and jobs in the store. */
#pragma once

#include "flow/epod/hub/hub.h"
#include "flow/epod/rules/put.h"

/* A workset with these loads and the jobs of their present days. */
Workset workset_fetch_loads(Work *work, const Strs *loads);
Workset workset_fetch_load(Work *work, const char *load);

/* The same for a load that must be there, which it returns. It fails the transaction if there is none. */
Load *workset_need_load(Work *work, const char *id, Workset *set);

/* A workset with those of these loads that have ended jobs on a day that they have left, as they were then.
 */
Workset workset_fetch_past(Work *work, const Strs *loads, const char *day);

/* A workset with one attempt at a job, or for 0 the latest, and its load. Returns it, or NULL. */
Job *workset_fetch_job(Work *work, const char *id, int64_t attempt, Workset *set);

/* A workset with all that a plan for this load may bear on. */
Workset workset_fetch_for_plan(Work *work, const PlanRequest *request);

/* Writes what has changed, and watches over the locks that were taken or ended. The cases of new claims
 * belong to `message`, which is NULL for a change that is no plan. */
void workset_save(Work *work, Workset *set, const Message *message);

/* Adds loads with only what a device is told of, and without jobs. Such a workset is not saved. */
void workset_add_headings(Workset *set, Rows rows);

/* For that: a query that lacks its condition. */
#define HEADING_COLUMNS "id, driver, vehicle, day, deleted, stamp, planned, seen, contact, owner"
#define HEADINGS_WHERE "SELECT " HEADING_COLUMNS " FROM epod_loads WHERE "

/* For a query that has `epod_days d`: whether the load kept any job on that day. */
#define HAS_PAST_JOBS                                                                                        \
    "EXISTS (SELECT 1 FROM epod_attempts WHERE flow = d.flow AND load_id = d.id AND past = 1 AND day = "     \
    "d.day)"

bool load_was_ever_with(Work *work, const char *load, const char *driver);

/* Those of the messages that are a proof, or last set a load. */
Ints epod_needs(Tx *tx, const Ints *messages);
