#include "connector/ftp/ftp.h"

#include "connector/ftp/control.h"
#include "connector/ftp/listing.h"

/* A second slash makes it absolute. */
static const char *folder_of(const char *url_path)
{
    return url_path + (*url_path == '/');
}

static bool ftp_connect(Remote *remote, GError **error)
{
    Ftp *self = (Ftp *)remote;
    g_autoptr(Arena) arena = arena_new();
    const char *password;
    if (!access_password(&remote->options->access, arena, &password, error))
        return false;
    g_free(self->password);
    self->password = g_strdup(password);
    /* libcurl connects by itself, at any request. */
    if (remote->folders_found)
        return true;
    if (!ftp_ask(self, "FEAT", NULL, error))
        return false;
    self->has_mlst = strcasestr(self->replies->str, "\n MLST") != NULL;
    /* Owners and rights are of no use here, and cost the server most. */
    return !self->has_mlst || ftp_ask(self, "OPTS MLST type;size;modify;", NULL, error);
}

static bool find_folder(Remote *remote, const char *path, GError **error)
{
    return ftp_request((Ftp *)remote, &(FtpRequest){.what = "open the folder", .path = path, .enters = true},
                       error);
}

static bool order(Remote *remote, const char *verb, const char *what, const char *path, GError **error)
{
    Ftp *self = (Ftp *)remote;
    return ftp_ask(self, verb, path, error) && (self->code < 400 || ftp_refused(self, what, path, error));
}

static bool make_folder(Remote *remote, const char *path, GError **error)
{
    return order(remote, "MKD", "make the folder", path, error);
}

static bool get(Remote *remote, const char *path, Sink *sink, void *user, GError **error)
{
    return ftp_request((Ftp *)remote, &(FtpRequest){.what = "send", .path = path, .sink = sink, .user = user},
                       error);
}

/* By RFC 959, 553 is "file name not allowed". But Apache FtpServer gives it for any rename that fails, and
 * vsftpd for any file that it cannot make, so the words must agree. ProFTPD has only the words. */
static bool refuse_name(const Ftp *self, const char *what, const char *path, GError **error)
{
    bool forbidden = (self->code == 553 && ftp_said(self, " (file)?name( |\\.?$)")) ||
                     ftp_said(self, ": Forbidden filename$");
    return remote_refusal(error, forbidden ? ERROR_REFUSED : ERROR_PASSING, what, path,
                          str_of_string(self->reply));
}

static bool put(Remote *remote, const char *path, Parcel *parcel, bool shared G_GNUC_UNUSED, GError **error)
{
    Ftp *self = (Ftp *)remote;
    g_autoptr(GError) failure = NULL;
    if (ftp_request(self, &(FtpRequest){.what = "write", .path = path, .parcel = parcel}, &failure))
        return true;
    return error_is(failure, ERROR_PASSING) ? refuse_name(self, "write", path, error)
                                            : fail_with(error, g_steal_pointer(&failure));
}

static bool ftp_rename(Remote *remote, const char *from, const char *to, GError **error)
{
    Ftp *self = (Ftp *)remote;
    return order(remote, "RNFR", "rename", from, error) && ftp_ask(self, "RNTO", to, error) &&
           (self->code < 300 || refuse_name(self, "name a file", to, error));
}

static bool delete (Remote *remote, const char *path, GError **error)
{
    return order(remote, "DELE", "delete", path, error);
}

static bool was_denied(Remote *remote)
{
    return ftp_was_denied((Ftp *)remote);
}

static void *ftp_open(const ConnectorSetup *setup)
{
    static const RemoteProtocol protocol = {.folder_of = folder_of,
                                            .connect = ftp_connect,
                                            .find_folder = find_folder,
                                            .make_folder = make_folder,
                                            .list = ftp_list,
                                            .look = ftp_look,
                                            .get = get,
                                            .put = put,
                                            .rename = ftp_rename,
                                            .delete = delete,
                                            .was_denied = was_denied};
    Ftp *self = remote_new(sizeof *self, &protocol, setup);
    ftp_prepare(self);
    return self;
}

static void ftp_close(void *data)
{
    Ftp *self = data;
    ftp_clear(self);
    remote_free(&self->remote);
}

const FileSource ftp_source = {
    .listed.connector.schemes = CHOICES("ftp", "ftps", "ftpes"),
    .listed.connector.options = &remote_source_shape,
    .listed.connector.open = ftp_open,
    .listed.connector.close = ftp_close,
    REMOTE_SOURCE_MEMBERS,
};

const Destination ftp_destination = {
    .connector.schemes = CHOICES("ftp", "ftps", "ftpes"),
    .connector.options = &remote_destination_shape,
    .connector.open = ftp_open,
    .connector.close = ftp_close,
    REMOTE_DESTINATION_MEMBERS,
};
