#include "connector/stomp/wire.h"

#include "base/clock.h"

#include <gio/gio.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

struct Wire {
    GSocket *socket;
    GIOStream *stream;
    char buffer[64 * 1024];
};

bool wire_fail_silent(GError **error)
{
    return fail(error, ERROR_AWAY,
                "no answer came within the timeout; check the broker and any firewall on the way, or raise "
                "`timeout`");
}

static const char *next_step(const GError *cause)
{
    if (cause->domain == G_RESOLVER_ERROR)
        return "check the host's name in the url";
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
        return "check that the broker is running, and the url's host and port";
    if (g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
        return "check the host's name in the url, or give the certificate of its issuer as `ca_file`";
    if (g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_NOT_TLS))
        return "check that the broker speaks TLS on that port, or write stomp://";
    if (g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_UNAVAILABLE))
        return "install the package glib-networking";
    return "if it goes on, check the broker's log and the network";
}

static bool explain(const GError *cause, GError **error)
{
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
        return wire_fail_silent(error);
    return fail(error, ERROR_AWAY, "the connection failed (%s); %s", cause->message, next_step(cause));
}

static bool start_tls(Wire *wire, GSocketConnectable *server, const char *ca_file, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GIOStream *secure = g_tls_client_connection_new(wire->stream, server, &cause);
    if (!secure)
        return explain(cause, error);
    g_object_unref(wire->stream);
    wire->stream = secure;

    if (ca_file) {
        g_autofree char *path = g_canonicalize_filename(ca_file, NULL);
        g_autoptr(GTlsDatabase) trusted = g_tls_file_database_new(path, &cause);
        if (!trusted)
            return fail(error, ERROR_AWAY, "%s; check that `ca_file` holds certificates in PEM form",
                        cause->message);
        g_tls_connection_set_database(G_TLS_CONNECTION(secure), trusted);
    }
    return g_tls_connection_handshake(G_TLS_CONNECTION(secure), NULL, &cause) || explain(cause, error);
}

Wire *wire_open(const StompAddress *address, const Access *access, GError **error)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, (guint)MIN((access->timeout - 1) / SECOND + 1, INT32_MAX / 1000));
    g_autoptr(GSocketConnectable) server = g_network_address_new(address->host, address->port);
    g_autoptr(GError) cause = NULL;
    GSocketConnection *connection = g_socket_client_connect(client, server, NULL, &cause);
    if (!connection) {
        explain(cause, error);
        return NULL;
    }

    Wire *wire = g_new(Wire, 1);
    wire->socket = g_socket_connection_get_socket(connection);
    wire->stream = G_IO_STREAM(connection);
    g_socket_set_keepalive(wire->socket, TRUE);
    g_socket_set_option(wire->socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    if (address->tls && !start_tls(wire, server, access->ca_file, error))
        g_clear_pointer(&wire, wire_close);
    return wire;
}

void wire_close(Wire *wire)
{
    /* Else the farewell of TLS would wait for a broker that hangs. */
    g_socket_shutdown(wire->socket, TRUE, TRUE, NULL);
    g_object_unref(wire->stream);
    g_free(wire);
}

int wire_descriptor(const Wire *wire)
{
    return g_socket_get_fd(wire->socket);
}

bool wire_write(Wire *wire, Str bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return g_output_stream_write_all(g_io_stream_get_output_stream(wire->stream), bytes.p, bytes.n, NULL,
                                     NULL, &cause) ||
           explain(cause, error);
}

bool wire_read(Wire *wire, int64_t until, Str *bytes, GError **error)
{
    GPollableInputStream *input = G_POLLABLE_INPUT_STREAM(g_io_stream_get_input_stream(wire->stream));
    for (;;) {
        g_autoptr(GError) cause = NULL;
        gssize n =
            g_pollable_input_stream_read_nonblocking(input, wire->buffer, sizeof wire->buffer, NULL, &cause);
        *bytes = (Str){wire->buffer, (size_t)MAX(n, 0)};
        if (n >= 0)
            return n > 0 || fail(error, ERROR_AWAY,
                                 "the broker closed the connection; if it goes on, check the broker's log, "
                                 "and the url's scheme and port");
        if (!g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
            return explain(cause, error);
        int64_t left = until - clock_steady();
        if (left <= 0)
            return true;
        g_socket_condition_timed_wait(wire->socket, G_IO_IN, left + MILLISECOND, NULL, NULL);
    }
}
