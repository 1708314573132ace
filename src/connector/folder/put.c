/* A folder as a destination.
 *
 * A parcel is written under a hidden name and synced, with its folder. Once the store knows that name, it is
 * renamed. So a hidden file that the store knows of and that is gone has been delivered. */
#include "base/file.h"
#include "connector/files/rules.h"
#include "connector/folder/folder.h"
#include "connector/folder/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Files that are written before any is synced share the file system's own commit. */
enum { FILES_A_SYNC = 32 };

typedef struct {
    const char *temp_dir;
    IfExists exists;
} FolderDestinationOptions;

static const Field fields[] = {
    FIELD(FolderDestinationOptions, temp_dir, FIELD_PATH, .help = "Where files are written first"),
    EXISTS_FIELD(FolderDestinationOptions),
    {0},
};

static const FolderDestinationOptions *options_of(const ConnectorSetup *setup)
{
    return setup->options;
}

static const char *temp_dir(const ConnectorSetup *setup)
{
    return options_of(setup)->temp_dir ? options_of(setup)->temp_dir : setup->location;
}

static const char *final_path(const ConnectorSetup *setup, const Parcel *parcel)
{
    return arena_printf(parcel->arena, "%s/%s", setup->location, parcel->name);
}

/* Explains errno, after a call that was given the final path. */
static bool name_failed(const Parcel *parcel, GError **error)
{
    if (errno == EEXIST || errno == EISDIR)
        return files_name_taken(parcel, error);
    if (errno == ENAMETOOLONG || errno == EINVAL || errno == EILSEQ)
        return fail_errno(error, ERROR_REFUSED, "The folder allows no file named %s", parcel->name);
    if (errno == EXDEV)
        return fail(error, ERROR_AWAY, "temp_dir must be on the same file system as the folder");
    return fail_errno(error, ERROR_AWAY, "cannot write %s", parcel->name);
}

static bool check_name(const ConnectorSetup *setup, const Parcel *parcel, GError **error)
{
    if (!files_check_name(parcel, error))
        return false;
    struct stat info;
    if (lstat(final_path(setup, parcel), &info) != 0)
        return errno == ENOENT || name_failed(parcel, error);
    errno = EEXIST;
    return options_of(setup)->exists == EXISTS_REPLACE || name_failed(parcel, error);
}

/* A node that has lost its claim may be writing the same file, so it is never emptied, only given the same
 * bytes again. */
static bool write_hidden(const ConnectorSetup *setup, Parcel *parcel, Fd *fd, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(temp_dir(setup), NULL);
    parcel->staged = files_hidden_path(folder, parcel);
    *fd = open(parcel->staged, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool written = *fd >= 0;
    Str bytes;
    for (int64_t offset = 0; written && offset < parcel->size; offset += (int64_t)bytes.n) {
        if (!parcel_read(parcel, offset, &bytes, error))
            return false;
        written = file_write_all(*fd, bytes);
    }
    return (written && ftruncate(*fd, parcel->size) == 0) ||
           fail_errno(error, ERROR_AWAY, "cannot write in %s", folder);
}

/* A shared hidden file stays for the next try: the claim may have passed to a node that has staged it, and
 * that would take its absence for a delivery. */
static void abandon(Parcel *parcel, GError *error)
{
    const char *hidden = g_steal_pointer(&parcel->staged);
    if (hidden && !parcel->shared)
        unlink(hidden);
    parcel_fail(parcel, error);
}

static void stage_group(const ConnectorSetup *setup, Parcel *const *parcels, size_t n)
{
    Fd fds[FILES_A_SYNC];
    for (size_t i = 0; i < n; i++) {
        GError *error = NULL;
        fds[i] = -1;
        if (!check_name(setup, parcels[i], &error) || !write_hidden(setup, parcels[i], &fds[i], &error))
            abandon(parcels[i], error);
        else
            sync_file_range(fds[i], 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    for (size_t i = 0; i < n; i++) {
        GError *error = NULL;
        if (parcels[i]->state == PARCEL_OPEN && fsync(fds[i]) != 0) {
            fail_errno(&error, ERROR_AWAY, "cannot write in %s", temp_dir(setup));
            abandon(parcels[i], error);
        }
        fd_close(&fds[i]);
    }
}

static void folder_send(void *self, Parcel *const *parcels, size_t n)
{
    const ConnectorSetup *setup = self;
    g_autoptr(GError) error = NULL;
    if (folder_ready(setup, options_of(setup)->temp_dir, &error)) {
        for (size_t at = 0; at < n; at += FILES_A_SYNC)
            stage_group(setup, parcels + at, MIN(FILES_A_SYNC, n - at));
        folder_flush(temp_dir(setup), &error);
    }
    for (size_t i = 0; i < n; i++) {
        if (parcels[i]->state == PARCEL_OPEN && error)
            abandon(parcels[i], g_error_copy(error));
        else if (parcels[i]->state == PARCEL_OPEN)
            parcels[i]->state = PARCEL_STAGED;
    }
}

static bool rename_hidden(const ConnectorSetup *setup, const Parcel *parcel)
{
    const char *to = final_path(setup, parcel);
    return options_of(setup)->exists == EXISTS_REPLACE ? rename(parcel->staged, to) == 0
                                                       : folder_rename_new(parcel->staged, to);
}

static bool reveal(const ConnectorSetup *setup, Parcel *parcel, GError **error)
{
    struct stat info;
    bool found = lstat(parcel->staged, &info) == 0;
    /* A node that has lost its claim may have begun the file again, after its rename. */
    if (found && info.st_size != parcel->size)
        return files_stage_again(parcel, error);
    if (found && rename_hidden(setup, parcel))
        return true;

    int cause = errno;
    g_autofree char *folder = g_path_get_dirname(parcel->staged);
    bool still_there = lstat(parcel->staged, &info) == 0, gone = !still_there && errno == ENOENT;
    if (gone && g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    /* It may wait for long, and someone who tidies the folder meanwhile must not seem to have read it. */
    if (still_there || gone)
        parcel->staged = NULL;
    errno = cause;
    return name_failed(parcel, error);
}

static void folder_reveal(void *self, Parcel *const *parcels, size_t n)
{
    const ConnectorSetup *setup = self;
    for (size_t i = 0; i < n; i++) {
        GError *error = NULL;
        if (!reveal(setup, parcels[i], &error))
            parcel_fail(parcels[i], error);
    }
    g_autoptr(GError) error = NULL;
    if (folder_flush(setup->location, &error) && options_of(setup)->temp_dir)
        folder_flush(temp_dir(setup), &error);
    for (size_t i = 0; i < n; i++) {
        if (parcels[i]->state == PARCEL_STAGED && error)
            parcel_fail(parcels[i], g_error_copy(error));
        else if (parcels[i]->state == PARCEL_STAGED)
            parcels[i]->state = PARCEL_DELIVERED;
    }
}

/* It remembers nothing, so a copy of its setup is all that it is. */
static void *folder_open(const ConnectorSetup *setup)
{
    const char *staging = options_of(setup)->temp_dir;
    if (folder_ready(setup, staging, NULL)) {
        /* A process may have made them and died before it had synced their names. */
        folder_sync_ancestors(setup->location);
        if (staging)
            folder_sync_ancestors(staging);
    }
    return g_memdup2(setup, sizeof *setup);
}

static bool folder_check(void *self, GError **error)
{
    const ConnectorSetup *setup = self;
    return folder_ready(setup, options_of(setup)->temp_dir, error) && folder_check_rights(setup, true, error);
}

const Destination folder_destination = {
    .connector = {.schemes = CHOICES(""),
                  .options = &(const Shape){sizeof(FolderDestinationOptions), fields},
                  .open = folder_open,
                  .close = g_free,
                  .check = folder_check},
    .send = folder_send,
    .reveal = folder_reveal,
};
