#include "http/signin.h"

#include "base/clock.h"
#include "http/exchange.h"

#include <netdb.h>

Str request_secret(const Request *request)
{
    Str header = str_of(request_header(request, MHD_HTTP_HEADER_AUTHORIZATION));
    Str scheme = str_cut(&header, ' ');
    if (scheme.n == strlen("Bearer") && g_ascii_strncasecmp(scheme.p, "Bearer", scheme.n) == 0)
        return str_trim(header);
    return str_of(MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_COOKIE_KIND,
                                              SESSION_COOKIE));
}

/* What stands between a URL's scheme and its path. */
static Str authority_of(const char *url)
{
    const char *start = url ? strstr(url, "://") : NULL;
    return start ? (Str){start + 3, strcspn(start + 3, "/")} : STR("");
}

/* Browsers name the origin of every write. Other clients have no cookie but the one that they were given. */
bool request_check_origin(Request *request)
{
    const char *origin = request_header(request, MHD_HTTP_HEADER_ORIGIN);
    Str from = authority_of(origin);
    if (origin && (from.n == 0 || (!str_is(from, request_header(request, MHD_HTTP_HEADER_HOST)) &&
                                   !str_equal(from, authority_of(request->hub->config->public_url)))))
        request_refuse(
            request, MHD_HTTP_FORBIDDEN,
            "A page from %s may not do this. If that is this hub behind a proxy, set `public_url`.", origin);
    return !request->status;
}

bool request_is_secure(const Request *request)
{
    const Config *config = request->hub->config;
    return config->tls || str_starts(str_of(config->public_url), STR("https:"));
}

static void identify(Tx *tx, Request *request)
{
    if (!secret_identify(tx, request_secret(request), &request->caller))
        request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                       "Sign in, or send `Authorization: Bearer TOKEN` with a token of this hub.");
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

static void read_account(Tx *tx, Request *request)
{
    Account *account = request->state;
    *account = account_read(tx, account->caller.name);
}

PasswordCheck request_check_password(Request *request, const char *name, const char *password,
                                     Account *account, GError **error)
{
    enum { LONGEST_NAME = 200 };
    const Exchange *exchange = (Exchange *)request;
    Throttle *throttle = exchange->server->throttle;
    const char *address = address_of(exchange);
    *account = (Account){{name}};
    void *state = request->state;
    request->state = account;
    bool read = request_read(request, read_account, error);
    request->state = state;
    if (!read)
        return PASSWORD_FAILED;
    if (strlen(name) > LONGEST_NAME)
        return PASSWORD_WRONG;
    return throttle_try(throttle, account, name, password, address);
}
