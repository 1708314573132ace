/* A folder on another machine as a source. */
#include "base/clock.h"
#include "connector/files/remote.h"

#include <inttypes.h>

static char *stamp_of(const RemoteEntry *entry)
{
    return files_stamp((struct timespec){.tv_sec = entry->time}, entry->size);
}

static const char *path_of(const Remote *self, const char *name, Arena *arena)
{
    return arena_own(arena, g_build_path("/", self->folder, name, NULL), g_free);
}

static bool list_items(Remote *self, Arena *arena, SourceItems *items, GError **error)
{
    const TakeOptions *taking = &self->options->taking;
    RemoteEntries entries = {0};
    if (!self->protocol->list(self, self->folder, arena, &entries, error))
        return false;
    GHashTable *names = arena_table(arena);
    for (size_t i = 0; taking->marker && i < entries.n; i++)
        g_hash_table_add(names, (void *)entries.items[i].name);

    for (size_t i = 0; i < entries.n; i++) {
        RemoteEntry entry = entries.items[i];
        const char *name = entry.name;
        bool seems_file = entry.seems_file;
        if (!files_wants(taking, name) ||
            (taking->marker && !g_hash_table_contains(names, files_marker_name(taking, name, arena))))
            continue;
        g_autoptr(GError) failure = NULL;
        if (entry.kind == ENTRY_UNKNOWN)
            self->protocol->look(self, path_of(self, name, arena), &entry, &failure);
        /* A name that the protocol cannot say, or a file whose size the server withholds, is offered all the
         * same, so that reading it raises an alert. */
        if (failure && !error_is(failure, ERROR_REFUSED))
            return fail_with(error, g_steal_pointer(&failure));
        if (failure || entry.kind == ENTRY_FILE || (entry.kind == ENTRY_ABSENT && seems_file))
            list_add(arena, items,
                     (SourceItem){.name = name,
                                  .stamp = arena_own(arena, stamp_of(&entry), g_free),
                                  .size = entry.size,
                                  .finished = taking->marker != NULL,
                                  .modified = CLAMP(entry.time, 0, INT64_MAX / SECOND) * SECOND});
    }
    files_sort(items);
    return true;
}

bool remote_list(void *self, Arena *arena, SourceItems *items, GError **error)
{
    return (remote_begin(self, error) && list_items(self, arena, items, error)) || remote_away(self, error);
}

bool remote_check_source(void *self, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return remote_list(self, arena, &(SourceItems){0}, error);
}

/* An FTP listing has no end mark, so a connection that is cut can pass for an empty folder. */
bool remote_offers(void *data, const char *name, bool *offered, GError **error)
{
    Remote *self = data;
    const TakeOptions *taking = &self->options->taking;
    g_autoptr(Arena) arena = arena_new();
    const char *needed[] = {name, files_marker_name(taking, name, arena), NULL};
    *offered = files_wants(taking, name);
    for (const char **each = needed; *offered && *each; each++) {
        RemoteEntry entry;
        if (!self->protocol->look(self, path_of(self, *each, arena), &entry, error))
            return remote_away(self, error);
        *offered = entry.kind == ENTRY_FILE;
    }
    return true;
}

static bool is_as_listed(const RemoteEntry *entry, const SourceItem *item)
{
    g_autofree char *stamp = stamp_of(entry);
    return entry->kind == ENTRY_FILE && g_str_equal(stamp, item->stamp);
}

typedef struct {
    const SourceItem *item;
    Sink *sink;
    void *user;
    int64_t size;
    bool sink_failed;
} Download;

static bool count_bytes(void *user, Str bytes, GError **error)
{
    Download *download = user;
    download->size += (int64_t)bytes.n;
    if (download->size > download->item->size)
        return fail(error, ERROR_PASSING, "%s is longer than it was listed", download->item->name);
    download->sink_failed = !download->sink(download->user, bytes, error);
    return !download->sink_failed;
}

/* Some servers take a file away once it is fetched, so ours may be the only copy, even if the next file of
 * that name shows already. Elsewhere, a file that has grown or been written over may have given us a part or
 * a mixture. One that has shrunk did so after our last byte. With no answer the download counts as whole, so
 * a stop must wait for that. */
static bool judge_whole(Remote *self, const SourceItem *item, const char *path, GError **error)
{
    RemoteEntry now;
    self->must_finish = true;
    bool has_answered = self->protocol->look(self, path, &now, NULL);
    self->must_finish = false;
    if (!has_answered)
        return true;
    if (now.kind == ENTRY_ABSENT || is_as_listed(&now, item)) {
        self->removes_fetched = now.kind == ENTRY_ABSENT;
        return true;
    }
    return self->removes_fetched || now.size < item->size || files_changed(item, error);
}

bool remote_read(void *data, const SourceItem *item, Sink *sink, void *user, GError **error)
{
    Remote *self = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) failure = NULL;
    const char *path = path_of(self, item->name, arena);
    Download download = {.item = item, .sink = sink, .user = user};
    self->must_finish = true; /* The server may not give it twice. */
    self->protocol->get(self, path, count_bytes, &download, &failure);
    self->must_finish = false;
    if (download.sink_failed)
        return fail_with(error, g_steal_pointer(&failure));
    /* With every byte here, the server's last word may be lost. */
    if (download.size == item->size && (!failure || download.size > 0))
        return judge_whole(self, item, path, error);
    if (failure && !error_is(failure, ERROR_PASSING))
        return fail_with(error, g_steal_pointer(&failure));

    /* A refusal, or another number of bytes, may only mean that it has changed or gone. */
    RemoteEntry now;
    if (!self->protocol->look(self, path, &now, error))
        return false;
    if (now.kind == ENTRY_ABSENT && download.size > item->size)
        return fail(error, ERROR_PASSING,
                    "the server sent more than the %" PRId64
                    " bytes that it listed, and has it no more; ask its sender for it again",
                    item->size);
    if (now.kind == ENTRY_ABSENT && (!failure || download.size > 0))
        return fail(error, ERROR_PASSING,
                    "the server sent %" PRId64 " of its %" PRId64
                    " bytes, and has it no more; ask its sender for it again",
                    download.size, item->size);
    if (!is_as_listed(&now, item) || download.size > item->size)
        return files_changed(item, error);
    return failure ? fail_with(error, g_steal_pointer(&failure)) : remote_cut_short(item->name, error);
}

bool remote_gave_only_copy(void *self)
{
    return ((const Remote *)self)->removes_fetched;
}

bool remote_keeps(void *self)
{
    return ((const Remote *)self)->options->taking.after == AFTER_KEEP;
}

static bool take_away(Remote *self, const char *name, Arena *arena, GError **error)
{
    const char *from = path_of(self, name, arena), *done = path_of(self, DONE_FOLDER, arena);
    if (self->options->taking.after == AFTER_DELETE)
        return self->protocol->delete (self, from, error);
    RemoteEntry there;
    const char *to = arena_printf(arena, "%s/%s", done, name);
    if (!self->protocol->look(self, to, &there, error))
        return false;
    if (there.kind != ENTRY_ABSENT)
        to = arena_printf(arena, "%s/%s", done, files_other_name(name, arena));
    return self->protocol->rename(self, from, to, error);
}

/* The marker goes first, so that a crash leaves none behind to vouch for the next upload. It also goes when
 * the server has taken the file away by itself, and then the lack of a folder to move it to is no fault. */
static bool remove_item(Remote *self, const SourceItem *item, const GError *no_folder, Arena *arena,
                        GError **error)
{
    const char *marker = files_marker_name(&self->options->taking, item->name, arena);
    RemoteEntry now;
    if (!self->protocol->look(self, path_of(self, item->name, arena), &now, error))
        return false;
    if (marker && now.kind == ENTRY_ABSENT && !take_away(self, marker, arena, NULL))
        self->protocol->delete (self, path_of(self, marker, arena), NULL);
    if (!is_as_listed(&now, item))
        return files_changed(item, error);
    if (no_folder)
        return fail_with(error, g_error_copy(no_folder));
    return (!marker || take_away(self, marker, arena, error)) && take_away(self, item->name, arena, error);
}

/* Neither protocol can ask for a removal to be made durable. */
bool remote_remove(void *data, SourceItem *const *items, size_t n, GError **error)
{
    Remote *self = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) no_folder = NULL;
    if (n > 0 && self->options->taking.after == AFTER_MOVE)
        remote_need_folder(self, path_of(self, DONE_FOLDER, arena), &no_folder);
    if (error_is(no_folder, ERROR_AWAY))
        return fail_with(error, g_steal_pointer(&no_folder));
    for (size_t i = 0; i < n; i++) {
        remove_item(self, items[i], no_folder, arena, &items[i]->error);
        if (error_is(items[i]->error, ERROR_AWAY))
            return fail_with(error, g_steal_pointer(&items[i]->error));
    }
    return true;
}
