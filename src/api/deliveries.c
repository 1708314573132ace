/* Giving up a delivery, and moving or giving up all that waits for an endpoint. */
#include "api/api.h"
#include "engine/deliver/clear.h"

#include <inttypes.h>

static void reach_delivery(Tx *tx, Request *request)
{
    request_reach(tx, request, TRACE_DELIVERY);
}

static void discard_delivery(Request *request)
{
    request_answer_from_store(request, reach_delivery);
    if (request->status)
        return;
    GError *error = NULL;
    int64_t id = request_id(request, 0), count;
    clear_deliveries(request->hub, &(Ints){.items = &id, .n = 1}, request->caller.name, &count, &error);
    request_conclude(request, error);
}

/* The flow may have left the configuration. */
static void reach_flow(Tx *tx, Request *request)
{
    caller_flows(tx, &request->caller, request->operands[0]);
}

static void clear_endpoint(Request *request, const char *to, const char *to_partner)
{
    request_id(request, 1);
    if (!request->status)
        request_answer_from_store(request, reach_flow);
    if (request->status)
        return;
    BacklogOrder order = {.flow = request->operands[0],
                          .from = request->operands[1],
                          .to = to,
                          .to_partner = to_partner,
                          .who = request->caller.name};
    g_autoptr(GError) error = NULL;
    int64_t count;
    if (clear_backlog(request->hub, &order, &count, &error))
        request_answer(request, MHD_HTTP_OK, json_pack("{sI}", "count", (json_int_t)count));
    else
        request_fail(request, error);
}

static void discard_backlog(Request *request)
{
    clear_endpoint(request, NULL, NULL);
}

static void move_backlog(Request *request)
{
    json_int_t to;
    const char *to_partner = NULL;
    if (request_unpack(request, "{sI s?s}", "to", &to, "to_partner", &to_partner))
        clear_endpoint(request, arena_printf(request->arena, "%" PRId64, (int64_t)to), to_partner);
}

const Route *const delivery_routes[] = {
    &(const Route){"POST", API "/deliveries/*/discard", OPERATORS, .handle = discard_delivery},
    &(const Route){"POST", API "/flows/*/endpoints/*/discard", OPERATORS, .handle = discard_backlog},
    &(const Route){"POST", API "/flows/*/endpoints/*/move", OPERATORS, .handle = move_backlog,
                   .max_body = MAX_FORM},
    NULL,
};
