/* Keeps slow and idle clients from using up the server: when it is full, a new connection takes the place of
 * the one that has gone longest without progress. Only the thread that watches the connections uses this. */
#pragma once

#include <glib.h>
#include <microhttpd.h>
#include <stdbool.h>

typedef struct {
    unsigned room;
    GQueue members; /* The stalest first. */
} Crowd;

/* With room for what the limit on open files allows, after raising that. */
Crowd crowd_new(void);

/* How many connections libmicrohttpd may hold: those that were dropped take a moment to go. */
unsigned crowd_limit(const Crowd *crowd);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void crowd_notify(void *data, struct MHD_Connection *connection, void **slot,
                  enum MHD_ConnectionNotificationCode event);

/* The connection has made progress. */
void crowd_touch(Crowd *crowd, struct MHD_Connection *connection);
