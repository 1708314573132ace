#include "connector/files/remote.h"

static const Field source_fields[] = {
    FIELD(RemoteOptions, access, FIELD_GROUP, .group = &access_shape),
    FIELD(RemoteOptions, taking, FIELD_GROUP, .group = &take_options_shape),
    {0},
};

static const Field destination_fields[] = {
    FIELD(RemoteOptions, access, FIELD_GROUP, .group = &access_shape),
    FIELD(RemoteOptions, upload, FIELD_CHOICE, .fallback = "staged", .choices = CHOICES("staged", "direct"),
          .help = "Whether a file is written under another name and renamed, or under its own"),
    FIELD(RemoteOptions, temp_dir, FIELD_TEXT, .help = "Where files are written first"),
    FIELD(RemoteOptions, temp_suffix, FIELD_TEXT,
          .help = "An ending, such as .part, that a file has until it is whole, in place of a hidden name"),
    EXISTS_FIELD(RemoteOptions),
    {0},
};

static bool check_staging(void *value, const Node *map, Arena *arena G_GNUC_UNUSED, GError **error)
{
    const RemoteOptions *options = value;
    const char *suffix = options->temp_suffix;
    if (options->upload == UPLOAD_DIRECT && (suffix || options->temp_dir))
        return node_fail(node_get(map, "upload"), error, "`upload: direct` stages nothing; remove `%s`",
                         suffix ? "temp_suffix" : "temp_dir");
    return !suffix || (*suffix && !strchr(suffix, '/')) ||
           node_fail(node_get(map, "temp_suffix"), error,
                     "temp_suffix must be an ending for a file's name, such as .part");
}

const Shape remote_source_shape = {sizeof(RemoteOptions), source_fields};
const Shape remote_destination_shape = {sizeof(RemoteOptions), destination_fields, check_staging};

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

void *remote_new(size_t size, const RemoteProtocol *protocol, const ConnectorSetup *setup)
{
    Remote *self = g_malloc0(size);
    *self = (Remote){.protocol = protocol,
                     .setup = setup,
                     .options = setup->options,
                     .arena = arena_new_small(),
                     .uri = g_uri_parse(setup->location, G_URI_FLAGS_ENCODED, NULL)};
    self->folder = folder_of_url(self, setup->location);
    self->base = folder_of_url(self, setup->base);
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

bool remote_advise(GError **error, const char *advice)
{
    if (!error_is(*error, ERROR_PASSING))
        return false;
    g_autoptr(GError) refusal = g_steal_pointer(error);
    return fail(error, ERROR_PASSING, "%s. %s", refusal->message, advice);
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
    /* A server that needs direct uploads may show nothing, not even its folders. */
    if (self->options->upload == UPLOAD_DIRECT && g_str_equal(self->folder, self->base))
        return true;
    if (need_folders(self, self->folder, self->base, error))
        return !self->options->temp_dir || remote_need_folder(self, self->temp_dir, error);
    if (!self->setup->is_source && self->options->upload != UPLOAD_DIRECT && self->protocol->was_denied(self))
        remote_advise(error, IF_NO_LOOKS);
    return false;
}

bool remote_begin(Remote *self, GError **error)
{
    if (!self->protocol->connect(self, error) || (!self->folders_found && !find_folders(self, error)))
        return remote_away(self, error);
    self->folders_found = true;
    return true;
}

const char *remote_receivers(const void *options, Arena *arena G_GNUC_UNUSED)
{
    const char *user = ((const RemoteOptions *)options)->access.user;
    return user ? user : "";
}
