/* An upload that stalls for longer than `settle` looks like a finished file. These two keep its part from
 * passing for the whole. */
#pragma once

#include "base/arena.h"

#include <sys/stat.h>

/* Whether a process has the file open for writing. Linux tells that only of a local file, and only to its
 * owner or a process with CAP_LEASE; of any other this says no. */
bool file_has_writer(const char *path);

/* The files that were moved into done/ in the last hours, where an unseen writer may go on with them. */
typedef struct TakenFiles TakenFiles;

TakenFiles *taken_files_new(void);
void taken_files_free(TakenFiles *taken);

/* `path` is where it lies now, and `name` what it came as. */
void taken_files_add(TakenFiles *taken, const char *name, const char *path, const struct stat *info);

typedef struct {
    const char *name, *path;
} GrownFile;

typedef LIST_OF(GrownFile) GrownFiles;

/* Gives the files that have grown since they were taken, and forgets them. */
GrownFiles taken_files_grown(TakenFiles *taken, Arena *arena);
