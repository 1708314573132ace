/* The routes that every hub has. Each list ends with NULL. A route checks its request and calls the engine or
 * ops/. */
#pragma once

#include "http/route.h"

#define API "/api/v1"

extern const Route *const access_routes[];
extern const Route *const delivery_routes[];
extern const Route *const flow_routes[];
extern const Route *const hospital_routes[];
extern const Route *const page_routes[];
extern const Route *const session_routes[];
extern const Route *const trace_routes[];

/* Finds the item whose id is the first operand, and sets `flow` if that is configured. Returns the id, or 0
 * after refusing. */
int64_t request_reach(Tx *tx, Request *request, TraceKind kind);

/* The argument `flow`, which must name one that the caller may use. */
const char *request_need_flow(Tx *tx, Request *request);

/* Answers 202 with the id of what was queued, or else with the error, which it takes. */
void request_conclude_queued(Request *request, int64_t id, GError *error);
