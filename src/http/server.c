/* A thread for each core watches the connections. It suspends one for whatever blocks, and hands that to a
 * lane, or a route's write to the committer. It never waits itself.
 *
 * A small body is read first. A big one is admitted first, so that a stranger's or an oversize one is refused
 * unread, and then goes to the store a chunk at a time. */
#include "http/exchange.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    MOST_WATCHERS = 4,
    SMALL_REQUEST = 64 * 1024,
    IDLE_SECONDS = 60,
    /* For 32 KB of headers, their index and a second copy of any cookies. It is wiped after each request. */
    CONNECTION_MEMORY = 96 * 1024,
    MAX_IGNORED = 256 << 20, /* Of a body that was refused half-way, before we hang up. */
    MAX_LINGERING = 8,
    LINGER_TIME = 10 * SECOND,
    STOP_TIME = 2 * SECOND,
};

/* Returns false, having refused the request, if the server is stopping. */
static bool hand_over(Exchange *exchange, ExchangeStep *step)
{
    if (!exchange_suspend(exchange))
        return false;
    exchange_queue(exchange, LANE_QUICK, step);
    return true;
}

typedef struct {
    ThreadJob job;
    Server *server;
    int fd;
} Lingering;

static void drain(ThreadJob *job)
{
    g_autofree Lingering *lingering = (Lingering *)job;
    g_auto(Fd) fd = lingering->fd;
    char buffer[64 * 1024];
    struct pollfd socket = {fd, POLLIN};
    for (int64_t deadline = clock_steady() + LINGER_TIME; clock_steady() < deadline;)
        if (poll(&socket, 1, 1000) <= 0 || read(fd, buffer, sizeof buffer) <= 0)
            break;
    lingering->server->n_lingering--;
}

/* Closing a socket with unread bytes resets it, and a client that is still sending would lose the answer. */
static void linger(const Exchange *exchange)
{
    Server *server = exchange->server;
    if (server->n_lingering >= MAX_LINGERING || server->stopping)
        return;
    server->n_lingering++;
    int fd = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    Lingering *lingering = g_new(Lingering, 1);
    /* With no patience it takes no request's place in the lane. */
    *lingering = (Lingering){
        .job = {.run = drain, .patience = 0}, .server = server, .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)};
    thread_pool_add(server->lanes[LANE_QUICK], &lingering->job);
}

static Hub *borrow_hub(Server *server)
{
    pthread_mutex_lock(&server->lock);
    Hub *hub = server->hub;
    hub->n_users++;
    pthread_mutex_unlock(&server->lock);
    return hub;
}

static Exchange *exchange_new(Server *server, struct MHD_Connection *connection)
{
    Arena *arena = arena_new();
    Exchange *exchange = arena_make(arena, Exchange, 1);
    *exchange = (Exchange){.request = {.hub = borrow_hub(server), .arena = arena},
                           .server = server,
                           .connection = connection,
                           .slot = connection_slot(connection),
                           .pending = arena_string(arena)};
    const char *length = request_header(&exchange->request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (request_header(&exchange->request, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        exchange->declared = -1;
    else if (length)
        exchange->declared = g_ascii_strtoll(length, NULL, 10);
    return exchange;
}

static enum MHD_Result receive(Exchange *exchange, Str bytes)
{
    const Request *request = &exchange->request;
    /* A trickle is no progress. */
    if (exchange->received / SMALL_REQUEST != (exchange->received + (int64_t)bytes.n) / SMALL_REQUEST)
        connection_limit_touch(&exchange->server->limit, exchange->slot, false);
    exchange->received += (int64_t)bytes.n;
    /* libmicrohttpd cannot answer in the middle of a body. */
    if (request->status)
        return exchange->received - request->max_body <= MAX_IGNORED ? MHD_YES : MHD_NO;
    string_append(exchange->pending, bytes);
    bool has_room = exchange->route->write ? exchange->pending->len < CHUNK_SIZE
                                           : exchange->received <= MAX(request->max_body, SMALL_REQUEST);
    if (!has_room)
        hand_over(exchange, exchange_advance);
    return MHD_YES;
}

/* A poll, or the token of a small write, is a read that costs less than waking a thread. If no connection is
 * free this instant, it is left to the lane. */
static void advance_if_quick(Exchange *exchange)
{
    Request *request = &exchange->request;
    const Route *route = exchange->route;
    if (!exchange->server->reads_are_quick || exchange->received > SMALL_REQUEST ||
        (!route->write && !route->is_quick))
        return;
    exchange->db = db_pool_try_take(request->hub->runtime->readers);
    if (!exchange->db)
        return;
    exchange_admit(exchange);
    if (!request->status && (route->write || route->is_quick(request)))
        exchange_advance(exchange);
    db_pool_give_back(g_steal_pointer(&exchange->db));
    connection_limit_touch(&exchange->server->limit, exchange->slot, false);
}

/* For a request that has come whole. */
static enum MHD_Result finish(Exchange *exchange)
{
    Request *request = &exchange->request;
    if (!request->status && exchange->write.run)
        exchange_conclude(exchange);
    if (!request->status)
        advance_if_quick(exchange);
    if (request->status || !exchange_suspend(exchange))
        return exchange_respond(exchange);

    if (exchange->sequel)
        exchange_proceed(exchange);
    else
        exchange_queue(exchange, LANE_QUICK, exchange_advance);
    return MHD_YES;
}

static bool may_be_big(const Exchange *exchange)
{
    return exchange->declared < 0 || exchange->declared > SMALL_REQUEST;
}

/* Called for the headers, for each piece of the body and for its end; and again after a suspension at the
 * first or the last. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED, const char *bytes,
                                  size_t *n, void **state)
{
    Exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = exchange_new(server, connection);
        exchange_route(exchange, method, path);
        if (may_be_big(exchange) && hand_over(exchange, exchange_admit))
            return MHD_YES;
    }
    /* Chunks that were read before a suspension are still offered. Left untaken, they come again. */
    if (exchange->suspended)
        return MHD_YES;
    if (exchange->phase == PHASE_ADMITTING) {
        if (exchange->request.status && may_be_big(exchange))
            return exchange_respond(exchange);
        exchange->phase = PHASE_RECEIVING;
        return MHD_YES;
    }
    if (*n > 0) {
        Str piece = {bytes, *n};
        *n = 0;
        return receive(exchange, piece);
    }
    if (exchange->phase == PHASE_RECEIVING) {
        exchange->phase = PHASE_RECEIVED;
        exchange->request.bytes = str_of_string(exchange->pending);
        exchange->server->n_owed++;
    }
    return finish(exchange);
}

static void on_end(void *unused G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                   enum MHD_RequestTerminationCode how)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    if (exchange->phase == PHASE_ADMITTING && how == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        linger(exchange);
    if (exchange->phase == PHASE_RECEIVED)
        exchange->server->n_owed--;
    g_clear_error(&exchange->write.error);
    Hub *hub = exchange->request.hub;
    arena_free(exchange->request.arena);
    hub->n_users--;
}

/* exchange_route and request_argument unescape what they give. */
static size_t leave_escaped(void *unused G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
                            char *text)
{
    return strlen(text);
}

/* libmicrohttpd keeps one certificate for life, so it is given none, and each connection gets the present
 * one. */
static void on_connection(void *arg, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    Server *server = arg;
    pthread_mutex_lock(&server->lock);
    if (server->credentials && event == MHD_CONNECTION_NOTIFY_STARTED)
        gnutls_credentials_set(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, server->credentials);
    pthread_mutex_unlock(&server->lock);
    connection_limit_notify(&server->limit, connection, slot, event);
}

/* It will not start without such a callback, which those credentials keep from being called. */
static int no_certificate(void)
{
    return -1;
}

void server_renew(Server *server, Hub *hub, Credentials *credentials)
{
    if (credentials)
        arena_own(server->arena, credentials, (GDestroyNotify)gnutls_certificate_free_credentials);
    pthread_mutex_lock(&server->lock);
    server->hub = hub;
    server->credentials = credentials;
    pthread_mutex_unlock(&server->lock);
}

Server *server_start(Hub *hub, const Route *const *routes, GError **error)
{
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_CERT_CALLBACK, .ptr_value = G_GNUC_EXTENSION(void *) no_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, .ptr_value = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END},
    };
    g_autoptr(Credentials) credentials = NULL;
    if (hub->config->tls && !(credentials = credentials_read(hub->config->tls, error)))
        return NULL;
    int fd = listen_open(hub->config, error);
    if (fd < 0)
        return NULL;
    Arena *arena = arena_new();
    Server *server = arena_make(arena, Server, 1);
    *server = (Server){.arena = arena,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .routes = routes,
                       .outcomes = outcome_watch_new(hub->runtime),
                       .limit = connection_limit_new(),
                       .throttle = throttle_new(arena),
                       .reads_are_quick = !db_url_is_shared(hub->config->store)};
    lanes_start(server, hub->runtime->readers);
    server_renew(server, hub, g_steal_pointer(&credentials));
    unsigned n_watchers = (unsigned)MIN(parallel_width(), MOST_WATCHERS);
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (hub->config->tls ? MHD_USE_TLS : 0), 0,
        NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_end,
        NULL, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_LIMIT, connection_limit_hard(&server->limit),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY, MHD_OPTION_THREAD_POOL_SIZE,
        n_watchers > 1 ? n_watchers : 0, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_ARRAY, hub->config->tls ? tls : &tls[G_N_ELEMENTS(tls) - 1], MHD_OPTION_END);
    if (server->daemon)
        return server;
    fail_errno(error, ERROR_SETUP, "cannot start the HTTP server");
    server_stop(server);
    return NULL;
}

void server_stop(Server *server)
{
    server->stopping = true;
    while (server->n_suspended > 0)
        g_usleep(MILLISECOND);
    for (int64_t deadline = clock_steady() + STOP_TIME; server->n_owed > 0 && clock_steady() < deadline;)
        g_usleep(MILLISECOND);
    MHD_stop_daemon(server->daemon);
    lanes_stop(server);
    outcome_watch_free(server->outcomes);
    arena_free(server->arena);
}
