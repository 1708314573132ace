/* One signed-in connection to a broker, with its heart-beats.
 *
 * It has no thread, so the heart beats only while it is being read. Every failure is ERROR_AWAY, and leaves
 * it good only for closing. */
#pragma once

#include "connector/stomp/dialect.h"
#include "connector/stomp/frame.h"
#include "connector/stomp/options.h"

typedef struct Broker Broker;

/* FRAME("ACK", {"id", id}) */
#define FRAME(command, ...)                                                                                  \
    (&(Frame){command, {(Header[]){__VA_ARGS__}, sizeof((Header[]){__VA_ARGS__}) / sizeof(Header)}})

/* `client_id` may be NULL. */
Broker *broker_open(const StompAddress *address, const ConnectorSetup *setup, const char *client_id,
                    GError **error);

const Dialect *broker_dialect(const Broker *broker);

/* One that has not failed waits a moment for the broker to have read all, and to have let go of it. */
void broker_close(Broker *broker);

/* Frames leave together, at the next flush. */
void broker_queue(Broker *broker, const Frame *frame);
bool broker_flush(Broker *broker, GError **error);

/* Gives the next frame, or NULL if none has begun when the steady clock reads `until`. An ERROR is a
 * failure. */
bool broker_read(Broker *broker, int64_t until, Arena *arena, Frame **frame, GError **error);

/* Gives the next frame, which must begin within the timeout. `stoppable` is as for access_yields_to_stop. */
bool broker_await(Broker *broker, const ConnectorSetup *stoppable, Arena *arena, Frame **frame,
                  GError **error);

/* It must next be read when its descriptor is readable, or at this time of the steady clock: for a
 * heart-beat, or at once if it may hold bytes that have left the socket. */
int broker_descriptor(const Broker *broker);
int64_t broker_next_due(const Broker *broker);
