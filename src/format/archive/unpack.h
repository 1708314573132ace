/* The files that a file holds: those of a zip or a gzip, and each sheet of a workbook that has records on
 * several. Any other file holds only itself.
 *
 *     g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(reading), input);
 *     for (Input *file; (file = unpacker_next(unpacker, &problems));)
 *         ...
 *
 * A file's name starts with that of the whole, as in day.zip/houses.xlsx[Monday]. A gzip's has the gzip's
 * own. */
#pragma once

#include "base/input.h"
#include "format/records/reading.h"

typedef struct {
    int64_t max_file, max_unzipped;
    /* Optional: the settings that tell which of this workbook's sheets have records; or NULL. */
    const Reading *(*reading_for)(const void *user, Str workbook);
    const void *user;
} Unpacking;

/* For files that are all read by these settings, which have a layout. */
Unpacking unpacking_by(const Reading *reading);

typedef struct Unpacker Unpacker;

/* Nothing of `input` has been consumed, and it must outlast the unpacker. */
Unpacker *unpacker_new(Unpacking unpacking, Input *input);
void unpacker_free(Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)

/* The next file, which lasts until the next call; or NULL at the end, and after adding an error to
 * `problems`. It is `input` itself, or else lies in memory. An archive in an archive comes as it is, for its
 * reader to refuse. */
Input *unpacker_next(Unpacker *unpacker, Problems *problems);

/* Whether the last file is one of several in an archive, and so has nothing to do with the others. */
bool unpacker_file_stands_alone(const Unpacker *unpacker);
