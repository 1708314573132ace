/* Reads what FTP servers write about their files. No call here reaches a server. */
#pragma once

#include "connector/files/remote.h"

/* 20270112093000, perhaps with a fraction. Gives 0 for anything else. */
int64_t entry_read_time(Str text);

/* Gives -1 for what is not a size. */
int64_t entry_read_size(Str text);

/* Reads the first line of `text`, as MLST gives it: `type=file;size=5;modify=20270112093000; name`. */
RemoteEntry entry_read_facts(Str text);

/* Each adds the entries of a listing, and stops once there are more than MAX_ENTRIES. This one is for MLSD.
 */
void entries_read_facts(Str text, Arena *arena, RemoteEntries *entries);

/* For LIST, in the form of Unix's `ls -l` or of DOS's `dir`. Its times are too coarse to use, so a file is
 * left unknown. Returns the first line that has neither form, or an empty one. */
Str entries_read_details(Str text, Arena *arena, RemoteEntries *entries);

/* For NLST, whose names are exact. `details` are the entries that LIST gave for the same folder. */
void entries_read_names(Str text, const RemoteEntries *details, Arena *arena, RemoteEntries *entries);
