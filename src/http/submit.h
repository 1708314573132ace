/* For a route that changes a flow's data: the change becomes an arrival, so that it has the same order,
 * record and promises as a file. */
#pragma once

#include "http/route.h"

/* Stores `body`, which is a PUT or a DELETE of one record as JSON, as an arrival of the request's flow. It
 * answers with what came of it, or with 202 if that is not known within a moment. It blocks. */
void request_submit_change(Request *request, const char *name, Str body, const char *deed);

/* Stores an act, and answers as request_submit_change does. */
void request_submit_act(Request *request, const char *name, Str body);

/* arrival_add, and for a person's file or an operator's edit a line in the audit trail, which tells the
 * `deed`. */
void request_store_arrival(Tx *tx, const Request *request, Incoming *incoming, const char *deed);

/* Answers for an arrival that clashes with its Idempotency-Key. */
void request_refuse_clash(Request *request);
