/* A password, a token or a URL that is kept in a file of its own. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Gives the file's one line. Fails with ERROR_AWAY, in words that never quote the file. */
bool secret_read(const char *path, Arena *arena, const char **secret, GError **error);
