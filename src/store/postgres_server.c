#include "store/postgres_server.h"

#include "base/arena.h"
#include "base/log.h"
#include "store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)

/* All NULL leaves the choice to the URL. */
typedef struct {
    const char *host, *address, *port;
} Place;

/* What other threads may know of a connection. */
typedef struct {
    Arena *arena;
    const PGconn *connection; /* Only to compare. */
    int socket;               /* A duplicate, since libpq closes its own when it sees fit. */
    const char *url;
    Place place;
    const char *started; /* When its server did, which tells one from another even behind a proxy. */
} Link;

static pthread_mutex_t links_lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *links;
static atomic_bool has_connected;

static Place place_copy(Place place, Arena *arena)
{
    return (Place){.host = arena_strdup(arena, place.host),
                   .address = arena_strdup(arena, place.address),
                   .port = arena_strdup(arena, place.port)};
}

static bool hung_up(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) != 0;
}

bool postgres_server_hung_up(const PGconn *connection)
{
    return hung_up(PQsocket(connection));
}

bool postgres_server_is_read_only(const PGconn *connection)
{
    return g_strcmp0(PQparameterStatus(connection, "default_transaction_read_only"), "on") == 0;
}

static Link *link_of(const PGconn *connection)
{
    for (GSList *each = links; each; each = each->next)
        if (((Link *)each->data)->connection == connection)
            return each->data;
    return NULL;
}

/* Spares those whose server `started` then. NULL spares none. */
static void cut_links(const char *url, const char *started)
{
    for (GSList *each = links; each; each = each->next) {
        const Link *link = each->data;
        if (g_str_equal(link->url, url) && g_strcmp0(link->started, started) != 0)
            shutdown(link->socket, SHUT_RDWR);
    }
}

static Place place_in_use(const char *url, Arena *arena)
{
    Place place = {0};
    pthread_mutex_lock(&links_lock);
    for (GSList *each = links; each && !place.host; each = each->next) {
        const Link *link = each->data;
        if (g_str_equal(link->url, url) && !hung_up(link->socket))
            place = place_copy(link->place, arena);
    }
    pthread_mutex_unlock(&links_lock);
    return place;
}

/* libpq gives no port for a host that stands in a list without one, and an empty port would leave the URL's
 * whole list of ports in force. */
static Place place_of(const PGconn *connection)
{
    const char *port = PQport(connection);
    return (Place){
        .host = PQhost(connection), .address = PQhostaddr(connection), .port = *port ? port : "5432"};
}

static bool add_link(const PGconn *connection, const char *url, const char *started, GError **error)
{
    int socket = fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0);
    if (socket < 0)
        return fail_errno(error, ERROR_STORE, "cannot open another connection");
    Arena *arena = arena_new();
    Link *link = arena_make(arena, Link, 1);
    *link = (Link){.arena = arena,
                   .connection = connection,
                   .socket = socket,
                   .url = arena_strdup(arena, url),
                   .place = place_copy(place_of(connection), arena),
                   .started = arena_strdup(arena, started)};
    pthread_mutex_lock(&links_lock);
    cut_links(url, started);
    links = g_slist_prepend(links, link);
    pthread_mutex_unlock(&links_lock);
    has_connected = true;
    return true;
}

void postgres_server_leave(const PGconn *connection)
{
    pthread_mutex_lock(&links_lock);
    /* One that has been cut already must not take the next server's connections with it. */
    const Link *link = link_of(connection);
    bool is_first = !hung_up(link->socket);
    if (is_first)
        cut_links(link->url, NULL);
    pthread_mutex_unlock(&links_lock);
    if (is_first)
        log_event(LOG_WARNING, "left the store's server %s, port %s, which has turned read-only",
                  PQhost(connection), PQport(connection));
}

void postgres_server_disconnect(PGconn *connection)
{
    if (!connection)
        return;
    pthread_mutex_lock(&links_lock);
    Link *link = link_of(connection);
    links = g_slist_remove(links, link);
    pthread_mutex_unlock(&links_lock);
    close(link->socket);
    arena_free(link->arena);
    PQfinish(connection);
}

static PGconn *dial(const char *url, Place place)
{
    /* The URL's own options override those that stand before it, and those after it override the URL's. */
    const struct {
        const char *key, *value;
    } options[] = {{"connect_timeout", "5"},
                   {"keepalives_idle", "5"},
                   {"keepalives_interval", "2"},
                   {"tcp_user_timeout", "15000"},
                   {"application_name", "crossdock"},
                   {"dbname", url},
                   {"client_encoding", "UTF8"},
                   {"target_session_attrs", "read-write"},
                   {"host", place.host},
                   {"hostaddr", place.address},
                   {"port", place.port}};
    const char *keys[G_N_ELEMENTS(options) + 1] = {0}, *values[G_N_ELEMENTS(options) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        keys[i] = options[i].key;
        values[i] = options[i].value;
    }
    return PQconnectdbParams(keys, values, 1);
}

static bool password_missing(const PGconn *connection, GError **error)
{
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".pgpass", NULL);
    const char *file = g_getenv("PGPASSFILE") ? g_getenv("PGPASSFILE") : usual;
    bool shut = access(file, R_OK) != 0 && errno == EACCES;
    return fail(error, ERROR_STORE,
                "it asks for a password; put the line %s:%s:%s:%s:PASSWORD in %s, with mode 600%s",
                PQhost(connection), PQport(connection), PQdb(connection), PQuser(connection), file,
                shut ? ", and make this account its owner: it may not read it" : "");
}

/* libpq has a line for each host that it tried, and indents its hints. */
static bool connection_failed(const PGconn *connection, GError **error)
{
    if (PQconnectionNeedsPassword(connection))
        return password_missing(connection, error);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (Str rest = str_of(PQerrorMessage(connection)); rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        if (line.n > 0 && line.p[0] != '\t')
            g_string_append_printf(reasons, "%s%.*s", reasons->len > 0 ? "; " : "", STR_ARG(line));
    }
    if (strstr(reasons->str, "session is read-only"))
        return fail(error, ERROR_STORE, DB_READ_ONLY " (%s)", reasons->str);
    return fail(error, ERROR_STORE, "%s", reasons->str);
}

typedef struct {
    int64_t pid;
    const char *started;
} Session;

static bool send_question(PGconn *connection, GError **error)
{
    static const char question[] = "SELECT pg_backend_pid(), extract(epoch FROM pg_postmaster_start_time()), "
                                   "current_setting('transaction_read_only')";
    return (PQstatus(connection) == CONNECTION_OK && PQsendQuery(connection, question)) ||
           connection_failed(connection, error);
}

static bool answers_within(PGconn *connection, int milliseconds)
{
    struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
    while (PQconsumeInput(connection) && PQisBusy(connection))
        if (poll(&socket, 1, milliseconds) == 0)
            return false;
    return true;
}

static bool read_session(PGconn *connection, Session *session, Arena *arena, GError **error)
{
    g_autoptr(PGresult) result = PQgetResult(connection);
    for (PGresult *further; (further = PQgetResult(connection));)
        PQclear(further);
    if (PQresultStatus(result) != PGRES_TUPLES_OK)
        return connection_failed(connection, error);
    *session = (Session){.pid = g_ascii_strtoll(PQgetvalue(result, 0, 0), NULL, 10),
                         .started = arena_strdup(arena, PQgetvalue(result, 0, 1))};
    /* libpq has only a pooler's word for it, which may be old. */
    return g_str_equal(PQgetvalue(result, 0, 2), "off") || fail(error, ERROR_STORE, DB_READ_ONLY);
}

static bool ask_session(PGconn *connection, Session *session, Arena *arena, GError **error)
{
    return send_question(connection, error) && read_session(connection, session, arena, error);
}

/* Whether `first` is answered while `second`, which asked before it, goes on waiting. A pooler does that only
 * if it keeps a session for `first`, and has none to spare. */
static bool overtakes(PGconn *first, PGconn *second, int64_t first_pid, Arena *arena)
{
    enum { WAIT_MILLISECONDS = 250 };
    Session session = {0};
    return !answers_within(second, WAIT_MILLISECONDS) && ask_session(first, &session, arena, NULL) &&
           session.pid == first_pid && !answers_within(second, WAIT_MILLISECONDS);
}

/* A pooler that lends sessions by turns gives one client two of them. One that always lends the last that it
 * got back gives two clients the same. So two clients each ask twice in a row, some times over. */
static bool check_pooler(PGconn *first, const char *url, Arena *arena, GError **error)
{
    enum { N_QUESTIONS = 24 };
    g_autoptr(PGconn) second = dial(url, place_of(first));
    PGconn *clients[] = {first, second};
    int64_t pids[] = {0, 0};
    for (int i = 0; i < N_QUESTIONS; i++) {
        int client = i / 2 % 2;
        Session session = {0};
        if (!send_question(clients[client], error))
            return false;
        if (client == 1 && pids[1] == 0 && overtakes(first, second, pids[0], arena))
            return true;
        if (!read_session(clients[client], &session, arena, error))
            return false;
        if (session.pid == pids[1 - client] || (pids[client] != 0 && session.pid != pids[client]))
            return fail(
                error, has_connected ? ERROR_STORE : ERROR_SETUP,
                "it is behind a pooler in transaction or statement mode, where the session locks that "
                "keep nodes from doing the same work do not hold; put the pooler in session mode, "
                "or connect to PostgreSQL directly");
        pids[client] = session.pid;
    }
    return true;
}

PGconn *postgres_server_connect(const char *url, GError **error)
{
    /* The server in use comes first: an earlier one in the URL may be slow to fail, or be a former primary
     * that has come back. */
    g_autoptr(Arena) arena = arena_new();
    Place in_use = place_in_use(url, arena);
    g_autoptr(PGconn) connection = dial(url, in_use);
    if (in_use.host && PQstatus(connection) != CONNECTION_OK) {
        PQfinish(connection);
        connection = dial(url, (Place){0});
    }
    Session session = {0};
    if (!ask_session(connection, &session, arena, error))
        return NULL;

    /* A pooler makes up the process id with which it greets a client. */
    bool is_pooled = session.pid != PQbackendPID(connection);
    if (is_pooled && !in_use.host && !check_pooler(connection, url, arena, error))
        return NULL;
    return add_link(connection, url, session.started, error) ? g_steal_pointer(&connection) : NULL;
}
