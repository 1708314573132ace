#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_close(Fd *fd)
{
    int number = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = number;
}

static bool too_big(const char *path, int64_t max, GError **error)
{
    return fail(error, ERROR_SETUP, "%s is over the limit of %" PRId64 " bytes", path, max);
}

void fd_raise_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool file_read(const char *path, int64_t max, Arena *arena, Str *bytes, GError **error)
{
    g_auto(Fd) fd = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0)
        return fail_errno(error, ERROR_SETUP, "cannot read %s", path);
    if (info.st_size > max)
        return too_big(path, max, error);

    GString *text = arena_string(arena);
    char chunk[64 * 1024];
    for (ssize_t n; (n = read(fd, chunk, sizeof chunk)) != 0;) {
        if (n < 0 && errno != EINTR)
            return fail_errno(error, ERROR_SETUP, "cannot read %s", path);
        if (n > 0)
            g_string_append_len(text, chunk, n);
        if ((int64_t)text->len > max)
            return too_big(path, max, error);
    }
    *bytes = str_of_string(text);
    return true;
}

bool file_write_all(int fd, Str bytes)
{
    while (bytes.n > 0) {
        ssize_t n = write(fd, bytes.p, bytes.n);
        if (n < 0 && errno != EINTR)
            return false;
        if (n > 0)
            bytes = str_skip(bytes, (size_t)n);
    }
    return true;
}

Fd file_begin(const char *path, char **temporary, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    *temporary = g_build_filename(folder, ".XXXXXX.tmp", NULL);
    Fd fd = g_mkstemp_full(*temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        fail_errno(error, ERROR_SETUP, "cannot write %s", path);
    return fd;
}

bool file_finish(Fd fd, const char *temporary, const char *path, bool written, GError **error)
{
    bool finished =
        (written && rename(temporary, path) == 0) || fail_errno(error, ERROR_SETUP, "cannot write %s", path);
    if (!finished)
        unlink(temporary);
    close(fd);
    return finished;
}

bool file_write(const char *path, Str bytes, bool durable, GError **error)
{
    g_autofree char *temporary = NULL, *folder = g_path_get_dirname(path);
    Fd fd = file_begin(path, &temporary, error);
    return fd >= 0 &&
           file_finish(fd, temporary, path, file_write_all(fd, bytes) && (!durable || fsync(fd) == 0),
                       error) &&
           (!durable || folder_sync(folder, error));
}

bool file_copy(const char *from, const char *to, GError **error)
{
    g_auto(Fd) in = g_str_equal(from, "-") ? dup(STDIN_FILENO) : open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return fail_errno(error, ERROR_SETUP, "cannot read %s", from);
    g_auto(Fd) out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t n = out < 0 ? -1 : 1;
    char buffer[128 * 1024];
    while (n > 0 && (n = read(in, buffer, sizeof buffer)) > 0)
        n = file_write_all(out, (Str){buffer, (size_t)n}) ? n : -1;
    return n == 0 || fail_errno(error, ERROR_SETUP, "cannot copy %s to %s", from, to);
}

bool folder_sync(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems have no such thing, and say EINVAL. */
    if (fd < 0 || (fsync(fd) != 0 && errno != EINVAL))
        return fail_errno(error, ERROR_SETUP, "cannot sync the folder %s", path);
    return true;
}

bool folder_make(const char *path, bool parents, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    if (parents && !folder_make(parent, true, error))
        return false;
    if (mkdir(whole, 0777) != 0 && !(errno == EEXIST && g_file_test(whole, G_FILE_TEST_IS_DIR)))
        return fail_errno(error, ERROR_SETUP, "cannot make the folder %s", path);
    if (folder_sync(parent, error))
        return true;
    /* The next call would take it for one that lasts. */
    rmdir(whole);
    return false;
}

void folder_sync_ancestors(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    for (char *slash; (slash = strrchr(whole, '/')); *slash = '\0') {
        slash[1] = '\0';
        folder_sync(whole, NULL);
    }
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_free(path);
}

const char *folder_scratch(const char *pattern, Arena *arena, GError **error)
{
    g_autofree char *made = g_dir_make_tmp(pattern, error);
    return made ? arena_own(arena, g_canonicalize_filename(made, NULL), remove_tree) : NULL;
}
