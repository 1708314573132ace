#include "connector/ftp/control.h"

#include "base/clock.h"

enum { MAX_REPLIES = 64 * 1024, TELNET_ESCAPE = 0xff };

typedef struct {
    const FtpRequest *request;
    int64_t offset;
    GError *error; /* Of the sink or the parcel. */
} Transfer;

static size_t take_reply(const char *bytes, size_t size, size_t count, void *user)
{
    Ftp *self = user;
    Str line = {bytes, size * count};
    if (self->replies->len < MAX_REPLIES)
        string_append(self->replies, line);
    if (line.n > 3 && g_ascii_isdigit(bytes[0]) && g_ascii_isdigit(bytes[1]) && g_ascii_isdigit(bytes[2]) &&
        bytes[3] == ' ') {
        string_append(g_string_truncate(self->reply, 0), str_trim(line));
        self->code = (int)strtol(self->reply->str, NULL, 10);
    }
    return line.n;
}

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *user)
{
    Transfer *transfer = user;
    const FtpRequest *request = transfer->request;
    Str piece = {bytes, size * count};
    return !request->sink || request->sink(request->user, piece, &transfer->error) ? piece.n : 0;
}

static size_t give_bytes(char *buffer, size_t size, size_t count, void *user)
{
    Transfer *transfer = user;
    return easy_give(transfer->request->parcel, &transfer->offset, buffer, size * count, &transfer->error);
}

/* A line end would start another command, and a server may drop the other bytes, and so act on another name.
 */
static bool check_path(const char *path, GError **error)
{
    bool sayable = !g_str_has_suffix(path, " ");
    for (const char *p = path; *p; p++)
        sayable &= !g_ascii_iscntrl(*p) && (unsigned char)*p != TELNET_ESCAPE;
    if (sayable)
        return true;
    g_autoptr(GString) visible = g_string_new(NULL);
    string_append_visible(visible, str_of(path));
    return fail(error, ERROR_REFUSED,
                "FTP cannot name \"%s\"; use a name with no control character, and no space at its end",
                visible->str);
}

static char *url_of(const Ftp *self, const FtpRequest *request)
{
    GUri *uri = self->remote.uri;
    g_autofree char *escaped = g_uri_escape_string(request->path ? request->path : "", NULL, FALSE);
    g_autofree char *path = g_strconcat("/", escaped, request->enters ? "/" : "", NULL);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_str_equal(g_uri_get_scheme(uri), "ftps") ? "ftps" : "ftp", NULL,
                      g_uri_get_host(uri), g_uri_get_port(uri), path, NULL, NULL);
}

void ftp_prepare(Ftp *self)
{
    easy_init(&self->easy, &self->remote.options->access, self->remote.setup);
    self->multi = curl_multi_init();
    self->replies = arena_string(self->remote.arena);
    self->reply = arena_string(self->remote.arena);

    CURL *curl = self->easy.curl;
    bool plain = g_str_equal(g_uri_get_scheme(self->remote.uri), "ftp");
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)(plain ? CURLUSESSL_NONE : CURLUSESSL_ALL));
    curl_easy_setopt(curl, CURLOPT_FTPSSLAUTH, (long)CURLFTPAUTH_TLS);
    /* With TLS 1.3, libcurl 7.88 gets only its first upload past a server that demands a resumed session. */
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)(CURL_SSLVERSION_TLSv1_2 | CURL_SSLVERSION_MAX_TLSv1_2));
    curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT,
                     (long)MIN(self->easy.access->timeout / SECOND + 1, INT32_MAX / 1000));
    /* The listing has given the size, so SIZE need not be asked. */
    curl_easy_setopt(curl, CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
    /* An HTTP proxy that the environment names could not pass on our commands. */
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_reply);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_bytes);
}

/* libcurl waits for the answer to QUIT as long as the handle that was last added would for any other. */
void ftp_clear(Ftp *self)
{
    enum { QUIT_SECONDS = 2 };
    curl_easy_setopt(self->easy.curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, (long)QUIT_SECONDS);
    curl_multi_add_handle(self->multi, self->easy.curl);
    curl_multi_remove_handle(self->multi, self->easy.curl);
    curl_multi_cleanup(self->multi);
    easy_clear(&self->easy);
    g_free(self->password);
}

static void set_options(Ftp *self, Transfer *transfer)
{
    const FtpRequest *request = transfer->request;
    CURL *curl = self->easy.curl;
    g_autofree char *url = url_of(self, request);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_FTP_FILEMETHOD,
                     (long)(request->enters ? CURLFTPMETHOD_SINGLECWD : CURLFTPMETHOD_NOCWD));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->verb);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, (long)(request->parcel != NULL));
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(!request->sink && !request->parcel));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
}

bool ftp_refused(const Ftp *self, const char *what, const char *path, GError **error)
{
    return remote_refusal(error, ERROR_PASSING, what, path, str_of_string(self->reply));
}

bool ftp_said(const Ftp *self, const char *pattern)
{
    return g_regex_match_simple(pattern, self->reply->str, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool ftp_lacks_command(const Ftp *self)
{
    return self->code == 500 || self->code == 502 || self->code == 504;
}

/* 550 stands both for a missing right and for a missing file, and only its words tell which. */
bool ftp_was_denied(const Ftp *self)
{
    return ftp_lacks_command(self) ||
           (self->code >= 400 && ftp_said(self, "denied|forbidden|permission|not permitted|privilege") &&
            !ftp_said(self, "no such|not found|no files|not exist"));
}

static bool explain(const Ftp *self, const FtpRequest *request, CURLcode result, GError **error)
{
    if (result == CURLE_LOGIN_DENIED) {
        g_autoptr(GString) words = g_string_new(NULL);
        string_append_visible(words, str_of_string(self->reply));
        return fail(error, ERROR_AWAY, "the server refused the sign-in (%s); check `user` and the password",
                    words->str);
    }
    /* By RFC 959, a reply's second digit is 5 when it is about the file system. */
    bool about_files = self->code >= 400 && (self->code / 10 % 10 == 5 || self->code == 501);
    bool lacks_listing = request->verb && result == CURLE_FTP_COULDNT_RETR_FILE && ftp_lacks_command(self);
    if (request->what && (about_files || lacks_listing))
        return ftp_refused(self, request->what, request->path, error);
    return easy_fail(&self->easy, result, ERROR_AWAY, error);
}

/* When the answer to EPSV comes at once, libcurl 7.88 is left with no socket to wait for. curl_easy_perform
 * then sleeps for a second, whereas curl_multi_wait returns. */
static CURLcode run(Ftp *self)
{
    enum { LOOK_MS = 100 };
    int running = 0, left;
    curl_multi_add_handle(self->multi, self->easy.curl);
    while (curl_multi_perform(self->multi, &running) == CURLM_OK && running)
        curl_multi_wait(self->multi, NULL, 0, LOOK_MS, NULL);
    const CURLMsg *end = curl_multi_info_read(self->multi, &left);
    CURLcode result = end ? end->data.result : CURLE_OUT_OF_MEMORY;
    curl_multi_remove_handle(self->multi, self->easy.curl);
    return result;
}

static bool perform(Ftp *self, const FtpRequest *request, const char *command, GError **error)
{
    Transfer transfer = {.request = request};
    struct curl_slist *commands = command ? curl_slist_append(NULL, command) : NULL;
    set_options(self, &transfer);
    curl_easy_setopt(self->easy.curl, CURLOPT_QUOTE, commands);
    g_string_truncate(self->replies, 0);
    g_string_truncate(self->reply, 0);
    self->code = 0;
    self->easy.stoppable = remote_stoppable(&self->remote);
    easy_begin(&self->easy, self->password);
    CURLcode result = run(self);
    curl_slist_free_all(commands);
    if (transfer.error)
        return fail_with(error, transfer.error);
    /* libcurl takes a 450 for an empty listing. */
    if (result == CURLE_OK && request->verb && self->code >= 400)
        return ftp_refused(self, request->what, request->path, error);
    return result == CURLE_OK || explain(self, request, result, error);
}

/* libcurl goes back to the sign-in folder by itself, but only after it has sent a request's commands. This
 * has it do so now, and keeps the last reply. */
static bool leave_folder(Ftp *self, GError **error)
{
    int code = self->code;
    g_autofree char *reply = g_strdup(self->reply->str);
    if (!perform(self, &(FtpRequest){0}, NULL, error))
        return false;
    self->code = code;
    g_string_assign(self->reply, reply);
    return true;
}

bool ftp_request(Ftp *self, const FtpRequest *request, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (request->path && !check_path(request->path, error))
        return false;
    perform(self, request, NULL, &failure);
    if (request->enters && !error_is(failure, ERROR_AWAY) && !leave_folder(self, error))
        return false;
    return !failure || fail_with(error, g_steal_pointer(&failure));
}

bool ftp_ask(Ftp *self, const char *verb, const char *path, GError **error)
{
    /* Without the star, libcurl drops the connection when the server says no. */
    g_autofree char *command = g_strconcat("*", verb, path ? " " : NULL, path, NULL);
    return (!path || check_path(path, error)) && perform(self, &(FtpRequest){0}, command, error);
}
