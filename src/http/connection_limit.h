/* Keeps slow and idle clients from using up the server: when it is full, a new connection takes the place of
 * the one that has gone longest without progress. */
#pragma once

#include <glib.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct {
    unsigned room;
    pthread_mutex_t lock;
    GQueue slots; /* The stalest first. */
} ConnectionLimit;

/* With room for what the limit on open files allows, after raising that. */
ConnectionLimit connection_limit_new(void);

/* How many connections libmicrohttpd may hold: those that were dropped take a moment to go. */
unsigned connection_limit_hard(const ConnectionLimit *limit);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void connection_limit_notify(void *data, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode event);

typedef struct ConnectionSlot ConnectionSlot;

/* For the thread that watches the connection. It lasts as long as that does. */
ConnectionSlot *connection_slot(struct MHD_Connection *connection);

/* It has made progress. While it `waits_for_us`, and not for its client, it is not dropped. */
void connection_limit_touch(ConnectionLimit *limit, ConnectionSlot *slot, bool waits_for_us);
