/* Loads as the office sees them. docs/openapi.yaml has the forms. */
#pragma once

#include "flow/epod/hub/hub.h"

/* What a PUT would send, with each job's status. */
json_t *load_as_sent(const Workset *set, const Load *load);

/* The name_folded of each user and token that can drive for the flow. */
GHashTable *known_drivers(Work *work);

/* For a dispatcher: with its locks, its results, its cases and what its driver's device has. */
json_t *load_in_detail(Work *work, const Workset *set, const Load *load, GHashTable *drivers);

/* An attempt at a job, or for 0 the latest, with its status, load and driver; or JSON's null. */
json_t *job_now(Work *work, const char *id, int64_t attempt);
