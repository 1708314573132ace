#include "connector/ftp/listing.h"

#include "connector/ftp/control.h"

enum { MAX_LISTING = 256 << 20 };

/* 20270112093000, perhaps with a fraction. Gives 0 for anything else. */
static int64_t read_time(Str text)
{
    g_autofree char *iso =
        g_strdup_printf("%.*sT%.*sZ", STR_ARG(str_head(text, 8)), STR_ARG(str_head(str_skip(text, 8), 6)));
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, NULL);
    return time ? g_date_time_to_unix(time) : 0;
}

/* Gives -1 for what is not a size. */
static int64_t read_size(Str text)
{
    g_autofree char *digits = g_strndup(text.p, text.n);
    gint64 size;
    return g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &size, NULL) ? size : -1;
}

/* Reads `type=file;size=5;modify=20270112093000; name`, and leaves the name in *line. */
static Entry read_facts(Str *line)
{
    Entry entry = {.kind = ENTRY_OTHER, .size = -1};
    for (Str facts = str_cut(line, ' '); facts.n > 0;) {
        Str value = str_cut(&facts, ';'), fact = str_cut(&value, '=');
        if (str_is_word(fact, "type") && str_is_word(value, "file"))
            entry.kind = ENTRY_FILE;
        else if (str_is_word(fact, "size"))
            entry.size = read_size(value);
        else if (str_is_word(fact, "modify"))
            entry.time = read_time(value);
    }
    if (entry.kind == ENTRY_FILE && entry.size < 0)
        entry.kind = ENTRY_UNKNOWN;
    return entry;
}

static Str next_line(Str *text)
{
    Str line = str_cut(text, '\n');
    return str_head(line, line.n - (line.n > 0 && line.p[line.n - 1] == '\r'));
}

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
    /* That is how some servers list an empty folder. */
    return (error_is(failure, ERROR_PASSING) && strcasestr(failure->message, "no files found")) ||
           fail_with(error, g_steal_pointer(&failure));
}

/* LIST has no standard form, but where there are links it is that of `ls -l`. */
static bool is_link(const Strs *links, const char *name)
{
    g_autofree char *words = g_strconcat(" ", name, " -> ", NULL);
    for (size_t i = 0; i < links->n; i++)
        if (memmem(links->items[i].p, links->items[i].n, words, strlen(words)))
            return true;
    return false;
}

/* In that form, the name follows the mode, links, owner, group, size and three words of the time. */
static Str name_in_details(Str line)
{
    enum { WORDS_BEFORE = 8 };
    for (int words = 0; words < WORDS_BEFORE && line.n > 0;)
        words += str_cut(&line, ' ').n > 0;
    return line;
}

static bool list_names(Ftp *self, const char *path, Arena *arena, Entries *entries, GError **error)
{
    g_autoptr(GString) details = g_string_new(NULL), names = g_string_new(NULL);
    if (!fetch_listing(self, "LIST", path, details, error) ||
        !fetch_listing(self, "NLST", path, names, error))
        return false;
    Strs links = {0};
    GHashTable *files = arena_table(arena);
    for (Str rest = str_of_string(details); rest.n > 0;) {
        Str line = next_line(&rest);
        if (str_starts(line, STR("l")))
            list_add(arena, &links, line);
        if (str_starts(line, STR("-")))
            g_hash_table_add(files, (void *)arena_copy(arena, name_in_details(line)).p);
    }
    for (Str rest = str_of_string(names); rest.n > 0 && entries->n <= MAX_ENTRIES;) {
        const char *name = arena_copy(arena, next_line(&rest)).p;
        name += g_str_has_prefix(name, "./") ? strlen("./") : 0;
        list_add(arena, entries,
                 (Entry){name, is_link(&links, name) ? ENTRY_OTHER : ENTRY_UNKNOWN,
                         .seems_file = g_hash_table_contains(files, name)});
    }
    return true;
}

static bool list_facts(Ftp *self, const char *path, Arena *arena, Entries *entries, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!fetch_listing(self, "MLSD", path, text, error))
        return false;
    for (Str rest = str_of_string(text); rest.n > 0 && entries->n <= MAX_ENTRIES;) {
        Str line = next_line(&rest);
        Entry entry = read_facts(&line);
        entry.name = arena_copy(arena, line).p;
        list_add(arena, entries, entry);
    }
    return true;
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
    int64_t size = self->code == 213 ? read_size(reply_text(self)) : -1;
    if (size < 0)
        return judge_absence(self, path, error);
    if (!ftp_ask(self, "MDTM", path, error))
        return false;
    *entry = (Entry){.kind = ENTRY_FILE, size, self->code == 213 ? read_time(reply_text(self)) : 0};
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
    if (self->code != 250)
        return judge_absence(self, path, error);

    /* The facts are on the reply's last line that starts with a space. */
    const char *start = g_strrstr(self->replies->str, "\n ");
    Str rest = str_skip(str_of(start), strlen("\n ")), line = next_line(&rest);
    *entry = read_facts(&line);
    return (start && entry->kind != ENTRY_UNKNOWN) || look_at_size_and_time(self, path, entry, error);
}
