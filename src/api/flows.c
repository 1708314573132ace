/* What can be done to any flow: sending to it, previews, pauses, its endpoints and its code tables. */
#include "api/api.h"
#include "engine/deliver/pause.h"
#include "engine/tables/endpoint.h"
#include "engine/trace/browse.h"
#include "http/submit.h"
#include "ops/codes.h"
#include "ops/preview.h"

#define FLOW API "/flows/*"

/* An operator passes on a partner's file. It has that side's settings and rights, and none of the operator's.
 */
static void send_as_partner(Request *request, const char *partner, ArrivalOrigin *origin)
{
    const Side *side = flow_side(request->flow, partner);
    if (request->caller.partner)
        request_refuse(request, MHD_HTTP_FORBIDDEN, "A partner may send only as itself.");
    else if (!side->partner)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The flow has no side of the partner %s.", partner);
    *origin = (ArrivalOrigin){.source = arena_printf(request->arena, "%s" ON_ITS_BEHALF, origin->source),
                              .sender = SENDER_PARTNER,
                              .partner = side->partner};
}

static void admit_arrival(Request *request)
{
    enum { MAX_NAME = 1024 };
    if (!request_admit_flow(request, NULL))
        return;
    const char *name = request_argument(request, "name");
    if (name && strlen(name) > MAX_NAME)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The name may have %d bytes at most.", MAX_NAME);
    Incoming *incoming = request->state = arena_make(request->arena, Incoming, 1);
    *incoming = request_incoming(request, name);
    incoming->incidental = false;
    const char *partner = request_argument(request, "partner");
    if (partner && g_strcmp0(partner, request->caller.partner) != 0)
        send_as_partner(request, partner, &incoming->origin);
    request->max_body = flow_side(request->flow, incoming->origin.partner)->max_file;
}

static void store_arrival(Tx *tx, void *arg)
{
    const Request *request = arg;
    Incoming *incoming = request->state;
    incoming->body = request->body;
    request_store_arrival(tx, request, incoming,
                          arena_printf(tx_arena(tx), "sent %s", incoming->name ? incoming->name : "a file"));
}

static void answer_arrival(Request *request)
{
    const Incoming *incoming = request->state;
    if (incoming->result == INCOMING_CLASH)
        request_refuse_clash(request);
    else
        request_answer(request, MHD_HTTP_ACCEPTED,
                       json_pack("{sI sb}", "id", (json_int_t)incoming->id, "repeated",
                                 incoming->result == INCOMING_REPEATED));
}

static void admit_preview(Request *request)
{
    enum { MAX_PREVIEW = 16 << 20 };
    admit_arrival(request);
    request->max_body = MIN(request->max_body, MAX_PREVIEW);
}

static void read_codes(Tx *tx, Request *request)
{
    *(AddedCodes *)request->state = added_codes_list(tx, request->flow->name);
}

static void preview(Request *request)
{
    const Incoming *incoming = request->state;
    AddedCodes *codes = request->state = arena_make(request->arena, AddedCodes, 1);
    request_answer_from_store(request, read_codes);
    if (request->status)
        return;
    g_autoptr(GError) error = NULL;
    json_t *outcome = preview_file(incoming, request->bytes, codes, &error);
    if (outcome)
        request_answer(request, MHD_HTTP_OK, outcome);
    else
        request_fail(request, error);
}

static void pause_flow(Request *request)
{
    GError *error = NULL;
    pause_begin(request->hub, request->flow, request->caller.name, &error);
    request_conclude(request, error);
}

static void resume_flow(Request *request)
{
    int64_t next = request_number(request, "next_sequence");
    if (request->status)
        return;
    GError *error = NULL;
    pause_end(request->hub, request->flow, next, request->caller.name, &error);
    request_conclude(request, error);
}

static void admit_endpoint(Request *request)
{
    int64_t id = request_admit_flow(request, NULL) ? request_id(request, 1) : 0;
    for (Role role = 0; id && role < N_ROLES; role++)
        for (size_t i = 0; i < request->flow->endpoints[role].n; i++)
            if (request->flow->endpoints[role].items[i]->id == id)
                request->state = request->flow->endpoints[role].items[i];
    if (!request->state)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "The flow's configuration has no such endpoint.");
}

static void test_endpoint(Request *request)
{
    g_autoptr(GError) error = NULL;
    bool works = endpoint_check(request->state, &error);
    const char *cause = works ? NULL : arena_visible(request->arena, str_of(error->message));
    request_answer(request, MHD_HTTP_OK, json_pack("{sb ss?}", "works", works, "cause", cause));
}

static void switch_endpoint(Request *request, bool paused)
{
    GError *error = NULL;
    pause_set_endpoint(request->hub, request->state, paused, request->caller.name, &error);
    request_conclude(request, error);
}

static void pause_endpoint(Request *request)
{
    switch_endpoint(request, true);
}

static void resume_endpoint(Request *request)
{
    switch_endpoint(request, false);
}

static json_t *list_codes(Tx *tx, Request *request)
{
    return codes_list(tx, request->flow);
}

static void add_code(Request *request)
{
    GError *error = NULL;
    codes_add(request->hub, request->flow, request->operands[1], request->operands[2], request->caller.name,
              &error);
    request_conclude(request, error);
}

static void remove_code(Request *request)
{
    GError *error = NULL;
    codes_remove(request->hub, request->flow, request->operands[1], request->operands[2],
                 request->caller.name, &error);
    request_conclude(request, error);
}

const Route *const flow_routes[] = {
    &(const Route){"POST", FLOW "/arrivals", SENDERS, admit_arrival, store_arrival, answer_arrival},
    &(const Route){"POST", FLOW "/preview", OPERATORS, admit_preview, .handle = preview, .lane = LANE_EXPORT},
    &(const Route){"POST", FLOW "/pause", OPERATORS, request_admit_any_flow, .handle = pause_flow},
    &(const Route){"POST", FLOW "/resume", OPERATORS, request_admit_any_flow, .handle = resume_flow},
    &(const Route){"POST", FLOW "/endpoints/*/test", OPERATORS, admit_endpoint, .handle = test_endpoint},
    &(const Route){"POST", FLOW "/endpoints/*/pause", OPERATORS, admit_endpoint, .handle = pause_endpoint},
    &(const Route){"POST", FLOW "/endpoints/*/resume", OPERATORS, admit_endpoint, .handle = resume_endpoint},
    &(const Route){"GET", FLOW "/codes", READERS, request_admit_any_flow, .read = list_codes},
    &(const Route){"PUT", FLOW "/codes/*/*", OPERATORS, request_admit_any_flow, .handle = add_code},
    &(const Route){"DELETE", FLOW "/codes/*/*", OPERATORS, request_admit_any_flow, .handle = remove_code},
    NULL,
};
