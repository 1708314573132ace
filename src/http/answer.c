/* How a request is answered. */
#include "base/clock.h"
#include "base/log.h"
#include "http/exchange.h"

/* A page that needs more sets its own policy. */
static const Header default_headers[] = {
    {MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"},
    {MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff"},
    {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
};

static Answer *answer_of(Request *request)
{
    return &((Exchange *)request)->answer;
}

void request_answer_bytes(Request *request, unsigned status, const char *type, Str bytes)
{
    Answer *answer = answer_of(request);
    request->status = status;
    answer->type = type;
    answer->bytes = bytes;
    answer->attachment = NULL;
    answer->download = NULL;
}

void request_answer(Request *request, unsigned status, json_t *json)
{
    request_answer_bytes(request, status, "application/json",
                         str_of(arena_own(request->arena, json_dumps(json, JSON_REAL_PRECISION(15)), free)));
    json_decref(json);
}

void request_answer_attachment(Request *request, const char *name, Str bytes)
{
    request_answer_bytes(request, MHD_HTTP_OK, "application/octet-stream", bytes);
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    answer_of(request)->attachment = arena_printf(request->arena, "attachment; filename*=UTF-8''%s", escaped);
}

void request_set_header(Request *request, const char *name, const char *value)
{
    list_add(request->arena, &answer_of(request)->headers, (Header){name, value});
}

void request_refuse(Request *request, unsigned status, const char *format, ...)
{
    if (request->status >= MHD_HTTP_BAD_REQUEST)
        return;
    va_list args;
    va_start(args, format);
    const char *text = arena_visible(request->arena, str_of(arena_vprintf(request->arena, format, args)));
    va_end(args);
    request_answer(request, status, json_pack("{ss}", "error", text));
}

void request_refuse_problems(Request *request, const Problems *problems)
{
    Problems shown = {.arena = request->arena};
    for (size_t i = 0; i < problems->n; i++)
        problem_copy(&shown, &problems->items[i]);
    if (request->caller.partner)
        problems_show_to_partner(&shown);
    request_answer(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                   json_pack("{ss so}", "error", problems_cause(&shown, request->arena), "problems",
                             problems_to_json(&shown)));
}

/* The log has it too, since a read that is too slow for one person is for an admin to cure. */
static void refuse_slow_read(Request *request)
{
    const Route *route = ((Exchange *)request)->route;
    double seconds = (double)request->hub->config->read_timeout / SECOND;
    log_event(LOG_NOTE, "stopped %s %s, which read the store for over %g s (`read_timeout`)", route->method,
              route->path, seconds);
    request_refuse(
        request, MHD_HTTP_GATEWAY_TIMEOUT,
        "Reading this took over %g s, so it was stopped. Ask for less, such as one flow or a smaller "
        "`limit`%s.",
        seconds, request->caller.partner ? "" : ", or have `read_timeout` raised");
}

void request_fail(Request *request, const GError *error)
{
    if (error_is(error, ERROR_REQUEST) || error_is(error, ERROR_NOT_FOUND)) {
        request_refuse(request, error_is(error, ERROR_REQUEST) ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_NOT_FOUND,
                       "%c%s.", g_ascii_toupper(*error->message), error->message + 1);
        return;
    }
    /* Whatever was concluded from a store that failed is void. */
    request->status = 0;
    if (error_is(error, ERROR_TOO_SLOW)) {
        refuse_slow_read(request);
        return;
    }
    if (error_is(error, ERROR_STORE) || error_is(error, ERROR_PASSING)) {
        request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The store is %s. Try again shortly.",
                       strstr(error->message, DB_READ_ONLY) ? "read-only" : "away or full");
        return;
    }
    log_event(LOG_WARNING, "a request failed: %s", error->message);
    request_refuse(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "Crossdock failed. %s",
                   request->caller.partner ? "Tell us if it does so again." : "Its log has the cause.");
}

void request_conclude(Request *request, GError *error)
{
    g_autoptr(GError) taken = error;
    if (taken)
        request_fail(request, taken);
    else
        request_answer(request, MHD_HTTP_OK, json_object());
}

static void add_header(struct MHD_Response *response, const char *name, const char *value)
{
    if (value && !MHD_get_response_header(response, name))
        MHD_add_response_header(response, name, value);
}

enum MHD_Result exchange_respond(Exchange *exchange)
{
    Answer *answer = &exchange->answer;
    unsigned status = exchange->request.status;
    struct MHD_Response *response =
        answer->download ? download_response(exchange)
                         : MHD_create_response_from_buffer(answer->bytes.n, (void *)answer->bytes.p,
                                                           MHD_RESPMEM_MUST_COPY);
    for (size_t i = 0; i < answer->headers.n; i++)
        add_header(response, answer->headers.items[i].name, answer->headers.items[i].value);
    add_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, answer->type);
    add_header(response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, answer->attachment);
    for (size_t i = 0; i < G_N_ELEMENTS(default_headers) && !(exchange->route && exchange->route->is_terse);
         i++)
        add_header(response, default_headers[i].name, default_headers[i].value);
    if (status == MHD_HTTP_UNAUTHORIZED)
        add_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        add_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);
    MHD_destroy_response(response);
    return result;
}
