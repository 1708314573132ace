/* A folder as a source. */
#include "base/clock.h"
#include "base/file.h"
#include "connector/files/rules.h"
#include "connector/folder/folder.h"
#include "connector/folder/private.h"
#include "connector/folder/writers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct {
    const ConnectorSetup *setup;
    TakenFiles *taken;
} Folder;

static const TakeOptions *options_of(const ConnectorSetup *setup)
{
    return setup->options;
}

static char *stamp_of(const struct stat *info)
{
    return files_stamp(info->st_mtim, info->st_size);
}

static bool is_still(const struct stat *info, const SourceItem *item)
{
    g_autofree char *stamp = stamp_of(info);
    return info->st_ino == item->serial && g_str_equal(stamp, item->stamp);
}

/* Moves a file into `folder` as `name`, or if that is taken with the time before its ending. Returns its new
 * path, or NULL with errno set. */
static const char *move_into(const char *folder, const char *name, const char *from, Arena *arena)
{
    const char *to = arena_printf(arena, "%s/%s", folder, name);
    while (!folder_rename_new(from, to)) {
        if (errno != EEXIST)
            return NULL;
        to = arena_printf(arena, "%s/%s", folder, files_other_name(name, arena));
    }
    return to;
}

/* Moves the files that have grown in done/ back, and returns the names that they have there. */
static GHashTable *bring_back_grown(const Folder *self, Arena *arena)
{
    GHashTable *names = arena_table(arena);
    GrownFiles grown = taken_files_grown(self->taken, arena);
    for (size_t i = 0; i < grown.n; i++) {
        const char *path = move_into(self->setup->location, grown.items[i].name, grown.items[i].path, arena);
        if (path)
            g_hash_table_add(names, strrchr(path, '/') + 1);
    }
    return names;
}

static bool folder_list(void *self, Arena *arena, SourceItems *items, GError **error)
{
    const ConnectorSetup *setup = ((const Folder *)self)->setup;
    const TakeOptions *options = options_of(setup);
    if (!folder_ready(setup, NULL, error))
        return false;
    GHashTable *regrown = bring_back_grown(self, arena);
    g_autoptr(DIR) folder = opendir(setup->location);
    for (const struct dirent *entry; folder && (errno = 0, entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat info;
        if (!files_wants(options, name) ||
            (options->marker &&
             faccessat(dirfd(folder), files_marker_name(options, name, arena), F_OK, 0) != 0))
            continue;
        bool found = fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) == 0;
        if (!found && errno != ENOENT)
            break;
        if (found && S_ISREG(info.st_mode))
            list_add(arena, items,
                     (SourceItem){.name = arena_strdup(arena, name),
                                  .stamp = arena_own(arena, stamp_of(&info), g_free),
                                  .size = info.st_size,
                                  .finished = options->marker != NULL,
                                  .serial = info.st_ino,
                                  .modified = info.st_mtime * SECOND,
                                  .has_regrown = g_hash_table_contains(regrown, name)});
    }
    if (errno)
        return fail_errno(error, ERROR_AWAY, "cannot read the folder %s", setup->location);
    files_sort(items);
    return true;
}

static bool folder_read(void *self, const SourceItem *item, Sink *sink, void *user, GError **error)
{
    g_autofree char *path = g_build_filename(((const Folder *)self)->setup->location, item->name, NULL);
    g_auto(Fd) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, errno == ENOENT ? ERROR_STALE : ERROR_PASSING, "cannot read it");

    char buffer[128 * 1024];
    int64_t size = 0;
    for (ssize_t n; size <= item->size && (n = read(fd, buffer, sizeof buffer)) != 0; size += n) {
        if (n < 0)
            return fail_errno(error, ERROR_PASSING, "cannot read it");
        if (!sink(user, (Str){buffer, (size_t)n}, error))
            return false;
    }
    struct stat info;
    return (size == item->size && fstat(fd, &info) == 0 && is_still(&info, item)) ||
           files_changed(item, error);
}

static bool folder_is_being_written(void *self, const SourceItem *item)
{
    g_autofree char *path = g_build_filename(((const Folder *)self)->setup->location, item->name, NULL);
    return file_has_writer(path);
}

static bool folder_keeps(void *self)
{
    return options_of(((const Folder *)self)->setup)->after == AFTER_KEEP;
}

/* Takes a file out of senders' reach, into done/ or to a hidden name. Returns as move_into does. */
static const char *set_aside(const ConnectorSetup *setup, const char *name, const char *hidden, Arena *arena)
{
    const char *from = arena_printf(arena, "%s/%s", setup->location, name);
    if (options_of(setup)->after == AFTER_MOVE)
        return move_into(arena_printf(arena, "%s/done", setup->location), name, from, arena);
    /* Other sources may share the folder. The next file replaces one that a crash has left. */
    uint64_t source = str_hash(str_of(options_of(setup)->pattern), str_hash(str_of(setup->flow), 0));
    const char *to = arena_printf(arena, "%s/.%s-%" PRIx64 ".tmp", setup->location, hidden, source);
    return rename(from, to) == 0 ? to : NULL;
}

/* Only once a file has been set aside can we be sure that it is the one that was stored. Its marker goes
 * first, so that a crash leaves none behind to vouch for the next upload. */
static bool remove_item(const Folder *self, const SourceItem *item, GError **error)
{
    const ConnectorSetup *setup = self->setup;
    const TakeOptions *options = options_of(setup);
    g_autoptr(Arena) arena = arena_new();
    struct stat info;
    if (lstat(arena_printf(arena, "%s/%s", setup->location, item->name), &info) != 0 ||
        !is_still(&info, item))
        return files_changed(item, error);

    const char *marker_name = files_marker_name(options, item->name, arena);
    const char *marker = marker_name ? set_aside(setup, marker_name, "marker", arena) : NULL;
    const char *file = set_aside(setup, item->name, "taken", arena);
    bool removed = file ? (lstat(file, &info) == 0 && is_still(&info, item)) || files_changed(item, error)
                        : fail_errno(error, errno == ENOENT ? ERROR_STALE : ERROR_PASSING, "cannot %s",
                                     options->after == AFTER_MOVE ? "move it into done/" : "delete it");
    if (file && !removed)
        move_into(setup->location, item->name, file, arena);
    else if (file && options->after == AFTER_DELETE)
        unlink(file);
    else if (file && !item->finished)
        taken_files_add(self->taken, item->name, file, &info);
    if (marker && !removed)
        folder_rename_new(marker, arena_printf(arena, "%s/%s", setup->location, marker_name));
    else if (marker && options->after == AFTER_DELETE)
        unlink(marker);
    return removed;
}

static bool folder_remove(void *self, SourceItem *const *items, size_t n, GError **error)
{
    const ConnectorSetup *setup = ((const Folder *)self)->setup;
    g_autofree char *done = g_build_filename(setup->location, "done", NULL);
    bool moves = n > 0 && options_of(setup)->after == AFTER_MOVE;
    g_autoptr(GError) refusal = NULL;
    if (moves)
        folder_make(done, false, &refusal);
    for (size_t i = 0; i < n; i++) {
        if (refusal)
            fail(&items[i]->error, ERROR_PASSING, "%s", refusal->message);
        else
            remove_item(self, items[i], &items[i]->error);
    }
    return (!moves || refusal || folder_flush(done, error)) && folder_flush(setup->location, error);
}

static void *folder_open(const ConnectorSetup *setup)
{
    folder_ready(setup, NULL, NULL);
    Folder *self = g_new(Folder, 1);
    *self = (Folder){.setup = setup, .taken = taken_files_new()};
    return self;
}

static void folder_close(void *self)
{
    taken_files_free(((Folder *)self)->taken);
    g_free(self);
}

static bool folder_check(void *self, GError **error)
{
    const ConnectorSetup *setup = ((const Folder *)self)->setup;
    return folder_ready(setup, NULL, error) && folder_check_rights(setup, !folder_keeps(self), error);
}

static bool folder_would_take(const void *options, const char *name)
{
    const TakeOptions *taking = options;
    return !taking->marker && files_wants(taking, name);
}

const FileSource folder_source = {
    .listed.connector = {.schemes = CHOICES(""),
                         .options = &take_options_shape,
                         .open = folder_open,
                         .close = folder_close,
                         .check = folder_check},
    .listed.poll = 1 * SECOND,
    .listed.list = folder_list,
    .listed.is_being_written = folder_is_being_written,
    .listed.keeps = folder_keeps,
    .listed.remove = folder_remove,
    .read = folder_read,
    .would_take = folder_would_take,
};
