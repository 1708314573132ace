/* How flows and their endpoints stand, as the store has it. A flow stays there after it has left the
 * configuration. */
#pragma once

#include "store/db.h"

/* The names of all flows, in order. */
Strs stats_flows(Tx *tx);

typedef struct {
    const char *kind; /* Empty for a flow that no hub has run. */
    bool paused;
    bool number_in_doubt;   /* It was restored, so it may have sent files that the store does not know. */
    int64_t oldest_waiting; /* When the first of its waiting messages arrived; 0 if none waits. */
} FlowStats;

FlowStats stats_of_flow(Tx *tx, const char *flow);

typedef struct {
    int64_t id;
    const char *role, *url, *identity;
    const char *partner;   /* Whose side it is on; or NULL. */
    const char *receivers; /* NULL in a row from before they were kept. */
    bool paused, retired, has_backlog;
    int64_t last_poll, last_success, failing_since, retry_at;
    const char *error; /* Of its last try; or NULL. */
    int64_t n_too_old;
} EndpointStats;

typedef LIST_OF(EndpointStats) EndpointStatsList;

/* Every endpoint that the flow has had. Those whose `receivers` are NULL come last. */
EndpointStatsList stats_of_endpoints(Tx *tx, const char *flow);

typedef enum { STATS_MESSAGES, STATS_DELIVERIES } StatsSubject;

/* A flow's messages or deliveries in one state. It reads an index entry for each. */
int64_t stats_count(Tx *tx, StatsSubject subject, const char *flow, const char *state);

/* Stops counting at 100,000, so it costs the same in any store. */
int64_t stats_count_capped(Tx *tx, StatsSubject subject, const char *flow, const char *state);

/* Jobs that wait for their time, and that `run` would bring forward. */
int64_t stats_count_jobs(Tx *tx, const char *flow);

/* Whether any of its messages or deliveries waits, or is in the hospital. */
bool stats_has_unfinished(Tx *tx, const char *flow);

/* Whether no flow has anything unfinished or failing. */
bool stats_all_clear(Tx *tx);

/* When the latest arrival of any flow came; 0 if there is none. */
int64_t stats_last_arrival(Tx *tx);
