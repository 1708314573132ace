#include "engine/schedule/workers.h"

#include "engine/schedule/survey.h"

/* The order in which `run` works. */
typedef enum { STAGE_TAKE, STAGE_PROCESS, STAGE_DELIVER, STAGE_WATCH, STAGE_TELL, N_STAGES } Stage;

struct Workers {
    Scheduler *scheduler;
    Committer *committer;
};

static void add_endpoints(GPtrArray *workers, Hub *hub, const Endpoints *endpoints)
{
    for (size_t i = 0; i < endpoints->n; i++) {
        const Endpoint *endpoint = endpoints->items[i];
        if (endpoint->role != ROLE_FROM)
            g_ptr_array_add(workers, sender_new(hub, endpoint));
        else if (endpoint->plugin.push_source)
            g_ptr_array_add(workers, subscriber_new(hub, endpoint));
        else
            g_ptr_array_add(workers, source_new(hub, endpoint));
    }
}

static void add_flow(GPtrArray *workers, Hub *hub, const Flow *flow, Stage stage)
{
    if (stage == STAGE_TAKE)
        add_endpoints(workers, hub, &flow->endpoints[ROLE_FROM]);
    if (stage == STAGE_PROCESS)
        g_ptr_array_add(workers, runner_new(hub, flow));
    if (stage == STAGE_DELIVER) {
        add_endpoints(workers, hub, &flow->endpoints[ROLE_TO]);
        add_endpoints(workers, hub, &flow->endpoints[ROLE_REPORT_TO]);
    }
}

static void add_stage(GPtrArray *workers, Hub *hub, Stage stage)
{
    const Config *config = hub->config;
    for (size_t i = 0; i < config->flows.n; i++)
        if (config->flows.items[i]->is_current)
            add_flow(workers, hub, config->flows.items[i], stage);

    if (stage == STAGE_TAKE) {
        g_ptr_array_add(workers, sweeper_new(hub));
        g_ptr_array_add(workers, timers_new(hub));
    }
    if (stage == STAGE_WATCH && config->own.is_current)
        g_ptr_array_add(workers, watch_new(hub));
    /* What is removed cannot be had back, so only the current configuration says what is old. */
    if (stage == STAGE_WATCH && !hub->superseded)
        g_ptr_array_add(workers, retention_new(hub));
    if (stage == STAGE_TELL && config->own.is_current)
        add_endpoints(workers, hub, &config->own.endpoints[ROLE_TO]);
}

void workers_update(Workers *workers, Hub *hub)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (Stage stage = 0; stage < N_STAGES; stage++)
        add_stage(all, hub, stage);
    g_ptr_array_add(all, survey_new(hub, workers->scheduler));
    scheduler_replace(workers->scheduler, all);
}

static void wake(void *scheduler, const char *name)
{
    scheduler_wake(scheduler, name);
}

Workers *workers_start(Hub *hub)
{
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){.scheduler = scheduler_new(), .committer = hub->runtime->committer};
    committer_listen(workers->committer, wake, workers->scheduler);
    workers_update(workers, hub);
    return workers;
}

void workers_stop(Workers *workers)
{
    committer_unlisten(workers->committer, workers->scheduler);
    scheduler_free(workers->scheduler);
    g_free(workers);
}

/* Keeps the first error. */
static void run_to_end(Scheduler *scheduler, GPtrArray *workers, GError **first)
{
    for (size_t i = 0; i < workers->len; i++)
        ((Worker *)workers->pdata[i])->one_shot = true;
    scheduler_replace(scheduler, workers);
    scheduler_await(scheduler, *first ? NULL : first);
}

static void run_stage(Scheduler *scheduler, Hub *hub, Stage stage, GError **first)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    add_stage(workers, hub, stage);
    run_to_end(scheduler, workers, first);
}

/* A flow's chain is longer than that of any flow that it feeds, so each runs after all that feed it. */
static void run_flows(Scheduler *scheduler, Hub *hub, GError **first)
{
    const Config *config = hub->config;
    size_t longest = 0;
    for (size_t i = 0; i < config->flows.n; i++)
        longest = MAX(longest, config->flows.items[i]->chain_length);
    for (size_t length = longest; length > 0; length--) {
        g_autoptr(GPtrArray) workers = g_ptr_array_new();
        for (size_t i = 0; i < config->flows.n; i++)
            if (config->flows.items[i]->is_current && config->flows.items[i]->chain_length == length)
                add_flow(workers, hub, config->flows.items[i], STAGE_PROCESS);
        run_to_end(scheduler, workers, first);
    }
}

bool workers_run_once(Hub *hub, GError **error)
{
    Scheduler *scheduler = scheduler_new();
    GError *first = NULL;
    for (Stage stage = 0; stage < N_STAGES; stage++) {
        if (stage == STAGE_PROCESS)
            run_flows(scheduler, hub, &first);
        else
            run_stage(scheduler, hub, stage, &first);
    }
    scheduler_free(scheduler);
    return !first || fail_with(error, first);
}
