/* What a route may ask of its request, and how it answers. */
#include "base/log.h"
#include "http/exchange.h"

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_HEADER_KIND, name);
}

const char *request_argument(const Request *request, const char *name)
{
    const char *escaped =
        MHD_lookup_connection_value(((const Exchange *)request)->connection, MHD_GET_ARGUMENT_KIND, name);
    char *value = escaped ? (char *)arena_strdup(request->arena, escaped) : NULL;
    if (value)
        MHD_http_unescape(value);
    return value;
}

bool request_admit_flow(Request *request, const FlowKind *kind)
{
    const char *name = request->operands[0];
    const Flow *flow = request->flow = config_flow(request->hub->config, name);
    if (!flow)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no flow %s.", name);
    else if (!caller_may_use(&request->caller, name))
        request_refuse(request, MHD_HTTP_FORBIDDEN, "This token may not use the flow %s.", name);
    else if (kind && flow->kind != kind)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "The flow %s is not of kind %s.", name, kind->name);
    return !request->status;
}

Incoming request_incoming(const Request *request, const char *name)
{
    return (Incoming){request->flow, name,
                      arena_printf(request->arena, "the API, as %s", request->caller.name),
                      .request_key = request_header(request, "Idempotency-Key")};
}

json_t *request_json(Request *request)
{
    json_error_t fault;
    json_auto_t *json = json_loadb(request->bytes.p, request->bytes.n, JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(json))
        return json_incref(json);
    if (json)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body must be a JSON object.");
    else
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body is not JSON: %s, in line %d.", fault.text,
                       fault.line);
    return NULL;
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

void request_refuse_problems(Request *request, const Problems *problems)
{
    request_answer(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                   json_pack("{ss so}", "error", problems_cause(problems, request->arena), "problems",
                             problems_to_json(problems)));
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

void request_answer_from_store(Request *request, void (*read)(Tx *tx, Request *request))
{
    g_autoptr(GError) error = NULL;
    if (!request_read(request, read, &error))
        request_fail(request, error);
}
