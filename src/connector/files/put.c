/* A folder on another machine as a destination.
 *
 * A parcel is written under a hidden name. Once the store knows that name, it is renamed. So a hidden file
 * that the store knows of and that is gone has been delivered. */
#include "base/clock.h"
#include "connector/files/remote.h"

#include <limits.h>

/* After so long the engine gets its turn, to reveal what is staged, or to pause or stop. */
enum { SEND_TIME = 500 * MILLISECOND };

static const char *final_path(const Remote *self, const Parcel *parcel)
{
    return arena_own(parcel->arena, g_build_path("/", self->folder, parcel->name, NULL), g_free);
}

/* What stands before the path in a parcel's `staged`. The endpoint may be given another server or user while
 * a parcel waits, and there the hidden file's absence would prove nothing. */
static const char *account(const Remote *self, Arena *arena)
{
    const char *user = self->options->access.user;
    return arena_printf(arena, "%s@%s:%d ", user ? user : "", g_uri_get_host(self->uri),
                        g_uri_get_port(self->uri));
}

static bool check_name_is_free(Remote *self, const Parcel *parcel, GError **error)
{
    Entry there;
    return self->options->exists == EXISTS_REPLACE ||
           (self->protocol->look(self, final_path(self, parcel), &there, error) &&
            (there.kind == ENTRY_ABSENT || files_name_taken(parcel, error)));
}

/* An FTP server cannot tell the end of a file from a connection that was cut. And where a hidden file does
 * not show now, its absence would prove nothing later. */
static bool check_written(Remote *self, const Parcel *parcel, const char *hidden, GError **error)
{
    Entry entry;
    if (!self->protocol->look(self, hidden, &entry, error))
        return false;
    if (entry.kind != ENTRY_FILE)
        return fail(error, ERROR_AWAY,
                    "the server took %s, but does not show it; set `temp_dir` to a folder where files stay",
                    hidden);
    return entry.size == parcel->size || remote_cut_short(parcel->name, error);
}

static bool stage(Remote *self, Parcel *parcel, GError **error)
{
    if (strlen(parcel->name) > NAME_MAX)
        return fail(error, ERROR_REFUSED, "The name %s is too long for a file", parcel->name);
    if (!files_check_name(parcel, error) || !check_name_is_free(self, parcel, error))
        return false;
    const char *hidden = files_hidden_path(self->temp_dir, parcel);
    parcel->transfer = self;
    if (self->protocol->put(self, hidden, parcel, error) && check_written(self, parcel, hidden, error)) {
        parcel->staged = arena_printf(parcel->arena, "%s%s", account(self, parcel->arena), hidden);
        return true;
    }
    /* A shared one stays: the claim may have passed to a node that would take its absence for a delivery. */
    if (!parcel->shared && !error_is(*error, ERROR_AWAY))
        self->protocol->delete (self, hidden, NULL);
    return remote_away(self, error);
}

static bool rename_hidden(Remote *self, const Parcel *parcel, const char *hidden, GError **error)
{
    const Protocol *protocol = self->protocol;
    const char *to = final_path(self, parcel);
    g_autoptr(GError) refusal = NULL;
    if (check_name_is_free(self, parcel, &refusal) && protocol->rename(self, hidden, to, &refusal))
        return true;

    /* Without the hidden file, what has the name may be this very parcel. */
    Entry there = {0}, ours = {0};
    if (self->options->exists == EXISTS_REPLACE && error_is(refusal, ERROR_PASSING) &&
        !(protocol->look(self, to, &there, error) && protocol->look(self, hidden, &ours, error)))
        return false;
    if (there.kind == ENTRY_FILE && ours.kind == ENTRY_FILE)
        return protocol->delete (self, to, error) && protocol->rename(self, hidden, to, error);
    return fail_with(error, g_steal_pointer(&refusal));
}

/* A server says the same of a file that is gone and of one in a folder that we may no longer enter. */
static bool confirm_gone(Remote *self, const char *hidden, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(hidden);
    return self->protocol->find_folder(self, folder, error) || remote_away(self, error);
}

static bool reveal(Remote *self, Parcel *parcel, GError **error)
{
    const char *ours = account(self, parcel->arena);
    if (!g_str_has_prefix(parcel->staged, ours))
        return files_stage_again(parcel, error);
    const char *hidden = parcel->staged + strlen(ours);

    /* Unless we have just written it, and alone, it may be gone, or begun again by a node that lost its
     * claim. */
    Entry entry = {.kind = ENTRY_FILE, .size = parcel->size};
    if ((!parcel->transfer || parcel->shared) && !self->protocol->look(self, hidden, &entry, error))
        return remote_away(self, error);
    if (entry.kind == ENTRY_ABSENT)
        return confirm_gone(self, hidden, error);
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
        return confirm_gone(self, hidden, error);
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
        if (!away && error_is(error, ERROR_AWAY))
            away = g_error_copy(error);
    }
}

void remote_send(void *self, Parcel *const *parcels, size_t n)
{
    advance_all(self, parcels, n, stage, PARCEL_STAGED, clock_steady() + SEND_TIME);
}

void remote_reveal(void *self, Parcel *const *parcels, size_t n)
{
    advance_all(self, parcels, n, reveal, PARCEL_DELIVERED, INT64_MAX);
}
