#include "base/file.h"
#include "connector/folder/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool as_away(bool succeeded, GError **error)
{
    if (succeeded || !error)
        return succeeded;
    g_autoptr(GError) cause = g_steal_pointer(error);
    return fail(error, ERROR_AWAY, "%s; check the path, its rights, and that its share is mounted",
                cause->message);
}

bool folder_ready(const ConnectorSetup *setup, const char *temp_dir, GError **error)
{
    /* The parent of an absolute path may be a share that is not mounted. */
    bool parents = !g_path_is_absolute(setup->url);
    bool has_topic = !g_str_equal(setup->base, setup->location);
    return as_away(folder_make(setup->base, parents, error) &&
                       (!has_topic || folder_make(setup->location, true, error)) &&
                       (!temp_dir || folder_make(temp_dir, parents, error)),
                   error);
}

bool folder_flush(const char *path, GError **error)
{
    return as_away(folder_sync(path, error), error);
}

bool folder_rename_new(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL)
        return false;
    /* Network file systems cannot look and rename in one step. */
    struct stat info;
    if (lstat(to, &info) != 0)
        return rename(from, to) == 0;
    errno = lstat(from, &info) == 0 ? EEXIST : errno;
    return false;
}

bool folder_check_rights(const ConnectorSetup *setup, bool writes, GError **error)
{
    return access(setup->location, R_OK | X_OK | (writes ? W_OK : 0)) == 0 ||
           fail_errno(error, ERROR_AWAY, "cannot use the folder %s", setup->location);
}
