/* Where everything is: the overview, search, and arrivals, messages and deliveries. */
#include "api/api.h"
#include "engine/deliver/resend.h"
#include "engine/hospital/hospital.h"
#include "engine/intake/replay.h"
#include "engine/tables/schema.h"
#include "engine/trace/browse.h"
#include "engine/trace/search.h"
#include "engine/trace/timeline.h"
#include "engine/upkeep/alert_list.h"
#include "ops/arrival_report.h"
#include "ops/overview.h"

#include <inttypes.h>
#include <microhttpd.h>

#define WATCHERS (READERS | ROLE_BIT(AS_PARTNER))

static json_t *overview(Tx *tx, Request *request)
{
    return overview_report(tx, request->hub->config, &request->caller);
}

static json_t *list_alerts(Tx *tx, Request *request)
{
    Page page = request_page(request);
    Strs flows = caller_flows_and_hub(tx, &request->caller, request_argument(request, "flow"));
    return alerts_list(tx, &flows, request_flag(request, "open"), &page);
}

static json_t *search(Tx *tx, Request *request)
{
    Search search = {.reference = request_need(request, "q", NULL),
                     .partial = request_flag(request, "partial"),
                     .flows = request->caller.flows,
                     .page = request_page(request)};
    return search_page(tx, request->hub->config, &search);
}

static json_t *list_arrivals(Tx *tx, Request *request)
{
    Page page = request_page(request);
    const Caller *caller = &request->caller;
    Strs flows = caller_flows(tx, caller, request_argument(request, "flow"));
    return browse_arrivals(tx, &flows, caller->partner, &page);
}

static json_t *show_arrival(Tx *tx, Request *request)
{
    BrowseView view = request->caller.partner ? BROWSE_AS_SENDER : BROWSE_AS_STAFF;
    return browse_arrival(tx, request_reach(tx, request, TRACE_ARRIVAL), view);
}

static void download(Tx *tx, Request *request, TraceKind kind)
{
    TraceItem item = caller_reach(tx, &request->caller, kind, request_id(request, 0));
    /* A partner's trip may have others' orders, and so may the load that we have made of it. */
    if (request->caller.partner && item.is_addressed)
        request_refuse(request, MHD_HTTP_FORBIDDEN,
                       "We made this file ourselves, so it is not yours to download.");
    else if (!tx_failed(tx))
        request_answer_body(request, tx, item.name, item.body);
}

static json_t *arrival_body(Tx *tx, Request *request)
{
    download(tx, request, TRACE_ARRIVAL);
    return NULL;
}

static json_t *delivery_body(Tx *tx, Request *request)
{
    download(tx, request, TRACE_DELIVERY);
    return NULL;
}

static json_t *message_body(Tx *tx, Request *request)
{
    int64_t id = request_reach(tx, request, TRACE_MESSAGE);
    int64_t body = hospital_body_id(tx, id, request_flag(request, "original"));
    if (!request->status)
        request_answer_body(request, tx, arena_printf(request->arena, "message-%" PRId64 ".txt", id), body);
    return NULL;
}

/* As request_reach, but refuses if the flow is not configured: for what needs the flow's settings. */
static int64_t reach_configured(Tx *tx, Request *request, TraceKind kind)
{
    int64_t id = request_reach(tx, request, kind);
    if (id && !request->flow)
        request_refuse(request, MHD_HTTP_CONFLICT, "Its flow is no longer in the configuration.");
    return request->flow ? id : 0;
}

static json_t *arrival_report(Tx *tx, Request *request)
{
    int64_t id = reach_configured(tx, request, TRACE_ARRIVAL);
    if (id)
        request_answer_attachment(request, arena_printf(request->arena, "report-%" PRId64 ".txt", id),
                                  arrival_report_text(tx, request->flow, id));
    return NULL;
}

static void reach_arrival(Tx *tx, Request *request)
{
    reach_configured(tx, request, TRACE_ARRIVAL);
}

static void reach_delivery(Tx *tx, Request *request)
{
    reach_configured(tx, request, TRACE_DELIVERY);
}

static void do_again(Request *request, void (*reach)(Tx *, Request *),
                     bool (*again)(Hub *, const Flow *, int64_t, const char *, int64_t *, GError **))
{
    request_answer_from_store(request, reach);
    if (request->status)
        return;
    GError *error = NULL;
    int64_t id = 0;
    again(request->hub, request->flow, request_id(request, 0), request->caller.name, &id, &error);
    request_conclude_queued(request, id, error);
}

static void replay(Request *request)
{
    do_again(request, reach_arrival, replay_arrival);
}

static void resend(Request *request)
{
    do_again(request, reach_delivery, resend_delivery);
}

static json_t *list_messages(Tx *tx, Request *request)
{
    const char *flow = request_need_flow(tx, request),
               *state = request_need(request, "state", message_state_names);
    Page page = request_page(request);
    return browse_messages(tx, flow, state, request_number(request, "arrival"), &page);
}

static json_t *show_message(Tx *tx, Request *request)
{
    int64_t id = request_reach(tx, request, TRACE_MESSAGE);
    return timeline_of(tx, request->hub->config, &(Ints){&id, 1}, NULL);
}

static json_t *list_deliveries(Tx *tx, Request *request)
{
    const char *flow = request_need_flow(tx, request),
               *state = request_need(request, "state", delivery_state_names);
    Page page = request_page(request);
    return browse_deliveries(tx, flow, state, &page);
}

const Route *const trace_routes[] = {
    &(const Route){"GET", API "/overview", READERS, .read = overview},
    &(const Route){"GET", API "/alerts", READERS, .read = list_alerts},
    &(const Route){"GET", API "/search", READERS, .read = search},
    &(const Route){"GET", API "/arrivals", WATCHERS, .read = list_arrivals},
    &(const Route){"GET", API "/arrivals/*", WATCHERS, .read = show_arrival},
    &(const Route){"GET", API "/arrivals/*/body", WATCHERS, .read = arrival_body},
    &(const Route){"GET", API "/arrivals/*/report", WATCHERS, .read = arrival_report, .lane = LANE_EXPORT},
    &(const Route){"POST", API "/arrivals/*/replay", OPERATORS, .handle = replay},
    &(const Route){"GET", API "/messages", READERS, .read = list_messages},
    &(const Route){"GET", API "/messages/*", READERS, .read = show_message},
    &(const Route){"GET", API "/messages/*/body", READERS, .read = message_body},
    &(const Route){"GET", API "/deliveries", READERS, .read = list_deliveries},
    &(const Route){"GET", API "/deliveries/*/body", READERS, .read = delivery_body},
    &(const Route){"POST", API "/deliveries/*/resend", OPERATORS, .handle = resend},
    NULL,
};
