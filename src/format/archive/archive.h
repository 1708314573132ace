/* The files in a zip or a gzip, one at a time. Private to format/. */
#pragma once

#include "base/error.h"
#include "base/str.h"

typedef struct Archive Archive;

/* By four bytes: whether it may be an archive. A workbook starts as a zip does. */
bool archive_may_start(Str head);

/* By the whole file. A workbook is none, nor is an office's other document, nor a zip too damaged to tell. */
bool archive_is(Str bytes);

/* `bytes` are such, and must outlast it. Fails with a REFUSAL_ERROR if it says that it expands too far. */
Archive *archive_open(Str bytes, int64_t max_file, int64_t max_unzipped, GError **error);
void archive_free(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

/* Files are numbered from the oldest, and then by name. Folders, dot files and what is in __MACOSX are left
 * out. */
size_t archive_count_files(const Archive *archive);

/* With its folders, and safe to show. NULL for the one file of a gzip. */
const char *archive_file_name(const Archive *archive, size_t file);

/* Expands a file, whose bytes last until the next is read. */
bool archive_read(Archive *archive, size_t file, Str *bytes, GError **error);
