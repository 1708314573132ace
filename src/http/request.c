/* What a route may ask of its request. */
#include "engine/tables/added_codes.h"
#include "format/json/text.h"
#include "http/exchange.h"

enum { DEFAULT_PAGE = 50, LARGEST_PAGE = 500 };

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

const char *request_need(Request *request, const char *name, const char *const *choices)
{
    const char *value = request_argument(request, name);
    if (!value)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `%s` is missing.", name);
    else if (!g_utf8_validate(value, -1, NULL))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `%s` is not UTF-8.", name);
    else if (choices && !g_strv_contains(choices, value))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `%s` must be %s.", name,
                       choices_text(choices, request->arena));
    return request->status ? "" : value;
}

int request_choice(Request *request, const char *name, const char *const *choices)
{
    return request_argument(request, name) ? choice_index(choices, request_need(request, name, choices)) : -1;
}

int64_t request_number(Request *request, const char *name)
{
    const char *value = request_argument(request, name);
    int64_t number = 0;
    if (value && !g_ascii_string_to_signed(value, 10, 1, INT64_MAX, &number, NULL))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `%s` must be a whole number above 0.",
                       name);
    return number;
}

bool request_flag(Request *request, const char *name)
{
    return request_argument(request, name) &&
           g_strv_contains(CHOICES("true", "1"),
                           request_need(request, name, CHOICES("true", "false", "1", "0")));
}

int64_t request_id(Request *request, size_t operand)
{
    int64_t id = 0;
    if (!g_ascii_string_to_signed(request->operands[operand], 10, 1, INT64_MAX, &id, NULL))
        request_refuse(request, MHD_HTTP_NOT_FOUND, "\"%s\" is not an id, which is a number.",
                       request->operands[operand]);
    return id;
}

Page request_page(Request *request)
{
    const char *after = request_argument(request, "after");
    int64_t limit = request_number(request, "limit");
    if (limit > LARGEST_PAGE)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `limit` may be %d at most.",
                       LARGEST_PAGE);
    return (Page){after ? after : "", limit > 0 && limit <= LARGEST_PAGE ? limit : DEFAULT_PAGE};
}

bool request_admit_flow(Request *request, const FlowKind *kind)
{
    const char *name = request->operands[0];
    const Flow *flow = request->flow = config_flow(request->hub->config, name);
    if (!flow)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no flow %s.", name);
    else if (!caller_may_use(&request->caller, name))
        request_refuse(request, MHD_HTTP_FORBIDDEN, "%s may not use the flow %s.",
                       request->caller.is_user ? "You" : "This token", name);
    else if (kind && flow->kind != kind)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "The flow %s is not of kind %s.", name, kind->name);
    return !request->status;
}

void request_admit_any_flow(Request *request)
{
    request_admit_flow(request, NULL);
}

Incoming request_incoming(const Request *request, const char *name)
{
    const Caller *caller = &request->caller;
    bool is_operator = ROLE_BIT(caller->role) & OPERATORS;
    ArrivalOrigin origin = {.source = arena_printf(request->arena, "%s, as %s",
                                                   caller->is_user ? "the console" : "the API", caller->name),
                            .sender = is_operator ? SENDER_OPERATOR : SENDER_PARTNER,
                            .partner = caller->partner,
                            .actor = caller->name};
    return (Incoming){request->flow, name, origin, .request_key = request_header(request, "Idempotency-Key"),
                      .incidental = caller->is_user};
}

Incoming request_incoming_change(const Request *request, const char *name)
{
    Incoming incoming = request_incoming(request, name);
    incoming.origin.format = incoming.origin.sender == SENDER_OPERATOR ? FORMAT_EDIT : FORMAT_JSON;
    return incoming;
}

static void load_added_codes(Tx *tx, Request *request)
{
    added_codes_load(tx, request->flow);
}

json_t *request_json(Request *request)
{
    if (request->flow && flow_reading(request->flow) && !request->status)
        request_answer_from_store(request, load_added_codes);
    if (request->status)
        return NULL;
    json_error_t fault;
    json_auto_t *json = json_parse(request->bytes, &fault);
    if (json_is_object(json))
        return json_incref(json);
    if (json)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body must be a JSON object.");
    else
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body is not JSON: %s, in line %d.", fault.text,
                       fault.line);
    return NULL;
}

static void release_json(void *json)
{
    json_decref(json);
}

bool request_unpack(Request *request, const char *format, ...)
{
    json_t *json = arena_own(request->arena, request_json(request), release_json);
    json_error_t fault;
    va_list args;
    va_start(args, format);
    if (json && json_vunpack_ex(json, &fault, JSON_STRICT, format, args) != 0)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body does not have the right members: %s.",
                       fault.text);
    va_end(args);
    return !request->status;
}

bool request_read(Request *request, void (*read)(Tx *tx, Request *request), GError **error)
{
    Tx *tx = exchange_read((Exchange *)request, request->arena);
    read(tx, request);
    return db_commit(tx, error);
}

void request_answer_from_store(Request *request, void (*read)(Tx *tx, Request *request))
{
    g_autoptr(GError) error = NULL;
    if (!request_read(request, read, &error))
        request_fail(request, error);
}
