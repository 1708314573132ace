#include "api/api.h"

int64_t request_reach(Tx *tx, Request *request, TraceKind kind)
{
    int64_t id = request_id(request, 0);
    request->flow = config_flow(request->hub->config, caller_reach(tx, &request->caller, kind, id).flow);
    return tx_failed(tx) ? 0 : id;
}

const char *request_need_flow(Tx *tx, Request *request)
{
    const char *flow = request_need(request, "flow", NULL);
    caller_flows(tx, &request->caller, flow);
    return flow;
}

void request_conclude_queued(Request *request, int64_t id, GError *error)
{
    if (error)
        request_conclude(request, error);
    else
        request_answer(request, MHD_HTTP_ACCEPTED,
                       json_pack("{sI sb}", "id", (json_int_t)id, "repeated", false));
}
