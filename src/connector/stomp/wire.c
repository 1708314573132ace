#include "connector/stomp/wire.h"

#include "connector/easy.h"

struct Wire {
    Easy easy;
    char buffer[16 * 1024];
};

bool wire_fail_silent(GError **error)
{
    return fail(error, ERROR_AWAY,
                "no answer came within the timeout; check the broker and any firewall on the way, or raise "
                "`timeout`");
}

/* With CURLOPT_CONNECT_ONLY, the scheme only says whether to start TLS. */
static CURLcode dial(Easy *easy, const StompAddress *address)
{
    g_autofree char *url = g_uri_join(G_URI_FLAGS_NONE, address->tls ? "https" : "http", NULL, address->host,
                                      address->port, "/", NULL, NULL);
    curl_easy_setopt(easy->curl, CURLOPT_URL, url);
    curl_easy_setopt(easy->curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy->curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy->curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(easy->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(easy->curl, CURLOPT_TCP_KEEPALIVE, 1L);
    easy_begin(easy, NULL);
    return curl_easy_perform(easy->curl);
}

Wire *wire_open(const StompAddress *address, const Access *access, const ConnectorSetup *setup,
                GError **error)
{
    Wire *wire = g_new(Wire, 1);
    easy_init(&wire->easy, access, setup);
    CURLcode result = dial(&wire->easy, address);
    wire->easy.stoppable = NULL;
    if (result == CURLE_OK)
        return wire;

    if (result == CURLE_SSL_CONNECT_ERROR)
        fail(error, ERROR_AWAY,
             "the connection failed (%s); check that the broker speaks TLS on that port, or write stomp://",
             wire->easy.message);
    else
        easy_fail(&wire->easy, result, ERROR_AWAY, error);
    wire_close(wire);
    return NULL;
}

void wire_close(Wire *wire)
{
    easy_clear(&wire->easy);
    g_free(wire);
}

int wire_descriptor(const Wire *wire)
{
    return easy_descriptor(&wire->easy);
}

static bool fail_closed(GError **error)
{
    return fail(error, ERROR_AWAY,
                "the broker closed the connection; if it goes on, check the broker's log, "
                "and the url's scheme and port");
}

bool wire_write(Wire *wire, Str bytes, GError **error)
{
    CURLcode result = easy_write(&wire->easy, bytes);
    if (result == CURLE_AGAIN)
        return wire_fail_silent(error);
    return result == CURLE_OK || fail_closed(error);
}

bool wire_read(Wire *wire, int64_t until, Str *bytes, GError **error)
{
    CURLcode result = easy_read(&wire->easy, until, wire->buffer, sizeof wire->buffer, bytes);
    return result == CURLE_OK || result == CURLE_AGAIN || fail_closed(error);
}
