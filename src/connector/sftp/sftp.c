#include "connector/sftp/sftp.h"

#include "connector/sftp/session.h"

#include <fcntl.h>

enum {
    PIECE = 32 * 1024, /* The most that every server must take in one request. */
};

static const char *folder_of(const char *url_path)
{
    if (g_str_equal(url_path, "/~") || g_str_has_prefix(url_path, "/~/"))
        return url_path + strlen("/~") + (url_path[2] == '/');
    return *url_path ? url_path : "/";
}

/* Some servers give a mode with no type. Then only a listing can tell a file from a folder or a link, by the
 * line that it has in the form of `ls -l`. */
static bool is_file(sftp_attributes attributes)
{
    if (attributes->type != 0 && attributes->type != SSH_FILEXFER_TYPE_UNKNOWN)
        return attributes->type == SSH_FILEXFER_TYPE_REGULAR;
    return g_strcmp0(attributes->name, DONE_FOLDER) != 0 &&
           !(attributes->longname &&
             g_regex_match_simple("^[dl][-rwxsStT]{9}", attributes->longname, G_REGEX_RAW, 0));
}

/* Frees `attributes`. */
static RemoteEntry entry_of(sftp_attributes attributes)
{
    RemoteEntry entry = {.kind = is_file(attributes) ? ENTRY_FILE : ENTRY_OTHER,
                         .size = (int64_t)MIN(attributes->size, INT64_MAX),
                         .time = attributes->mtime};
    sftp_attributes_free(attributes);
    return entry;
}

static bool find_folder(Remote *remote, const char *path, GError **error)
{
    Sftp *self = (Sftp *)remote;
    sftp_attributes attributes = sftp_stat(session_begin(self), path);
    if (!attributes)
        return session_fail(self, "open the folder", path, error);
    int type = attributes->type;
    sftp_attributes_free(attributes);
    return type != SSH_FILEXFER_TYPE_REGULAR ||
           remote_refusal(error, ERROR_PASSING, "open the folder", path, STR("it is a file"));
}

static bool make_folder(Remote *remote, const char *path, GError **error)
{
    Sftp *self = (Sftp *)remote;
    return sftp_mkdir(session_begin(self), path, 0777) == 0 ||
           session_fail(self, "make the folder", path, error);
}

static bool list(Remote *remote, const char *path, Arena *arena, RemoteEntries *entries, GError **error)
{
    Sftp *self = (Sftp *)remote;
    sftp_dir folder = sftp_opendir(session_begin(self), path);
    if (!folder)
        return session_fail(self, "list", path, error);
    for (sftp_attributes next;
         entries->n <= MAX_ENTRIES && (next = sftp_readdir(session_begin(self), folder));) {
        const char *name = arena_strdup(arena, next->name);
        list_add(arena, entries, entry_of(next));
        entries->items[entries->n - 1].name = name;
    }
    bool whole = entries->n > MAX_ENTRIES ? remote_too_many_entries(path, error)
                                          : sftp_dir_eof(folder) || session_fail(self, "list", path, error);
    sftp_closedir(folder);
    return whole;
}

static bool look(Remote *remote, const char *path, RemoteEntry *entry, GError **error)
{
    Sftp *self = (Sftp *)remote;
    sftp_attributes attributes = sftp_lstat(session_begin(self), path);
    *entry = attributes ? entry_of(attributes) : (RemoteEntry){.kind = ENTRY_ABSENT};
    return attributes || sftp_get_error(self->sftp) == SSH_FX_NO_SUCH_FILE ||
           session_fail(self, "look at", path, error);
}

/* To its very end, since the listed size may be out of date. */
static bool read_file(Sftp *self, sftp_file file, const char *path, Sink *sink, void *user, GError **error)
{
    char buffer[PIECE];
    for (ssize_t n = 1; n > 0;) {
        session_begin(self);
        n = sftp_read(file, buffer, sizeof buffer);
        if (n < 0)
            return session_fail(self, "send", path, error);
        if (!sink(user, (Str){buffer, (size_t)n}, error))
            return false;
    }
    return true;
}

static bool get(Remote *remote, const char *path, Sink *sink, void *user, GError **error)
{
    Sftp *self = (Sftp *)remote;
    sftp_file file = sftp_open(session_begin(self), path, O_RDONLY, 0);
    if (!file)
        return session_fail(self, "send", path, error);
    bool whole = read_file(self, file, path, sink, user, error);
    session_begin(self);
    sftp_close(file);
    return whole;
}

static bool write_file(Sftp *self, sftp_file file, const char *path, Parcel *parcel, GError **error)
{
    Str bytes;
    for (int64_t offset = 0; offset < parcel->size; offset += (int64_t)bytes.n) {
        if (!parcel_read(parcel, offset, &bytes, error))
            return false;
        bytes = str_head(bytes, PIECE);
        session_begin(self);
        if (sftp_write(file, bytes.p, bytes.n) != (ssize_t)bytes.n)
            return session_fail(self, "write", path, error);
    }
    return !sftp_extension_supported(session_begin(self), "fsync@openssh.com", "1") ||
           sftp_fsync(file) == 0 || session_fail(self, "write", path, error);
}

static sftp_file open_to_write(Sftp *self, const char *path, bool shared)
{
    if (shared) {
        sftp_file file = sftp_open(session_begin(self), path, O_WRONLY | O_CREAT, 0666);
        /* Azure opens a file that is there only to empty it. */
        if (file || sftp_get_error(self->sftp) == SSH_FX_OK)
            return file;
    }
    return sftp_open(session_begin(self), path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
}

static bool put(Remote *remote, const char *path, Parcel *parcel, bool shared, GError **error)
{
    Sftp *self = (Sftp *)remote;
    sftp_file file = open_to_write(self, path, shared);
    if (!file)
        return session_fail(self, "write", path, error);
    bool written = write_file(self, file, path, parcel, error);
    session_begin(self);
    bool closed = sftp_close(file) == SSH_OK;
    return written && (closed || session_fail(self, "write", path, error));
}

static bool rename_file(Remote *remote, const char *from, const char *to, GError **error)
{
    Sftp *self = (Sftp *)remote;
    return sftp_rename(session_begin(self), from, to) == 0 || session_fail(self, "name a file", to, error);
}

static bool delete (Remote *remote, const char *path, GError **error)
{
    Sftp *self = (Sftp *)remote;
    return sftp_unlink(session_begin(self), path) == 0 || session_fail(self, "delete", path, error);
}

static bool was_denied(Remote *remote)
{
    int status = sftp_get_error(((Sftp *)remote)->sftp);
    return status == SSH_FX_PERMISSION_DENIED || status == SSH_FX_OP_UNSUPPORTED;
}

static void *open_endpoint(const ConnectorSetup *setup)
{
    static const RemoteProtocol protocol = {.folder_of = folder_of,
                                            .connect = session_connect,
                                            .find_folder = find_folder,
                                            .make_folder = make_folder,
                                            .list = list,
                                            .look = look,
                                            .get = get,
                                            .put = put,
                                            .rename = rename_file,
                                            .delete = delete,
                                            .was_denied = was_denied};
    return remote_new(sizeof(Sftp), &protocol, setup);
}

static void close_endpoint(void *self)
{
    session_close(self);
    remote_free(self);
}

static bool check_options(void *value, const Node *map, Arena *arena G_GNUC_UNUSED, GError **error)
{
    const SftpOptions *options = value;
    const Access *access = &options->remote.access;
    if (access->ca_file)
        return node_fail(node_get(map, "ca_file"), error,
                         "SFTP has no certificates; give `known_hosts` instead");
    return options->key_file || access->password_file || access->password_env ||
           node_fail(map, error, "SFTP needs key_file, or a user with password_file or password_env");
}

#define SFTP_SHAPE(remote_shape)                                                                             \
    (&(const Shape){                                                                                         \
        sizeof(SftpOptions),                                                                                 \
        (const Field[]){                                                                                     \
            FIELD(SftpOptions, remote, FIELD_GROUP, .group = (remote_shape)),                                \
            FIELD(SftpOptions, key_file, FIELD_PATH, .help = "A private key"),                               \
            FIELD(SftpOptions, known_hosts, FIELD_PATH, .help = "A file that holds the server's host key"),  \
            FIELD(SftpOptions, old_algorithms, FIELD_BOOL,                                                   \
                  .help = "Also allow ssh-rsa, group14-sha1, CBC ciphers and hmac-sha1"),                    \
            {0}},                                                                                            \
        check_options})

const FileSource sftp_source = {
    .listed.connector.schemes = CHOICES("sftp"),
    .listed.connector.options = SFTP_SHAPE(&remote_source_shape),
    .listed.connector.open = open_endpoint,
    .listed.connector.close = close_endpoint,
    REMOTE_SOURCE_MEMBERS,
};

const Destination sftp_destination = {
    .connector.schemes = CHOICES("sftp"),
    .connector.options = SFTP_SHAPE(&remote_destination_shape),
    .connector.open = open_endpoint,
    .connector.close = close_endpoint,
    REMOTE_DESTINATION_MEMBERS,
};
