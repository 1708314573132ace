/* For a route that changes a flow's data: the change becomes an arrival, so that it has the same order,
 * record and promises as a file. */
#pragma once

#include "http/route.h"

/* Stores `body`, which is one message, as an arrival of the request's flow. It answers with what came of it,
 * or with 202 if that is not known within a moment. It blocks. `deed` is for the audit trail. */
void request_submit(Request *request, const char *name, Str body, const char *deed);

/* arrival_add, and for a person a line in the audit trail. */
void request_store_arrival(Tx *tx, const Request *request, Incoming *incoming);

/* Answers for an arrival that clashes with its Idempotency-Key. */
void request_refuse_clash(Request *request);
