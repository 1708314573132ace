#include "http/signin.h"

#include "auth/partner.h"
#include "base/clock.h"
#include "http/exchange.h"
#include "http/listen.h"

#include <netdb.h>

Str request_secret(const Request *request)
{
    Str header = str_of(request_header(request, MHD_HTTP_HEADER_AUTHORIZATION));
    if (str_is_word(str_cut(&header, ' '), "Bearer"))
        return str_trim(header);
    return str_of(MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_COOKIE_KIND,
                                              SESSION_COOKIE));
}

/* What stands between a URL's scheme and its path, without the port that browsers leave out. */
static Str authority_of(const char *url)
{
    const char *start = url ? strstr(url, "://") : NULL;
    if (!start)
        return STR("");
    Str authority = {start + 3, strcspn(start + 3, "/")};
    Str usual = g_str_has_prefix(url, "https:") ? STR(":443") : STR(":80");
    if (authority.n > usual.n && str_equal(str_skip(authority, authority.n - usual.n), usual))
        authority.n -= usual.n;
    return authority;
}

static bool is_same_host(Str a, Str b)
{
    return a.n > 0 && str_equal_words(a, b);
}

/* Browsers name the origin of every write. Other clients have no cookie but the one that they were given. */
bool request_check_origin(Request *request)
{
    const char *origin = request_header(request, MHD_HTTP_HEADER_ORIGIN);
    const char *public_url = request->hub->config->public_url;
    Str from = authority_of(origin);
    if (!origin || is_same_host(from, str_of(request_header(request, MHD_HTTP_HEADER_HOST))) ||
        is_same_host(from, authority_of(public_url)))
        return !request->status;
    const char *cure =
        public_url ? arena_printf(request->arena, "Open the hub at %s, or correct `public_url`.", public_url)
                   : "If that is this hub behind a proxy, set `public_url`.";
    request_refuse(request, MHD_HTTP_FORBIDDEN, "A page from %s may not do this. %s", origin, cure);
    return false;
}

bool request_is_secure(const Request *request)
{
    return listen_is_secure(request->hub->config);
}

static void identify(Tx *tx, Request *request)
{
    if (!secret_identify(tx, request_secret(request), &request->caller))
        request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                       "Sign in, or send `Authorization: Bearer TOKEN` with a token of this hub.");
    partner_follow_config(&request->caller, request->hub->config, request->arena);
}

void exchange_sign_in(Exchange *exchange)
{
    Request *request = &exchange->request;
    const Route *route = exchange->route;
    request_answer_from_store(request, identify);
    if (!request->status && !(route->roles & ROLE_BIT(request->caller.role)))
        request_refuse(request, MHD_HTTP_FORBIDDEN, "The role %s may not do this.",
                       user_role_names[request->caller.role]);
    if (request->caller.is_user && !g_str_equal(route->method, "GET"))
        request_check_origin(request);
}

static const char *address_of(const Exchange *exchange)
{
    char host[NI_MAXHOST] = "";
    const struct sockaddr *address =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(address, sizeof(struct sockaddr_in6), host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return arena_strdup(exchange->request.arena, host);
}

static void hash_password(Exchange *exchange)
{
    PasswordTry *try = exchange->password;
    try->verdict = account_has_password(&try->account, try->password) ? PASSWORD_RIGHT : PASSWORD_WRONG;
    if (try->verdict == PASSWORD_RIGHT)
        throttle_note_right(exchange->server->throttle, try);
    exchange->sequel = exchange_queue_for_route;
}

static void queue_for_hashing(Exchange *exchange)
{
    exchange_queue(exchange, LANE_PASSWORD, hash_password);
}

static PasswordCheck begin_try(Exchange *exchange, PasswordTry *try, GError **error)
{
    enum { LONGEST_NAME = 200, MOST_WAITING = 24 };
    Tx *tx = exchange_read(exchange, exchange->request.arena);
    try->account = account_read(tx, try->name);
    if (!db_commit(tx, error))
        return PASSWORD_FAILED;
    if (strlen(try->name) > LONGEST_NAME)
        return PASSWORD_WRONG;

    Server *server = exchange->server;
    bool can_hash = thread_pool_n_queued(server->lanes[LANE_PASSWORD]) < MOST_WAITING;
    return throttle_admit(server->throttle, try, can_hash);
}

PasswordCheck request_check_password(Request *request, const char *name, const char *password,
                                     Account *account, GError **error)
{
    Exchange *exchange = (Exchange *)request;
    PasswordTry *try = exchange->password;
    if (!try) {
        try = exchange->password = arena_make(request->arena, PasswordTry, 1);
        *try = (PasswordTry){.name = name, .password = password, .address = address_of(exchange)};
        try->verdict = begin_try(exchange, try, error);
    }
    if (try->verdict == PASSWORD_PENDING)
        exchange->sequel = queue_for_hashing;
    *account = try->account;
    return try->verdict;
}
