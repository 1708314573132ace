/* Loads as the office sees them. docs/openapi.yaml has the forms. */
#pragma once

#include "flow/epod/hub/hub.h"

/* What a PUT would send, with each job's status. */
json_t *load_as_sent(const Desk *desk, const Load *load);

/* For a dispatcher: with its locks, its results and what its driver's device has. */
json_t *load_in_detail(Work *work, const Desk *desk, const Load *load);

/* A job with its status, load and driver; or JSON's null. */
json_t *job_now(Work *work, const char *id);
