/* Text that grows in a hidden file, and can still be thrown away. */
#pragma once

#include "base/error.h"
#include "base/file.h"

typedef struct {
    GString *pending; /* Append to this. */
    char *path;       /* NULL until some has been written. */
    const char *folder;
    Fd fd;
} Spool;

/* It ends with the arena, and takes its file along. */
Spool *spool_new(const char *folder, Arena *arena);

/* Writes what is pending, if that is much. */
bool spool_drain(Spool *spool, GError **error);

/* These two end its use. The first makes the folder of `path`, and replaces any file there. */
bool spool_save(Spool *spool, const char *path, GError **error);
bool spool_print(Spool *spool, GError **error);
