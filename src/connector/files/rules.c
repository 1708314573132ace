#include "connector/files/rules.h"

#include <fnmatch.h>
#include <inttypes.h>

static bool check_marker(void *value, const Node *map, Arena *arena G_GNUC_UNUSED, GError **error)
{
    const char *marker = ((const TakeOptions *)value)->marker;
    return !marker || (*marker && !strchr(marker, '/')) ||
           node_fail(node_get(map, "marker"), error,
                     "marker must be an ending for a file's name, such as .ok");
}

static const Field take_fields[] = {
    FIELD(TakeOptions, pattern, FIELD_TEXT, .tells_apart = true, .fallback = "*",
          .help = "A glob on a file's name"),
    FIELD(TakeOptions, marker, FIELD_TEXT,
          .help = "An ending, such as .ok, that a second file must have before one is taken"),
    FIELD(TakeOptions, after, FIELD_CHOICE, .fallback = "move", .choices = CHOICES("move", "delete", "keep"),
          .help = "What becomes of a file once it is stored"),
    {0},
};

const Shape take_options_shape = {sizeof(TakeOptions), take_fields, check_marker};

bool files_wants(const TakeOptions *taking, const char *name)
{
    /* Only a server that is out of order lists the last two. */
    static const char *const unwanted[] = {".*", "*.tmp", "*.part", "*.filepart", "*/*", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        if (fnmatch(unwanted[i], name, FNM_CASEFOLD) == 0)
            return false;
    return fnmatch(taking->pattern, name, FNM_CASEFOLD) == 0 &&
           !(taking->marker && g_str_has_suffix(name, taking->marker));
}

const char *files_marker_name(const TakeOptions *taking, const char *name, Arena *arena)
{
    return taking->marker ? arena_printf(arena, "%s%s", name, taking->marker) : NULL;
}

/* The time comes first and has one width, so that stamps sort by age. */
char *files_stamp(struct timespec changed, int64_t size)
{
    return g_strdup_printf("%012" PRId64 ".%09ld %" PRId64, (int64_t)changed.tv_sec, changed.tv_nsec, size);
}

static int by_age_and_name(const void *a, const void *b)
{
    const SourceItem *x = a, *y = b;
    int order = strncmp(x->stamp, y->stamp, strcspn(x->stamp, " "));
    return order ? order : strcmp(x->name, y->name);
}

void files_sort(SourceItems *items)
{
    list_sort(items, by_age_and_name);
}

const char *files_other_name(const char *name, Arena *arena)
{
    enum { MAX_STEM = 200, MAX_ENDING = 16 };
    const char *dot = strrchr(name, '.');
    const char *ending = dot && strlen(dot) <= MAX_ENDING ? dot : "";
    Str stem = str_head((Str){name, strlen(name) - strlen(ending)}, MAX_STEM);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%f");
    return arena_printf(arena, "%.*s.%s%s", STR_ARG(stem), time, ending);
}

bool files_changed(const SourceItem *item, GError **error)
{
    return fail(error, ERROR_STALE, "%s has changed", item->name);
}

const char *files_hidden_path(const char *folder, const Parcel *parcel)
{
    return arena_printf(parcel->arena, "%s/.%s.tmp", folder, parcel->id);
}

bool files_check_name(const Parcel *parcel, GError **error)
{
    return (*parcel->name && *parcel->name != '.' && !strchr(parcel->name, '/')) ||
           fail(error, ERROR_REFUSED, "\"%s\" cannot be the name of a delivered file", parcel->name);
}

bool files_name_taken(const Parcel *parcel, GError **error)
{
    return fail(error, ERROR_PASSING,
                "%s is there already, and the new one waits; take that away, or set `exists: replace`",
                parcel->name);
}

bool files_stage_again(Parcel *parcel, GError **error)
{
    parcel->staged = NULL;
    return fail(error, ERROR_PASSING, "the hidden copy of %s is not whole, and will be written again",
                parcel->name);
}
