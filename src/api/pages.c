/* The console's files, which are built into the program, the check on health and the metrics. */
#include "api/api.h"
#include "http/asset.h"
#include "ops/metrics.h"

static void read_nothing(Tx *tx G_GNUC_UNUSED, Request *request G_GNUC_UNUSED)
{
}

static void answer_health(Request *request)
{
    g_autoptr(GError) error = NULL;
    if (committer_check(request->hub->runtime->committer, &error) &&
        request_read(request, read_nothing, &error))
        request_answer(request, MHD_HTTP_OK, json_pack("{ss}", "status", "ok"));
    else
        request_fail(request, error);
}

static json_t *answer_metrics(Tx *tx, Request *request)
{
    request_answer_bytes(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                         metrics_text(tx, request->hub->config, &request->caller));
    return NULL;
}

static void answer_console(Request *request)
{
    request_answer_asset(request, "console", request->operands[0] ? request->operands[0] : "index.html");
}

const Route *const page_routes[] = {
    &(const Route){"GET", "/healthz", .handle = answer_health},
    &(const Route){"GET", "/metrics", READERS, .read = answer_metrics},
    &(const Route){"GET", "/", .handle = answer_console, .storeless = true},
    &(const Route){"GET", "/assets/*", .handle = answer_console, .storeless = true},
    NULL,
};
