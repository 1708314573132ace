/* The routes that every hub has. */
#include "http/submit.h"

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
    if (!request_admit_flow(request, NULL))
        return;
    const char *name = request_argument(request, "name");
    if (name && strlen(name) > MAX_NAME)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The name may have %d bytes at most.", MAX_NAME);
    Incoming *incoming = request->state = arena_make(request->arena, Incoming, 1);
    *incoming = request_incoming(request, name);
    request->max_body = request->flow->max_file;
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
        request_refuse_clash(request);
    else
        request_answer(request, MHD_HTTP_ACCEPTED,
                       json_pack("{sI sb}", "id", (json_int_t)incoming->id, "repeated",
                                 incoming->result == INCOMING_REPEATED));
}

const Route arrivals_route = {
    .method = "POST",
    .path = "/api/v1/flows/*/arrivals",
    .roles = SENDERS,
    .admit = admit_arrival,
    .write = store_arrival,
    .handle = answer_arrival,
};
