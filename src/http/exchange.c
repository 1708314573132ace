#include "http/exchange.h"

#include <inttypes.h>

static bool path_matches(const char *pattern, const char *path, Str operands[static MAX_OPERANDS])
{
    size_t same = 0;
    while (pattern[same] && pattern[same] == path[same])
        same++;
    if (pattern[same] && pattern[same] != '*' && !memchr(pattern, '*', same))
        return false;

    Str wanted = str_of(pattern), given = str_of(path);
    while (wanted.n > 0 && given.n > 0) {
        Str segment = str_cut(&wanted, '/'), found = str_cut(&given, '/');
        if (str_is(segment, "*"))
            *operands++ = found;
        else if (!str_equal(segment, found))
            return false;
    }
    return wanted.n == 0 && given.n == 0;
}

/* Only now, so that an operand may hold a slash. */
static void unescape_operands(Request *request, const Str *operands)
{
    for (size_t i = 0; operands[i].p; i++) {
        char *operand = (char *)arena_copy(request->arena, operands[i]).p;
        request->operands[i] = operand;
        if (!g_utf8_validate_len(operand, MHD_http_unescape(operand), NULL))
            request_refuse(request, MHD_HTTP_BAD_REQUEST, "The address is not UTF-8.");
    }
}

void exchange_route(Exchange *exchange, const char *method, const char *path)
{
    Request *request = &exchange->request;
    const char *allow = NULL;
    for (const Route *const *route = exchange->server->routes; *route; route++) {
        Str operands[MAX_OPERANDS] = {0};
        if (!path_matches((*route)->path, path, operands))
            continue;
        if (g_str_equal((*route)->method, g_str_equal(method, "HEAD") ? "GET" : method)) {
            exchange->route = *route;
            request->max_body = (*route)->max_body;
            unescape_operands(request, operands);
            return;
        }
        allow = allow ? arena_printf(request->arena, "%s, %s", allow, (*route)->method) : (*route)->method;
    }
    request_set_header(request, MHD_HTTP_HEADER_ALLOW, allow);
    if (allow)
        request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "This address takes %s.", allow);
    else
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is nothing at this address.");
}

void exchange_admit(Exchange *exchange)
{
    Request *request = &exchange->request;
    if (!exchange->admitted && !request->status) {
        exchange->admitted = true;
        if (!request->hub->enrolled && !exchange->route->storeless)
            request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                           "The store is not ready. Try again shortly.");
        if (!request->status && exchange->route->roles)
            exchange_sign_in(exchange);
        if (!request->status && exchange->route->admit)
            exchange->route->admit(request);
    }
    if (!request->status && MAX(exchange->declared, exchange->received) > request->max_body)
        request_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "The body may have %" PRId64 " bytes at most.",
                       request->max_body);
}

static void answer_by_reading(Tx *tx, Request *request)
{
    json_auto_t *json = ((Exchange *)request)->route->read(tx, request);
    if (!request->status)
        request_answer(request, MHD_HTTP_OK, json_incref(json));
}

static void handle(Exchange *exchange)
{
    if (exchange->route->read)
        request_answer_from_store(&exchange->request, answer_by_reading);
    else
        exchange->route->handle(&exchange->request);
}

void exchange_queue_for_route(Exchange *exchange)
{
    exchange_queue(exchange, lane_of_route(exchange->route), handle);
}

static void resume_written(Write *write)
{
    exchange_resume(write->arg);
}

static void post_write(Exchange *exchange)
{
    exchange->write = (Write){.run = exchange->route->write, .arg = exchange, .done = resume_written};
    committer_post(exchange->request.hub->runtime->committer, &exchange->write);
}

static void add_pending_to_draft(Exchange *exchange)
{
    Request *request = &exchange->request;
    if (!request->body)
        request->body = arena_own(request->arena, draft_new(request->hub), (GDestroyNotify)draft_free);

    g_autoptr(GError) error = NULL;
    if (!draft_add(request->body, str_of_string(exchange->pending), &error))
        request_fail(request, error);
    g_string_truncate(exchange->pending, 0);
}

/* Admitting comes first, and in the quick lane, so that strangers cannot fill a slow one. */
void exchange_advance(Exchange *exchange)
{
    Request *request = &exchange->request;
    exchange_admit(exchange);
    if (!request->status && exchange->route->write)
        add_pending_to_draft(exchange);
    if (request->status || exchange->phase != PHASE_RECEIVED)
        return;

    if (exchange->route->write)
        exchange->sequel = post_write;
    else if (lane_of_route(exchange->route) == LANE_QUICK)
        handle(exchange);
    else
        exchange->sequel = exchange_queue_for_route;
}

void exchange_conclude(Exchange *exchange)
{
    g_autoptr(GError) error = g_steal_pointer(&exchange->write.error);
    if (error)
        request_fail(&exchange->request, error);
    else
        exchange->route->handle(&exchange->request);
}
