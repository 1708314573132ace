/* For a route that changes a flow's data: the change becomes an arrival, so that it has the same order,
 * record and promises as a file. */
#pragma once

#include "http/route.h"

/* Stores `body`, which is a PUT or a DELETE of one record as JSON, as an arrival of the request's flow. It
 * answers with what came of it, or with 202 if that is not known within a moment. A refusal for the sender's
 * rights is 403.
 *
 * That happens once the route's `handle` has returned, and holds no thread. So this is the last thing that
 * `handle` does, and `name` and `deed` must last as long as the request. */
void request_submit_change(Request *request, const char *name, Str body, const char *deed);

/* The request's If-Match and If-None-Match. request_submit_change stores them as the arrival's headers, for
 * the flow to check in the transaction that applies the change. */
Headers request_conditions(const Request *request);

/* The flow's error for a change whose condition is not met. A caller who is still waiting gets 412, and the
 * case is discarded; after a 202 it stays, since nobody has been told. */
extern const ProblemDef CHANGED_MEANWHILE;

/* Stores an act, and answers as request_submit_change does. */
void request_submit_act(Request *request, const char *name, Str body);

/* arrival_add, and for a person's file, an operator's edit or a file sent for a partner a line in the audit
 * trail, which tells the `deed`. */
void request_store_arrival(Tx *tx, const Request *request, Incoming *incoming, const char *deed);

/* Answers for an arrival that clashes with its Idempotency-Key. */
void request_refuse_clash(Request *request);
