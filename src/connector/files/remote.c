#include "connector/files/remote.h"

static const Field source_fields[] = {
    FIELD(RemoteOptions, access, FIELD_GROUP, .group = &access_shape),
    FIELD(RemoteOptions, taking, FIELD_GROUP, .group = &taking_shape),
    {0},
};

static const Field destination_fields[] = {
    FIELD(RemoteOptions, access, FIELD_GROUP, .group = &access_shape),
    FIELD(RemoteOptions, temp_dir, FIELD_TEXT, .help = "Where files are written first"),
    EXISTS_FIELD(RemoteOptions),
    {0},
};

const Shape remote_source_shape = {sizeof(RemoteOptions), source_fields};
const Shape remote_destination_shape = {sizeof(RemoteOptions), destination_fields};

/* All that follows the host is the path, even a question mark. */
static const char *folder_of_url(const Remote *self, const char *url)
{
    const char *path = strchrnul(strstr(url, "://") + strlen("://"), '/');
    g_autofree char *decoded = g_uri_unescape_string(path, NULL);
    Str folder = str_of(self->protocol->folder_of(decoded ? decoded : path));
    while (folder.n > 1 && folder.p[folder.n - 1] == '/')
        folder.n--;
    return folder.n > 0 ? arena_copy(self->arena, folder).p : ".";
}

void *remote_new(size_t size, const Protocol *protocol, const Endpoint *endpoint)
{
    Remote *self = g_malloc0(size);
    *self = (Remote){protocol, endpoint, endpoint->options, arena_new(),
                     g_uri_parse(endpoint->location, G_URI_FLAGS_ENCODED, NULL)};
    self->folder = folder_of_url(self, endpoint->location);
    self->base = folder_of_url(self, endpoint->base);
    self->temp_dir = self->options->temp_dir ? self->options->temp_dir : self->folder;
    return self;
}

void remote_free(Remote *self)
{
    g_uri_unref(self->uri);
    arena_free(self->arena);
    g_free(self);
}

bool remote_refusal(GError **error, ErrorCode code, const char *what, const char *path, Str words)
{
    g_autoptr(GString) said = g_string_new(NULL);
    string_append_visible(said, str_of(path));
    string_append_visible(g_string_append(said, " ("), str_trim(words));
    return fail(error, code, "%s server would not %s %s); %s", code == ERROR_REFUSED ? "The" : "the", what,
                said->str,
                code == ERROR_REFUSED ? "send it under another name"
                                      : "check the path, the user's rights and the free space there");
}

bool remote_cut_short(const char *what, GError **error)
{
    return fail(error, ERROR_AWAY, "the connection ended in the middle of %s; check the network", what);
}

bool remote_too_many_entries(const char *path, GError **error)
{
    return fail(error, ERROR_AWAY, "%s holds too many files to list; take the old ones away", path);
}

bool remote_away(Remote *self, GError **error)
{
    self->folders_found = false;
    if (error_is(*error, ERROR_PASSING) || error_is(*error, ERROR_REFUSED))
        (*error)->code = ERROR_AWAY;
    return false;
}

/* Makes what is missing below `top`. With NULL, that is the folder alone. */
static bool need_folders(Remote *self, const char *path, const char *top, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (self->protocol->find_folder(self, path, &failure))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (error_is(failure, ERROR_AWAY) || g_strcmp0(path, top) == 0 || g_str_equal(path, parent))
        return fail_with(error, g_steal_pointer(&failure));
    if (top && !need_folders(self, parent, top, error))
        return false;
    g_clear_error(&failure);
    /* Another endpoint may make it at the same moment. */
    return self->protocol->make_folder(self, path, &failure) ||
           self->protocol->find_folder(self, path, NULL) || fail_with(error, g_steal_pointer(&failure));
}

bool remote_need_folder(Remote *self, const char *path, GError **error)
{
    return need_folders(self, path, NULL, error);
}

/* The folder that the user wrote is never made: after a slip, files would go where no one looks. */
static bool find_folders(Remote *self, GError **error)
{
    return need_folders(self, self->folder, self->base, error) &&
           (!self->options->temp_dir || remote_need_folder(self, self->temp_dir, error));
}

bool remote_begin(Remote *self, GError **error)
{
    self->folders_found =
        self->protocol->connect(self, error) && (self->folders_found || find_folders(self, error));
    return self->folders_found || remote_away(self, error);
}

/* A destination need not allow a listing. */
bool remote_check(void *self, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return ((Remote *)self)->endpoint->role == ROLE_FROM ? remote_list(self, arena, &(Items){0}, error)
                                                         : remote_begin(self, error);
}

const char *remote_receivers(const Endpoint *endpoint, Arena *arena G_GNUC_UNUSED)
{
    const char *user = ((const RemoteOptions *)endpoint->options)->access.user;
    return user ? user : "";
}
