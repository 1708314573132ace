#include "connector/ftp/entries.h"

/* Each form gives a mark of the entry's type, its size and its name. Its time is in an unknown zone, and is
 * not read.
 *
 *   -rw-r--r--   1 owner group   512 Jan 12 09:30 name
 *   01-12-27  09:30AM       <DIR>          name
 *
 * In the first, servers leave out any of the three words before the size, and write the date in three ways.
 * The fuller forms are tried first, or `1 ftp 50 2048` would pass for a size and a date.
 */
#define UNIX_OWNERS "(?:(?: +\\S+){3}|(?: +\\S+){2}|(?: +\\S+){0,5}?)"
#define UNIX_DATE "(?:[^ \\d]\\S* +\\d\\d?|\\d\\d? +[^ \\d]\\S*|\\d{4}-\\d\\d-\\d\\d)"
#define UNIX_FORM                                                                                            \
    "([-a-z])[-a-zA-Z]{9}\\S?" UNIX_OWNERS " +(\\d+) +" UNIX_DATE                                            \
    " +(?:\\d\\d?:\\d\\d(?::\\d\\d)?|\\d{4}) (.+)"
#define DOS_FORM "\\d+[-/.]\\d+[-/.]\\d+ +\\d+:\\d+ ?(?:[AP]M)? +(?=(.))(<\\w+>|\\d[\\d,.]*) +(.+)"

/* No line with a file's name is longer, and the time that a match takes grows faster than its line. */
enum { MAX_DETAILS = 2048 };

int64_t entry_read_time(Str text)
{
    g_autofree char *iso =
        g_strdup_printf("%.*sT%.*sZ", STR_ARG(str_head(text, 8)), STR_ARG(str_head(str_skip(text, 8), 6)));
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, NULL);
    return time ? g_date_time_to_unix(time) : 0;
}

int64_t entry_read_size(Str text)
{
    g_autofree char *digits = g_strndup(text.p, text.n);
    gint64 size;
    return g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &size, NULL) ? size : -1;
}

/* Leaves the name in *line. */
static RemoteEntry read_facts(Str *line)
{
    RemoteEntry entry = {.kind = ENTRY_OTHER, .size = -1};
    for (Str facts = str_cut(line, ' '); facts.n > 0;) {
        Str value = str_cut(&facts, ';'), fact = str_cut(&value, '=');
        if (str_is_word(fact, "type") && str_is_word(value, "file"))
            entry.kind = ENTRY_FILE;
        else if (str_is_word(fact, "size"))
            entry.size = entry_read_size(value);
        else if (str_is_word(fact, "modify"))
            entry.time = entry_read_time(value);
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

RemoteEntry entry_read_facts(Str text)
{
    Str line = next_line(&text);
    return read_facts(&line);
}

void entries_read_facts(Str text, Arena *arena, RemoteEntries *entries)
{
    while (text.n > 0 && entries->n <= MAX_ENTRIES) {
        Str line = next_line(&text);
        RemoteEntry entry = read_facts(&line);
        entry.name = arena_copy(arena, line).p;
        list_add(arena, entries, entry);
    }
}

static bool read_details(const GRegex *forms, Str line, Arena *arena, RemoteEntry *entry)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (line.n == 0 || line.n > MAX_DETAILS ||
        !g_regex_match_full(forms, line.p, (gssize)line.n, 0, 0, &match, NULL))
        return false;
    g_autofree char *mark = g_match_info_fetch(match, 1), *size = g_match_info_fetch(match, 2);
    g_autofree char *name = g_match_info_fetch(match, 3);
    g_autoptr(GString) digits = g_string_new(size);
    g_string_replace(digits, ",", "", 0);
    g_string_replace(digits, ".", "", 0);
    char *target = *mark == 'l' ? strstr(name, " -> ") : NULL;
    if (target)
        *target = '\0';
    bool is_file = *mark == '-' || g_ascii_isdigit(*mark);
    *entry = (RemoteEntry){.name = arena_strdup(arena, name),
                           .kind = is_file ? ENTRY_UNKNOWN : ENTRY_OTHER,
                           .size = entry_read_size(str_of_string(digits)),
                           .seems_file = is_file};
    return true;
}

Str entries_read_details(Str text, Arena *arena, RemoteEntries *entries)
{
    g_autoptr(GRegex) forms =
        g_regex_new("^(?|" UNIX_FORM "|" DOS_FORM ")", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    Str unread = STR("");
    while (text.n > 0 && entries->n <= MAX_ENTRIES) {
        Str line = next_line(&text);
        RemoteEntry entry;
        if (read_details(forms, line, arena, &entry))
            list_add(arena, entries, entry);
        else if (unread.n == 0 && !str_is_word(str_head(line, strlen("total ")), "total "))
            unread = str_trim(line);
    }
    return unread;
}

void entries_read_names(Str text, const RemoteEntries *details, Arena *arena, RemoteEntries *entries)
{
    GHashTable *by_name = arena_table(arena);
    for (size_t i = 0; i < details->n; i++)
        g_hash_table_insert(by_name, (void *)details->items[i].name, &details->items[i]);
    while (text.n > 0 && entries->n <= MAX_ENTRIES) {
        const char *name = arena_copy(arena, next_line(&text)).p;
        name += g_str_has_prefix(name, "./") ? strlen("./") : 0;
        const RemoteEntry *detailed = g_hash_table_lookup(by_name, name);
        list_add(arena, entries, detailed ? *detailed : (RemoteEntry){.name = name, .kind = ENTRY_UNKNOWN});
    }
}
