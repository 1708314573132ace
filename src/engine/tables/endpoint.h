/* What the store knows of an endpoint: who it is, and whether it works. */
#pragma once

#include "config/config.h"

/* Gives each of a flow's endpoints in one role its id. An endpoint is known by its side, URL and receivers.
 * Where just one has gone and one has come, a source is the same under a new URL, and a destination under a
 * new query, or under a new path in the same `url_file`. */
void endpoints_enrol(Tx *tx, const Flow *flow, Role role);

/* The one that a row of the store stands for; or NULL. A row whose `receivers` are NULL fits any, but then
 * stands for none if several fit. */
Endpoint *endpoints_find(const Endpoints *endpoints, const char *identity, const char *receivers);

/* Its URL as shown, and what tells it from any other of its flow and role that shows the same. */
const char *endpoint_label(const Endpoint *endpoint, Arena *arena);

/* For a flow that has left the configuration: ends its endpoints' alerts. */
void endpoints_retire(Tx *tx, const char *flow);

/* Records that it works, and raises or ends its alert. */
void endpoint_note_success(Tx *tx, const Endpoint *endpoint);
void endpoint_note_trouble(Tx *tx, const Endpoint *endpoint, const char *cause, int64_t retry_at);
void endpoint_end_trouble(Tx *tx, const Endpoint *endpoint);
void endpoint_end_trouble_by_id(Tx *tx, const char *flow, int64_t id);

enum { POLL_RECORD_AGE = 20 * G_TIME_SPAN_SECOND };

typedef struct {
    bool paused; /* By a person, or since the current configuration has the endpoint otherwise. */
    bool in_trouble;
    bool poll_is_old;     /* Not every look is recorded, since each record costs a sync. */
    int64_t added;        /* When it came into the configuration; 0 if long ago. */
    int64_t n_too_old;    /* Items that a source leaves, since they are from long before that. */
    bool follows_backlog; /* See engine/deliver/backlog.h. */
    int64_t n_changes;    /* How often a person has paused it, resumed it or changed what waits for it. */
} EndpointState;

EndpointState endpoint_state(Tx *tx, const Endpoint *endpoint);
int64_t endpoint_last_success(Tx *tx, const Endpoint *endpoint);
void endpoint_note_poll(Tx *tx, const Endpoint *endpoint);
void endpoint_note_too_old(Tx *tx, const Endpoint *endpoint, int64_t count);

enum { TIMERS_A_COMMIT = 1000 };

/* Makes some of its deliveries that wait after a failure due now. Returns whether that was all of them. */
bool endpoint_clear_timers(Tx *tx, int64_t id);

/* The subject of its alert. Those about one of its items add a space and the item's name. */
const char *endpoint_subject(int64_t id, Arena *arena);
const char *endpoint_item_subject(const Endpoint *endpoint, Str name, Arena *arena);

/* How long to wait after so many failures in a row: 1 s, doubling up to `max_backoff`, less some jitter. */
int64_t endpoint_backoff(const Endpoint *endpoint, int64_t failures);

/* How long the server asked to be left alone in the connector's last call, up to an hour; or 0. */
int64_t endpoint_asked_wait(const Endpoint *endpoint, void *connector);

/* Signs in with a connection of its own, taking and sending nothing. */
bool endpoint_check(const Endpoint *endpoint, GError **error);
