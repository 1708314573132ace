/* Whole files: capped reads and durable writes. All fail with ERROR_SETUP. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* A descriptor that g_auto(Fd) closes, leaving errno alone. */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

/* Lets this process have as many descriptors as the system allows it. */
void fd_raise_limit(void);

/* `-` is standard input. It fails past `max` bytes. */
bool file_read(const char *path, int64_t max, Arena *arena, Str *bytes, GError **error);

/* Replaces `path` all at once, so that no reader sees half of it. Only a `durable` write is synced. */
bool file_write(const char *path, Str bytes, bool durable, GError **error);

/* The same in two halves, for a file that is written piece by piece. The first gives -1 on failure. The
 * second takes `fd`, and unless all was `written` reports errno and leaves `path` as it was. */
Fd file_begin(const char *path, char **temporary, GError **error);
bool file_finish(Fd fd, const char *temporary, const char *path, bool written, GError **error);

/* Makes a new file that only its owner can read. `from` may be "-", for standard input. */
bool file_copy(const char *from, const char *to, GError **error);

/* Writes every byte, or returns false with errno set. */
bool file_write_all(int fd, Str bytes);

/* Makes a folder's entries durable. */
bool folder_sync(const char *path, GError **error);

/* Makes a folder, and with `parents` those above it, durably. One that exists is fine. */
bool folder_make(const char *path, bool parents, GError **error);

/* A new private folder among the temporary files, which is removed with all in it when the arena ends.
 * `pattern` ends in XXXXXX. */
const char *folder_scratch(const char *pattern, Arena *arena, GError **error);

/* Syncs every folder above `path`, passing over any that does not allow it. */
void folder_sync_ancestors(const char *path);
