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

/* Gives NULL if the options name no password. It is read at each use, so that it can be replaced while the
 * hub runs. Fails with ERROR_AWAY. */
bool access_password(const Access *access, Arena *arena, const char **password, GError **error);
