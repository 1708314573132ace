#include "flow/route/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_PENDING = 32 * 1024 };

static void spool_clear(Spool *spool)
{
    if (spool->path)
        unlink(spool->path);
    g_free(spool->path);
    fd_close(&spool->fd);
    g_string_free(spool->pending, TRUE);
}

Spool *spool_new(const char *folder, Arena *arena)
{
    Spool *spool = arena_make(arena, Spool, 1);
    *spool = (Spool){g_string_new(NULL), .folder = folder, .fd = -1};
    return arena_own(arena, spool, (GDestroyNotify)spool_clear);
}

static bool flush(Spool *spool, GError **error)
{
    if (!spool->path) {
        spool->path = g_build_filename(spool->folder, ".XXXXXX.tmp", NULL);
        spool->fd = g_mkstemp_full(spool->path, O_RDWR | O_CLOEXEC, 0666);
    }
    if (spool->fd < 0 || !file_write_all(spool->fd, str_of_string(spool->pending)))
        return fail_errno(error, ERROR_SETUP, "cannot write in %s", spool->folder);

    /* Else one big message would leave a big buffer behind in every topic. */
    if (spool->pending->allocated_len > (size_t)4 * MOST_PENDING) {
        g_string_free(spool->pending, TRUE);
        spool->pending = g_string_new(NULL);
    }
    g_string_truncate(spool->pending, 0);
    return true;
}

bool spool_drain(Spool *spool, GError **error)
{
    return spool->pending->len < MOST_PENDING || flush(spool, error);
}

bool spool_save(Spool *spool, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!flush(spool, error) || !folder_make(folder, false, error))
        return false;
    if (rename(spool->path, path) != 0)
        return fail_errno(error, ERROR_SETUP, "cannot write %s", path);
    g_clear_pointer(&spool->path, g_free);
    return true;
}

bool spool_print(Spool *spool, GError **error)
{
    char buffer[MOST_PENDING];
    ssize_t n = 0;
    for (off_t at = 0; spool->path && (n = pread(spool->fd, buffer, sizeof buffer, at)) > 0; at += n)
        fwrite(buffer, 1, (size_t)n, stdout);
    fputs(spool->pending->str, stdout);
    return n == 0 || fail_errno(error, ERROR_SETUP, "cannot read %s", spool->path);
}
