/* The routes that every hub has. */
#include "engine/arrival.h"
#include "http/route.h"

#include <microhttpd.h>

static void read_nothing(Tx *tx G_GNUC_UNUSED, Request *request G_GNUC_UNUSED)
{
}

static void answer_health(Request *request)
{
    g_autoptr(GError) error = NULL;
    if (committer_check(request->hub->committer, &error) && request_read(request, read_nothing, &error))
        request_answer(request, MHD_HTTP_OK, json_pack("{ss}", "status", "ok"));
    else
        request_fail(request, error);
}

const Route health_route = {"GET", "/healthz", .handle = answer_health};

static void admit_arrival(Request *request)
{
    enum { MAX_NAME = 1024 };
    const Flow *flow = config_flow(request->hub->config, request->operand);
    const char *name = request_argument(request, "name");
    if (!flow)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no flow %s.", request->operand);
    else if (!caller_may_use(&request->caller, flow->name))
        request_refuse(request, MHD_HTTP_FORBIDDEN, "This token may not send to the flow %s.", flow->name);
    else if (name && strlen(name) > MAX_NAME)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The name may have %d bytes at most.", MAX_NAME);
    if (!flow || request->status)
        return;

    Incoming *incoming = arena_make(request->arena, Incoming, 1);
    *incoming = (Incoming){flow, name, arena_printf(request->arena, "the API, as %s", request->caller.name),
                           .request_key = request_header(request, "Idempotency-Key")};
    request->state = incoming;
    request->max_body = flow->max_file;
}

static void store_arrival(Tx *tx, void *arg)
{
    const Request *request = arg;
    Incoming *incoming = request->state;
    incoming->body = request->body;
    arrival_add(tx, incoming);
}

static void answer_arrival(Request *request)
{
    const Incoming *incoming = request->state;
    bell_ring(incoming->flow->bell);
    if (incoming->result == INCOMING_CLASH)
        request_refuse(request, MHD_HTTP_CONFLICT,
                       "This Idempotency-Key came before with other bytes. Use a new key for a new message.");
    else
        request_answer(request, MHD_HTTP_ACCEPTED,
                       json_pack("{sI sb}", "id", (json_int_t)incoming->id, "repeated",
                                 incoming->result == INCOMING_REPEATED));
}

const Route arrivals_route = {
    .method = "POST",
    .path = "/api/v1/flows/*/arrivals",
    .roles = ROLE_BIT(AS_PARTNER) | ROLE_BIT(AS_OPERATOR) | ROLE_BIT(AS_ADMIN),
    .admit = admit_arrival,
    .write = store_arrival,
    .handle = answer_arrival,
};
