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
    GQueue members; /* The stalest first. */
} Crowd;

/* With room for what the limit on open files allows, after raising that. */
Crowd crowd_new(void);

/* How many connections libmicrohttpd may hold: those that were dropped take a moment to go. */
unsigned crowd_limit(const Crowd *crowd);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void crowd_notify(void *data, struct MHD_Connection *connection, void **slot,
                  enum MHD_ConnectionNotificationCode event);

typedef struct Member Member;

/* For the thread that watches the connection. It lasts as long as that does. */
Member *crowd_member(struct MHD_Connection *connection);

/* It has made progress. While it `waits_for_us`, and not for its client, it is not dropped. */
void crowd_touch(Crowd *crowd, Member *member, bool waits_for_us);
