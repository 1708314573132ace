#include "ops/metrics.h"

#include "engine/intake/arrival.h"
#include "engine/trace/stats.h"
#include "engine/trace/traffic.h"
#include "engine/upkeep/alert_list.h"
#include "format/json/values.h"
#include "ops/status.h"

#include <inttypes.h>

typedef enum {
    METRIC_MESSAGES,
    METRIC_DELIVERIES,
    METRIC_OLDEST,
    METRIC_LAST_ARRIVAL,
    METRIC_HANDLED,
    METRIC_REFUSED,
    METRIC_DELIVERED,
    METRIC_PAUSED,
    METRIC_FAILING,
    METRIC_ALERTS,
    N_METRICS
} Metric;

static const struct {
    const char *name, *help;
} metrics[N_METRICS] = {
    [METRIC_MESSAGES] = {"messages", "Unfinished messages, counted up to 100000."},
    [METRIC_DELIVERIES] = {"deliveries", "Unfinished deliveries, counted up to 100000."},
    [METRIC_OLDEST] = {"oldest_waiting_seconds", "The age of the oldest waiting message, or 0."},
    [METRIC_LAST_ARRIVAL] = {"last_arrival_timestamp_seconds", "When something last came, or 0."},
    [METRIC_HANDLED] = {"handled_total", "Messages that ran."},
    [METRIC_REFUSED] = {"refused_total", "Messages that went to the hospital."},
    [METRIC_DELIVERED] = {"delivered_total", "Deliveries that got through."},
    [METRIC_PAUSED] = {"paused", "Whether the flow's deliveries are paused."},
    [METRIC_FAILING] = {"endpoints_failing", "Endpoints whose last try failed."},
    [METRIC_ALERTS] = {"alerts", "Open alerts, counted up to 100000."},
};

/* The format wants each metric's samples together. */
typedef struct {
    GString *samples[N_METRICS];
    const char *flow;
} Scrape;

/* `state` may be NULL. */
static void sample(Scrape *scrape, Metric metric, const char *state, int64_t value)
{
    GString *text = scrape->samples[metric];
    g_string_append_printf(text, "crossdock_%s{flow=\"", metrics[metric].name);
    for (const char *p = scrape->flow; *p; p++) {
        if (strchr("\\\"\n", *p))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *p == '\n' ? 'n' : *p);
    }
    if (state)
        g_string_append_printf(text, "\",state=\"%s", state);
    g_string_append_printf(text, "\"} %" PRId64 "\n", value);
}

static void sample_trouble(Scrape *scrape, Tx *tx)
{
    EndpointStatsList endpoints = stats_of_endpoints(tx, scrape->flow);
    int64_t n_failing = 0;
    for (size_t i = 0; i < endpoints.n; i++)
        if (endpoints.items[i].error)
            n_failing++;
    sample(scrape, METRIC_FAILING, NULL, n_failing);
    sample(scrape, METRIC_ALERTS, NULL, alerts_count_open(tx, scrape->flow));
}

static void sample_work(Scrape *scrape, Tx *tx)
{
    const char *flow = scrape->flow;
    for (const char *const *state = CHOICES("waiting", "held", "hospital"); *state; state++)
        sample(scrape, METRIC_MESSAGES, *state, stats_count_capped(tx, STATS_MESSAGES, flow, *state));
    for (const char *const *state = CHOICES("waiting", "hospital"); *state; state++)
        sample(scrape, METRIC_DELIVERIES, *state, stats_count_capped(tx, STATS_DELIVERIES, flow, *state));
    FlowStats stats = stats_of_flow(tx, flow);
    int64_t oldest = stats.oldest_waiting;
    sample(scrape, METRIC_OLDEST, NULL, oldest ? MAX(clock_now() - oldest, 0) / SECOND : 0);
    sample(scrape, METRIC_LAST_ARRIVAL, NULL, arrival_last_time(tx, flow) / SECOND);
    Traffic total = traffic_total(tx, flow);
    sample(scrape, METRIC_HANDLED, NULL, total.handled);
    sample(scrape, METRIC_REFUSED, NULL, total.refused);
    sample(scrape, METRIC_DELIVERED, NULL, total.delivered);
    sample(scrape, METRIC_PAUSED, NULL, stats.paused);
}

Str metrics_text(Tx *tx, const Config *config, const Caller *caller)
{
    Scrape scrape = {.flow = ""};
    for (Metric metric = 0; metric < N_METRICS; metric++)
        scrape.samples[metric] = arena_string(tx_arena(tx));
    if (caller->flows.n == 0)
        sample_trouble(&scrape, tx);
    Strs flows = status_flows(tx, config);
    for (size_t i = 0; i < flows.n; i++) {
        scrape.flow = flows.items[i].p;
        if (!caller_may_use(caller, scrape.flow))
            continue;
        sample_work(&scrape, tx);
        sample_trouble(&scrape, tx);
    }

    GString *text = arena_string(tx_arena(tx));
    for (Metric metric = 0; metric < N_METRICS; metric++) {
        const char *name = metrics[metric].name;
        g_string_append_printf(
            text, "# HELP crossdock_%s %s\n# TYPE crossdock_%s %s\n%s", name, metrics[metric].help, name,
            g_str_has_suffix(name, "_total") ? "counter" : "gauge", scrape.samples[metric]->str);
    }
    return str_of_string(text);
}
