/* The options of every endpoint on another machine: how to sign in, whom to trust, how long to wait. */
#pragma once

#include "base/shape.h"

typedef struct {
    const char *user, *password_file, *password_env;
    const char *ca_file;
    int64_t timeout;

    const char *cert_file, *key_file; /* The hub's own certificate, where a connector has options for one. */
} Access;

extern const Shape access_shape;

/* Secrets are read at each use, so that one can be replaced while the hub runs. Both fail with ERROR_AWAY. */

/* Gives NULL if the options name no password. */
bool access_password(const Access *access, Arena *arena, const char **password, GError **error);

/* The one line of a file. */
bool access_read_secret(const char *path, Arena *arena, const char **secret, GError **error);
