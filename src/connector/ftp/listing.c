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

/* Some servers refuse to list an empty folder, in words of their own. But 550 also stands for a listing that
 * is forbidden, or whose connection has failed. */
static bool seems_empty(const Ftp *self)
{
    static const char trouble[] = "\\b(SSL|TLS|connection|channel|network|timed out|timeout|aborted|I/O|"
                                  "not (allowed|authori[sz]ed|supported|implemented)|unauthori[sz]ed)\\b";
    if (ftp_said(self, "no files found"))
        return true;
    /* The folder's name may stand in the reply, and have any word in it. */
    return self->code == 550 && !ftp_was_denied(self) &&
           (ftp_said(self, "no such file|not found") || !ftp_said(self, trouble));
}

static bool fetch_listing(Ftp *self, const char *verb, const char *path, GString *text, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (ftp_request(self,
                    &(FtpRequest){.what = "list",
                                  .path = path,
                                  .enters = true,
                                  .verb = verb,
                                  .sink = add_to_listing,
                                  .user = &(Listing){.path = path, .text = text}},
                    &failure))
        return true;

    /* The words are the same for a folder that has gone. */
    if (error_is(failure, ERROR_PASSING) && text->len == 0 && seems_empty(self))
        return ftp_request(self, &(FtpRequest){.what = "open the folder", .path = path, .enters = true},
                           error);
    return fail_with(error, g_steal_pointer(&failure));
}

static bool refuse_form(Str line, const char *commands, Arena *arena, GError **error)
{
    return fail(
        error, ERROR_AWAY,
        "the server's listing has a line of an unknown form, \"%s\"; ask its owner to allow %s, or to "
        "list as Unix does",
        arena_visible(arena, str_head(line, MAX_SHOWN)), commands);
}

/* LIST has no standard form, so names come from NLST if it gives any. */
static bool list_names(Ftp *self, const char *path, Arena *arena, RemoteEntries *entries, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL), names = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    if (!fetch_listing(self, "LIST", path, lines, error))
        return false;
    if (!fetch_listing(self, "NLST", path, names, &failure) && !error_is(failure, ERROR_PASSING))
        return fail_with(error, g_steal_pointer(&failure));

    RemoteEntries details = {0};
    Str unread = entries_read_details(str_of_string(lines), arena, &details);
    if (failure && unread.n > 0)
        return refuse_form(unread, "MLSD or NLST", arena, error);
    if (failure || names->len == 0)
        *entries = details;
    else
        entries_read_names(str_of_string(names), &details, arena, entries);
    return true;
}

static bool list_facts(Ftp *self, const char *path, Arena *arena, RemoteEntries *entries, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    if (fetch_listing(self, "MLSD", path, text, &failure)) {
        entries_read_facts(str_of_string(text), arena, entries);
        return true;
    }
    /* FEAT names only MLST, and a server may have that alone. */
    if (error_is(failure, ERROR_PASSING) && (self->code >= 500 || ftp_was_denied(self)))
        return list_names(self, path, arena, entries, error);
    return fail_with(error, g_steal_pointer(&failure));
}

bool ftp_list(Remote *remote, const char *path, Arena *arena, RemoteEntries *entries, GError **error)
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

/* A server may take LIST's argument for options or a pattern, so this reads the whole folder. */
static bool look_in_listing(Ftp *self, const char *path, int64_t time, RemoteEntry *entry, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(Arena) arena = arena_new();
    RemoteEntries details = {0};
    if (!fetch_listing(self, "LIST", folder, lines, error))
        return false;
    /* What a cut listing lacks would pass for gone. */
    if (lines->len > 0 && !g_str_has_suffix(lines->str, "\n"))
        return remote_cut_short("a listing", error);
    Str unread = entries_read_details(str_of_string(lines), arena, &details);
    for (const RemoteEntry *one = details.items; one < details.items + details.n; one++) {
        if (g_str_equal(one->name, name) && (!one->seems_file || one->size >= 0)) {
            *entry = (RemoteEntry){
                .kind = one->seems_file ? ENTRY_FILE : ENTRY_OTHER, .size = one->size, .time = time};
            return true;
        }
    }
    return unread.n == 0 || refuse_form(unread, "SIZE", arena, error);
}

/* MDTM goes first: a file that goes between the two must not seem to be there with another time. */
static bool look_at_size_and_time(Ftp *self, const char *path, RemoteEntry *entry, GError **error)
{
    if (!ftp_ask(self, "MDTM", path, error))
        return false;
    int64_t time = self->code == 213 ? entry_read_time(reply_text(self)) : 0;
    /* A listing leaves the connection in text mode, where SIZE is refused or counts otherwise. */
    if (!ftp_ask(self, "TYPE I", NULL, error) || !ftp_ask(self, "SIZE", path, error))
        return false;
    /* A destination need not allow a listing, and has `upload: direct` instead. */
    if (ftp_lacks_command(self) && self->remote.setup->is_source)
        return look_in_listing(self, path, time, entry, error);
    int64_t size = self->code == 213 ? entry_read_size(reply_text(self)) : -1;
    if (size < 0)
        return judge_absence(self, path, error);
    *entry = (RemoteEntry){.kind = ENTRY_FILE, .size = size, .time = time};
    return true;
}

bool ftp_look(Remote *remote, const char *path, RemoteEntry *entry, GError **error)
{
    Ftp *self = (Ftp *)remote;
    *entry = (RemoteEntry){.kind = ENTRY_ABSENT};
    if (!self->has_mlst)
        return look_at_size_and_time(self, path, entry, error);
    if (!ftp_ask(self, "MLST", path, error))
        return false;
    /* 501 is Apache FtpServer's answer for a missing file, but also means bad syntax. SIZE has the last word.
     */
    if (self->code == 501 || ftp_lacks_command(self))
        return look_at_size_and_time(self, path, entry, error);
    if (self->code != 250)
        return judge_absence(self, path, error);

    /* The facts are on the reply's last line that starts with a space. */
    const char *start = g_strrstr(self->replies->str, "\n ");
    *entry = entry_read_facts(str_skip(str_of(start), strlen("\n ")));
    return (start && entry->kind != ENTRY_UNKNOWN) || look_at_size_and_time(self, path, entry, error);
}
