#include "connector/folder/folder.h"

#include "base/clock.h"
#include "base/file.h"
#include "connector/folder/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const Field destination_fields[] = {
    FIELD(FolderDestinationOptions, temp_dir, FIELD_PATH, .help = "Where files are written first"),
    EXISTS_FIELD(FolderDestinationOptions),
    {0},
};

static bool as_away(bool succeeded, GError **error)
{
    if (succeeded || !error)
        return succeeded;
    g_autoptr(GError) cause = g_steal_pointer(error);
    return fail(error, ERROR_AWAY, "%s; check the path, its rights, and that its share is mounted",
                cause->message);
}

bool folder_ready(const Endpoint *endpoint, GError **error)
{
    /* The parent of an absolute path may be a share that is not mounted. */
    bool parents = !g_path_is_absolute(endpoint->url);
    const char *temp_dir =
        endpoint->role == ROLE_FROM ? NULL : ((const FolderDestinationOptions *)endpoint->options)->temp_dir;
    return as_away(folder_make(endpoint->base, parents, error) &&
                       (!endpoint->topic || folder_make(endpoint->location, true, error)) &&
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

static void *folder_open(const Endpoint *endpoint)
{
    if (folder_ready(endpoint, NULL) && endpoint->role != ROLE_FROM) {
        /* A process may have made them and died before it had synced their names. */
        const FolderDestinationOptions *options = endpoint->options;
        folder_sync_ancestors(endpoint->location);
        if (options->temp_dir)
            folder_sync_ancestors(options->temp_dir);
    }
    Folder *self = g_new(Folder, 1);
    *self = (Folder){endpoint, taken_files_new()};
    return self;
}

static void folder_close(void *self)
{
    taken_files_free(((Folder *)self)->taken);
    g_free(self);
}

static bool folder_check(void *self, GError **error)
{
    const Endpoint *endpoint = ((const Folder *)self)->endpoint;
    bool only_reads = endpoint->role == ROLE_FROM && folder_keeps(self);
    return folder_ready(endpoint, error) &&
           (access(endpoint->location, R_OK | X_OK | (only_reads ? 0 : W_OK)) == 0 ||
            fail_errno(error, ERROR_AWAY, "cannot use the folder %s", endpoint->location));
}

static bool folder_would_take(const void *options, const char *name)
{
    const Taking *taking = options;
    return !taking->marker && taking_wants(taking, name);
}

const Connector folder_connector = {
    .schemes = CHOICES(""),
    .source_options = &taking_shape,
    .destination_options = &(const Shape){sizeof(FolderDestinationOptions), destination_fields},
    .poll = 1 * SECOND,
    .open = folder_open,
    .close = folder_close,
    .check = folder_check,
    .list = folder_list,
    .read = folder_read,
    .is_being_written = folder_is_being_written,
    .would_take = folder_would_take,
    .keeps = folder_keeps,
    .remove = folder_remove,
    .send = folder_send,
    .reveal = folder_reveal,
};
