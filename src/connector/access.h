/* The options of every endpoint on another machine: how to sign in, whom to trust, how long to wait. */
#pragma once

#include "engine/connector.h"

typedef struct {
    const char *user, *password_file, *password_env;
    const char *ca_file;
    int64_t timeout;

    const char *cert_file, *key_file; /* The hub's own certificate, where a connector has options for one. */
} Access;

extern const Shape access_shape;

/* Gives NULL if the options name no password. It is read at each use, so that it can be replaced while the
 * hub runs. Fails with ERROR_AWAY. */
bool access_password(const Access *access, Arena *arena, const char **password, GError **error);

/* A long wait asks access_yields_to_stop this often. */
enum { ACCESS_STOP_LOOK = 250 * G_TIME_SPAN_MILLISECOND };

/* Whether to give up before `timeout`, since a stop waits for a server that has been silent for a while.
 * `stoppable` is the connector's setup; or NULL while to give up could lose or repeat a message. */
bool access_yields_to_stop(const ConnectorSetup *stoppable, int64_t silent_since);
