#include "connector/ftp/listing.h"

#include "connector/ftp/control.h"
#include "connector/ftp/entries.h"

enum { MAX_LISTING = 256 << 20, MAX_SHOWN = 200 };

typedef struct {
    const char *path;
    GString *text;
} Listing;

static bool add_to_listing(void *user, Str bytes, GError **error)
{
    Listing *listing = user;
    string_append(listing->text, bytes);
    return listing->text->len <= MAX_LISTING || remote_too_many_entries(listing->path, error);
}

static bool fetch_listing(Ftp *self, const char *verb, const char *path, GString *text, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (ftp_request(self, &(Request){"list", path, true, verb, add_to_listing, &(Listing){path, text}},
                    &failure))
        return true;

    /* Some servers refuse to list an empty folder, in the same words as for one that has gone. */
    bool seems_empty = ftp_said(self, "no files found") || (self->code == 550 && !ftp_was_denied(self));
    if (error_is(failure, ERROR_PASSING) && seems_empty)
        return ftp_request(self, &(Request){"open the folder", path, .enters = true}, error);
    return fail_with(error, g_steal_pointer(&failure));
}

/* LIST has no standard form, so names come from NLST if it gives any. */
static bool list_names(Ftp *self, const char *path, Arena *arena, Entries *entries, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL), names = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    if (!fetch_listing(self, "LIST", path, lines, error))
        return false;
    if (!fetch_listing(self, "NLST", path, names, &failure) && !error_is(failure, ERROR_PASSING))
        return fail_with(error, g_steal_pointer(&failure));

    Entries details = {0};
    Str unread = entries_read_details(str_of_string(lines), arena, &details);
    if (failure && unread.n > 0)
        return fail(error, ERROR_AWAY,
                    "the server's listing has a line of an unknown form, \"%s\"; ask its owner to allow MLSD "
                    "or NLST, or to list as Unix does",
                    arena_visible(arena, str_head(unread, MAX_SHOWN)));
    if (failure || names->len == 0)
        *entries = details;
    else
        entries_read_names(str_of_string(names), &details, arena, entries);
    return true;
}

static bool list_facts(Ftp *self, const char *path, Arena *arena, Entries *entries, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    if (fetch_listing(self, "MLSD", path, text, &failure)) {
        entries_read_facts(str_of_string(text), arena, entries);
        return true;
    }
    /* FEAT names only MLST, and a server may have that alone. */
    if (error_is(failure, ERROR_PASSING) && ftp_was_denied(self))
        return list_names(self, path, arena, entries, error);
    return fail_with(error, g_steal_pointer(&failure));
}

bool ftp_list(Remote *remote, const char *path, Arena *arena, Entries *entries, GError **error)
{
    Ftp *self = (Ftp *)remote;
    return (self->has_mlst ? list_facts : list_names)(self, path, arena, entries, error) &&
           (entries->n <= MAX_ENTRIES || remote_too_many_entries(path, error));
}

static Str reply_text(const Ftp *self)
{
    return str_skip(str_of_string(self->reply), strlen("213 "));
}

/* 550 is all that a server says of a file that is not there. */
static bool judge_absence(const Ftp *self, const char *path, GError **error)
{
    return self->code == 550 || ftp_refused(self, "tell the size of", path, error);
}

static bool look_at_size_and_time(Ftp *self, const char *path, Entry *entry, GError **error)
{
    /* A listing leaves the connection in text mode, where SIZE is refused or counts otherwise. */
    if (!ftp_ask(self, "TYPE I", NULL, error) || !ftp_ask(self, "SIZE", path, error))
        return false;
    int64_t size = self->code == 213 ? entry_read_size(reply_text(self)) : -1;
    if (size < 0)
        return judge_absence(self, path, error);
    if (!ftp_ask(self, "MDTM", path, error))
        return false;
    *entry = (Entry){.kind = ENTRY_FILE, size, self->code == 213 ? entry_read_time(reply_text(self)) : 0};
    return true;
}

bool ftp_look(Remote *remote, const char *path, Entry *entry, GError **error)
{
    Ftp *self = (Ftp *)remote;
    *entry = (Entry){.kind = ENTRY_ABSENT};
    if (!self->has_mlst)
        return look_at_size_and_time(self, path, entry, error);
    if (!ftp_ask(self, "MLST", path, error))
        return false;
    /* Apache FtpServer's answer for a missing file. It also means bad syntax, so SIZE has the last word. */
    if (self->code == 501)
        return look_at_size_and_time(self, path, entry, error);
    if (self->code != 250)
        return judge_absence(self, path, error);

    /* The facts are on the reply's last line that starts with a space. */
    const char *start = g_strrstr(self->replies->str, "\n ");
    *entry = entry_read_facts(str_skip(str_of(start), strlen("\n ")));
    return (start && entry->kind != ENTRY_UNKNOWN) || look_at_size_and_time(self, path, entry, error);
}
