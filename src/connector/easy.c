#include "connector/easy.h"

#include "base/clock.h"
#include "connector/authorities.h"

#include <poll.h>

/* libcurl's own check of speed counts in whole seconds, and averages over several. */
static int watch_progress(void *user, curl_off_t to_receive G_GNUC_UNUSED, curl_off_t received,
                          curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent)
{
    Easy *easy = user;
    if (easy->moved != received + sent)
        easy->moved_at = clock_steady();
    easy->moved = received + sent;
    return clock_steady() - easy->moved_at > easy->access->timeout ||
           access_yields_to_stop(easy->stoppable, easy->moved_at);
}

void easy_init(Easy *easy, const Access *access, const ConnectorSetup *stoppable)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    CURL *curl = curl_easy_init();
    *easy = (Easy){.curl = curl, .access = access, .stoppable = stoppable};
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "crossdock/" CROSSDOCK_VERSION);
    curl_easy_setopt(curl, CURLOPT_USERNAME, access->user);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, easy->message);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)MIN(access->timeout / MILLISECOND, INT32_MAX));
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, easy);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (access->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, access->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    } else if (authorities_are_in_folder()) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    }
    if (access->cert_file) {
        curl_easy_setopt(curl, CURLOPT_SSLCERT, access->cert_file);
        curl_easy_setopt(curl, CURLOPT_SSLKEY, access->key_file);
        curl_easy_setopt(curl, CURLOPT_KEYPASSWD, ""); /* Else OpenSSL would ask at the terminal. */
    }
}

void easy_clear(Easy *easy)
{
    curl_easy_cleanup(easy->curl);
    curl_global_cleanup();
}

void easy_begin(Easy *easy, const char *password)
{
    easy->moved = 0;
    easy->moved_at = clock_steady();
    curl_easy_setopt(easy->curl, CURLOPT_PASSWORD, password);
}

size_t easy_give(Parcel *parcel, int64_t *offset, char *buffer, size_t room, GError **error)
{
    Str bytes;
    if (*error || !parcel_read(parcel, *offset, &bytes, error))
        return CURL_READFUNC_ABORT;
    bytes = str_head(bytes, room);
    memcpy(buffer, bytes.p, bytes.n);
    *offset += (int64_t)bytes.n;
    return bytes.n;
}

int easy_descriptor(const Easy *easy)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy->curl, CURLINFO_ACTIVESOCKET, &socket);
    return socket;
}

static bool becomes_ready(const Easy *easy, short events, int64_t until)
{
    int64_t since = clock_steady();
    for (int64_t now = since; now < until && !access_yields_to_stop(easy->stoppable, since);
         now = clock_steady()) {
        struct pollfd socket = {.fd = easy_descriptor(easy), .events = events};
        if (poll(&socket, 1, (int)(MIN(until - now, ACCESS_STOP_LOOK) / MILLISECOND) + 1) > 0)
            return true;
    }
    return false;
}

CURLcode easy_write(const Easy *easy, Str bytes)
{
    while (bytes.n > 0) {
        size_t n = 0;
        CURLcode result = curl_easy_send(easy->curl, bytes.p, bytes.n, &n);
        if (result == CURLE_OK)
            bytes = str_skip(bytes, n);
        else if (result != CURLE_AGAIN ||
                 !becomes_ready(easy, POLLOUT, clock_steady() + easy->access->timeout))
            return result;
    }
    return CURLE_OK;
}

CURLcode easy_read(const Easy *easy, int64_t until, char *buffer, size_t room, Str *bytes)
{
    CURLcode result;
    size_t n = 0;
    do
        result = curl_easy_recv(easy->curl, buffer, room, &n);
    while (result == CURLE_AGAIN && becomes_ready(easy, POLLIN, until));
    *bytes = (Str){buffer, result == CURLE_OK ? n : 0};
    return result == CURLE_OK && n == 0 ? CURLE_GOT_NOTHING : result;
}

static const char *next_step(CURLcode result)
{
    switch (result) {
    case CURLE_COULDNT_RESOLVE_HOST:
        return "check the host's name in the url";
    case CURLE_COULDNT_CONNECT:
        return "check that the server is running, and the url's host and port";
    case CURLE_ABORTED_BY_CALLBACK:
    case CURLE_OPERATION_TIMEDOUT:
        return "check the server and any firewall on the way, or raise `timeout`";
    case CURLE_PEER_FAILED_VERIFICATION:
        return "check the host's name in the url, or give the certificate of its issuer as `ca_file`";
    case CURLE_SSL_CACERT_BADFILE:
        return "check that `ca_file` holds certificates in PEM form";
    case CURLE_SSL_CERTPROBLEM:
        return "check that `cert_file` and `key_file` hold a certificate and its key, in PEM form and with "
               "no passphrase";
    case CURLE_COULDNT_RESOLVE_PROXY:
        return "check the proxy that the hub's environment names";
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_USE_SSL_FAILED:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return "check that the url's scheme and port are those that the server speaks";
    case CURLE_LOGIN_DENIED:
        return "check `user` and the password";
    case CURLE_REMOTE_ACCESS_DENIED:
        return "check the url's path, and the user's rights there";
    default:
        return "if it goes on, check the server's log and the network";
    }
}

bool easy_fail(const Easy *easy, CURLcode result, ErrorCode code, GError **error)
{
    g_autoptr(GString) cause = g_string_new(NULL);
    if (result == CURLE_ABORTED_BY_CALLBACK || result == CURLE_OPERATION_TIMEDOUT)
        g_string_assign(cause, "no answer came within the timeout");
    else
        string_append_visible(cause, str_of(*easy->message ? easy->message : curl_easy_strerror(result)));
    return fail(error, code, "%s; %s", cause->str, next_step(result));
}
