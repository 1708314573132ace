/* A folder on another machine as a destination.
 *
 * A parcel is written under a hidden name. Once the store knows that name, it is renamed. So a hidden file
 * that the store knows of and that is gone has been delivered. The hidden name is a dot file's, or with
 * `temp_suffix` the parcel's own with that ending. With `upload: direct` there is none. */
#include "base/clock.h"
#include "connector/files/remote.h"

#include <limits.h>

/* After so long the engine gets its turn, to reveal what is staged, or to pause or stop. */
enum { SEND_TIME = 500 * MILLISECOND };

static const char *final_path(const Remote *self, const Parcel *parcel)
{
    return arena_own(parcel->arena, g_build_path("/", self->folder, parcel->name, NULL), g_free);
}

static const char *hidden_path(const Remote *self, const Parcel *parcel)
{
    const char *suffix = self->options->temp_suffix;
    return suffix ? arena_printf(parcel->arena, "%s/%s%s", self->temp_dir, parcel->name, suffix)
                  : files_hidden_path(self->temp_dir, parcel);
}

/* What stands before the path in a parcel's `staged`. The endpoint may be given another server or user while
 * a parcel waits, and there the hidden file's absence would prove nothing. */
static const char *account(const Remote *self, Arena *arena)
{
    const char *user = self->options->access.user;
    return arena_printf(arena, "%s@%s:%d ", user ? user : "", g_uri_get_host(self->uri),
                        g_uri_get_port(self->uri));
}

static bool check_name(const Remote *self, const Parcel *parcel, GError **error)
{
    const char *suffix = self->options->temp_suffix;
    if (strlen(parcel->name) + str_of(suffix).n > NAME_MAX)
        return fail(error, ERROR_REFUSED, "The name %s is too long for a file", parcel->name);
    if (suffix && g_str_has_suffix(parcel->name, suffix))
        return fail(error, ERROR_REFUSED,
                    "The name %s ends in `temp_suffix`, so the file would pass for an unfinished one",
                    parcel->name);
    return files_check_name(parcel, error);
}

static bool check_name_is_free(Remote *self, const Parcel *parcel, GError **error)
{
    if (self->options->exists == EXISTS_REPLACE)
        return true;
    RemoteEntry there;
    if (!self->protocol->look(self, final_path(self, parcel), &there, error))
        return remote_advise(error, IF_NO_LOOKS);
    return there.kind == ENTRY_ABSENT || files_name_taken(parcel, error);
}

/* The server may have passed it on, so it is for a person to send it again. */
static bool vanished(const Parcel *parcel, GError **error)
{
    return fail(
        error, ERROR_REFUSED,
        "The server hides or takes away each upload, and needs `upload: direct` or a `temp_dir` where "
        "files stay. Ask whether it has passed on %s under a temporary name before you retry",
        parcel->name);
}

/* An FTP server cannot tell the end of a file from a connection that was cut. And where a hidden file does
 * not show now, its absence would prove nothing later. */
static bool check_written(Remote *self, const Parcel *parcel, const char *hidden, GError **error)
{
    RemoteEntry entry;
    if (!self->protocol->look(self, hidden, &entry, error))
        return remote_advise(error, IF_NO_LOOKS);
    if (entry.kind != ENTRY_FILE)
        return vanished(parcel, error);
    return entry.size == parcel->size || remote_cut_short(parcel->name, error);
}

/* Only a dot file is sure to hold no other delivery's bytes, and so can be shared among nodes. */
static bool write_hidden(Remote *self, const char *hidden, Parcel *parcel, GError **error)
{
    if (self->options->temp_suffix)
        return self->protocol->put(self, hidden, parcel, false, error);
    if (self->protocol->put(self, hidden, parcel, parcel->shared, error))
        return true;
    if (!error_is(*error, ERROR_REFUSED))
        return remote_advise(error, IF_NO_DOT_FILES);
    /* That name is of our making, so the delivery is not to blame for it. */
    g_clear_error(error);
    return fail(error, ERROR_PASSING,
                "the server forbids the name %s; set `temp_suffix: .part`, or `upload: direct`", hidden);
}

static bool upload_directly(Remote *self, Parcel *parcel, GError **error)
{
    if (!check_name(self, parcel, error))
        return false;
    self->must_finish = true;
    bool written = self->protocol->put(self, final_path(self, parcel), parcel, false, error);
    self->must_finish = false;
    return written;
}

static bool stage(Remote *self, Parcel *parcel, GError **error)
{
    if (!check_name(self, parcel, error) || !check_name_is_free(self, parcel, error))
        return false;
    const char *hidden = hidden_path(self, parcel);
    parcel->transfer = self;
    if (write_hidden(self, hidden, parcel, error) && check_written(self, parcel, hidden, error)) {
        parcel->staged = arena_printf(parcel->arena, "%s%s", account(self, parcel->arena), hidden);
        return true;
    }
    /* A shared one stays: the claim may have passed to a node that would take its absence for a delivery. */
    if (!parcel->shared && !error_is(*error, ERROR_AWAY))
        self->protocol->delete (self, hidden, NULL);
    /* What may lie with this parcel or its name must not hold up the others. */
    if (self->options->temp_suffix || error_is(*error, ERROR_REFUSED))
        return false;
    return remote_away(self, error);
}

static bool rename_hidden(Remote *self, const Parcel *parcel, const char *hidden, GError **error)
{
    const RemoteProtocol *protocol = self->protocol;
    const char *to = final_path(self, parcel);
    g_autoptr(GError) refusal = NULL;
    if (!check_name_is_free(self, parcel, error))
        return false;
    if (protocol->rename(self, hidden, to, &refusal))
        return true;

    /* Without the hidden file, what has the name may be this very parcel. */
    RemoteEntry there = {0}, ours = {0};
    if (self->options->exists == EXISTS_REPLACE && !error_is(refusal, ERROR_AWAY) &&
        !(protocol->look(self, to, &there, error) && protocol->look(self, hidden, &ours, error)))
        return false;
    if (there.kind == ENTRY_FILE && ours.kind == ENTRY_FILE)
        return protocol->delete (self, to, error) &&
               (protocol->rename(self, hidden, to, error) || remote_advise(error, IF_NO_RENAMES));
    remote_advise(&refusal, IF_NO_RENAMES);
    return fail_with(error, g_steal_pointer(&refusal));
}

/* Tells whether a parcel whose hidden file does not show has been delivered. */
static bool judge_gone(Remote *self, const Parcel *parcel, const char *hidden, GError **error)
{
    /* A server says the same of a file that is gone and of one in a folder that we may no longer enter. */
    g_autofree char *folder = g_path_get_dirname(hidden);
    if (!self->protocol->find_folder(self, folder, error))
        return remote_away(self, error);
    if (!parcel->transfer)
        return true;

    /* We have only just written it, so if it was renamed, it should still be there. */
    RemoteEntry there;
    if (!self->protocol->look(self, final_path(self, parcel), &there, error))
        return remote_away(self, error);
    return (there.kind == ENTRY_FILE && there.size == parcel->size) || vanished(parcel, error);
}

static bool reveal(Remote *self, Parcel *parcel, GError **error)
{
    const char *ours = account(self, parcel->arena);
    if (!g_str_has_prefix(parcel->staged, ours))
        return files_stage_again(parcel, error);
    const char *hidden = parcel->staged + strlen(ours);

    /* Unless we have just written it, and alone, it may be gone, or begun again by a node that lost its
     * claim. */
    RemoteEntry entry = {.kind = ENTRY_FILE, .size = parcel->size};
    if ((!parcel->transfer || parcel->shared) && !self->protocol->look(self, hidden, &entry, error))
        return remote_away(self, error);
    if (entry.kind == ENTRY_ABSENT)
        return judge_gone(self, parcel, hidden, error);
    if (entry.size != parcel->size)
        return files_stage_again(parcel, error);

    g_autoptr(GError) failure = NULL;
    if (rename_hidden(self, parcel, hidden, &failure))
        return true;
    if (error_is(failure, ERROR_AWAY))
        return fail_with(error, g_steal_pointer(&failure));
    if (!self->protocol->look(self, hidden, &entry, error))
        return remote_away(self, error);
    if (entry.kind == ENTRY_ABSENT)
        return judge_gone(self, parcel, hidden, error);
    /* It may wait for long, and someone who tidies the folder meanwhile must not seem to have read it. */
    parcel->staged = NULL;
    return fail_with(error, g_steal_pointer(&failure));
}

typedef bool Advance(Remote *self, Parcel *parcel, GError **error);

/* Once the server is away, the rest fail without a try. */
static void advance_all(Remote *self, Parcel *const *parcels, size_t n, Advance *advance, ParcelState next,
                        int64_t deadline)
{
    g_autoptr(GError) away = NULL;
    remote_begin(self, &away);
    for (size_t i = 0; i < n && (i == 0 || away || clock_steady() < deadline); i++) {
        GError *error = away ? g_error_copy(away) : NULL;
        if (!away && advance(self, parcels[i], &error))
            parcels[i]->state = next;
        else
            parcel_fail(parcels[i], error);
        if (error)
            self->folders_found = false;
        if (!away && error_is(error, ERROR_AWAY))
            away = g_error_copy(error);
    }
}

/* How many of the first parcels have names that differ, even to a server that ignores case. */
static size_t count_distinct(Parcel *const *parcels, size_t n)
{
    for (size_t i = 1; i < n; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_ascii_strcasecmp(parcels[i]->name, parcels[earlier]->name) == 0)
                return i;
    return n;
}

void remote_send(void *self, Parcel *const *parcels, size_t n)
{
    const RemoteOptions *options = ((const Remote *)self)->options;
    int64_t deadline = clock_steady() + SEND_TIME;
    /* Parcels of one name would be staged over each other, so the later one waits for the next call. */
    if (options->temp_suffix)
        n = count_distinct(parcels, n);
    if (options->upload == UPLOAD_DIRECT)
        advance_all(self, parcels, n, upload_directly, PARCEL_DELIVERED, deadline);
    else
        advance_all(self, parcels, n, stage, PARCEL_STAGED, deadline);
}

void remote_reveal(void *self, Parcel *const *parcels, size_t n)
{
    advance_all(self, parcels, n, reveal, PARCEL_DELIVERED, INT64_MAX);
}

/* A server that hides its folders may still take uploads. */
static bool check_folder(Remote *self, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return self->protocol->find_folder(self, self->folder, &failure) ||
           (!error_is(failure, ERROR_AWAY) && self->protocol->was_denied(self)) ||
           fail_with(error, g_steal_pointer(&failure));
}

/* A trial upload might be passed on as data. So this asks about a file that is not there, and tells "you may
 * not" from "there is none". */
static bool check_upload(Remote *self, GError **error)
{
    if (self->options->upload == UPLOAD_DIRECT)
        return check_folder(self, error);
    const RemoteProtocol *protocol = self->protocol;
    g_autoptr(Arena) arena = arena_new();
    const char *name = arena_own(arena, g_uuid_string_random(), g_free);
    const Parcel none = {.id = name, .name = name, .arena = arena};
    const char *hidden = hidden_path(self, &none);

    RemoteEntry entry;
    if (!protocol->look(self, final_path(self, &none), &entry, error))
        return remote_advise(error, IF_NO_LOOKS);
    if (protocol->was_denied(self))
        return fail(
            error, ERROR_PASSING,
            "the server will not say whether a file is there; ask for that right, or set `upload: direct`");

    g_autoptr(GError) failure = NULL;
    if (protocol->rename(self, hidden, final_path(self, &none), &failure) ||
        (!error_is(failure, ERROR_AWAY) && !protocol->was_denied(self)))
        return true;
    if (!self->options->temp_suffix)
        remote_advise(&failure, IF_NO_DOT_FILES);
    remote_advise(&failure, IF_NO_RENAMES);
    return fail_with(error, g_steal_pointer(&failure));
}

/* A destination need not allow a listing. */
bool remote_check_destination(void *self, GError **error)
{
    return remote_begin(self, error) && (check_upload(self, error) || remote_away(self, error));
}

bool remote_stages_by_name(const void *options)
{
    return ((const RemoteOptions *)options)->temp_suffix != NULL;
}
