#include "http/exchange.h"

#include "base/log.h"

#include <inttypes.h>

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_HEADER_KIND, name);
}

const char *request_argument(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_GET_ARGUMENT_KIND, name);
}

void request_answer(Request *request, unsigned status, json_t *json)
{
    request->status = status;
    request->answer = arena_own(request->arena, json_dumps(json, 0), free);
    json_decref(json);
}

void request_refuse(Request *request, unsigned status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    GString *text = arena_string(request->arena);
    string_append_visible(text, str_of(arena_vprintf(request->arena, format, args)));
    va_end(args);
    request_answer(request, status, json_pack("{ss}", "error", text->str));
}

void request_fail(Request *request, const GError *error)
{
    if (error_is(error, ERROR_STORE) || error_is(error, ERROR_PASSING)) {
        request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "The store is away or full. Try again shortly.");
        return;
    }
    log_event(LOG_WARNING, "a request failed: %s", error->message);
    request_refuse(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "Crossdock failed. Its log has the cause.");
}

bool request_read(Request *request, void (*read)(Tx *tx, Request *request), GError **error)
{
    const Exchange *exchange = (Exchange *)request;
    Server *server = exchange->server;
    SharedDb *reader = &server->readers[exchange->in_pool ? server->next_reader++ % N_READERS : N_READERS];
    pthread_mutex_lock(&reader->lock);
    Tx *tx = db_begin(reader->db, TX_READ, request->arena);
    read(tx, request);
    bool done = db_commit(tx, error);
    pthread_mutex_unlock(&reader->lock);
    return done;
}

static bool path_matches(const char *pattern, const char *path, Str *operand)
{
    Str wanted = str_of(pattern), given = str_of(path);
    while (wanted.n > 0 && given.n > 0) {
        Str segment = str_cut(&wanted, '/'), found = str_cut(&given, '/');
        if (str_is(segment, "*"))
            *operand = found;
        else if (!str_equal(segment, found))
            return false;
    }
    return wanted.n == 0 && given.n == 0;
}

void exchange_route(Exchange *exchange, const char *method, const char *path)
{
    Request *request = &exchange->request;
    for (const Route *const *route = exchange->server->routes; *route; route++) {
        Str operand = STR("");
        if (!path_matches((*route)->path, path, &operand))
            continue;
        if (g_str_equal((*route)->method, g_str_equal(method, "HEAD") ? "GET" : method)) {
            exchange->route = *route;
            request->operand = arena_copy(request->arena, operand).p;
            return;
        }
        exchange->allow = (*route)->method;
    }
    if (exchange->allow)
        request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "This address takes %s.", exchange->allow);
    else
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is nothing at this address.");
}

static void identify(Tx *tx, Request *request)
{
    Str header = str_of(request_header(request, MHD_HTTP_HEADER_AUTHORIZATION));
    Str scheme = str_cut(&header, ' ');
    if (scheme.n != strlen("Bearer") || g_ascii_strncasecmp(scheme.p, "Bearer", scheme.n) != 0 ||
        !token_identify(tx, str_trim(header), &request->caller))
        request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                       "Send `Authorization: Bearer TOKEN`, with a token of this hub.");
}

static void sign_in(Request *request, unsigned roles)
{
    g_autoptr(GError) error = NULL;
    if (!request_read(request, identify, &error))
        request_fail(request, error);
    else if (!request->status && !(roles & ROLE_BIT(request->caller.role)))
        request_refuse(request, MHD_HTTP_FORBIDDEN, "The role %s may not do this.",
                       user_role_names[request->caller.role]);
}

void exchange_admit(Exchange *exchange)
{
    Request *request = &exchange->request;
    if (!exchange->admitted && !request->status) {
        exchange->admitted = true;
        if (!request->hub->enrolled)
            request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                           "The store is not ready. Try again shortly.");
        if (!request->status && exchange->route->roles)
            sign_in(request, exchange->route->roles);
        if (!request->status && exchange->route->admit)
            exchange->route->admit(request);
    }
    if (!request->status && MAX(exchange->declared, exchange->received) > request->max_body)
        request_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "The body may have %" PRId64 " bytes at most.",
                       request->max_body);
}

void exchange_advance(Exchange *exchange)
{
    Request *request = &exchange->request;
    exchange_admit(exchange);
    if (request->status)
        return;
    if (!request->body)
        request->body = arena_own(request->arena, draft_new(request->hub), (GDestroyNotify)draft_free);

    g_autoptr(GError) error = NULL;
    if (!draft_add(request->body, str_of_string(exchange->pending), &error))
        request_fail(request, error);
    else if (exchange->phase == PHASE_RECEIVED && !exchange->route->write)
        exchange->route->handle(request);
    g_string_truncate(exchange->pending, 0);
}

void exchange_conclude(Exchange *exchange)
{
    g_autoptr(GError) error = g_steal_pointer(&exchange->write.error);
    if (error)
        request_fail(&exchange->request, error);
    else
        exchange->route->handle(&exchange->request);
}
