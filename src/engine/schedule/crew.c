#include "engine/schedule/crew.h"

#include "base/clock.h"
#include "engine/schedule/worker.h"
#include "engine/tables/body.h"

typedef enum {
    STAGE_TAKE,
    STAGE_HAND_OVER,
    STAGE_PROCESS,
    STAGE_DELIVER,
    STAGE_WATCH,
    STAGE_TELL,
    N_STAGES
} Stage;

struct Crew {
    Hub *hub;
    LIST_OF(Worker *) stages[N_STAGES];
};

static Step sweep(Worker *worker, GError **error)
{
    bool swept;
    if (!drafts_sweep(worker->hub, worker->db, &swept, error))
        return STEP_FAILED;
    if (!swept)
        worker->not_before = clock_steady() + G_TIME_SPAN_MINUTE;
    return STEP_WORKED;
}

static Crew *crew_new(Hub *hub)
{
    static const WorkerKind sweeper = {.step = sweep};
    Arena *arena = hub->arena;
    Crew *crew = arena_make(arena, Crew, 1);
    crew->hub = hub;
    list_add(arena, &crew->stages[STAGE_TAKE],
             worker_new(&sweeper, sizeof(Worker), hub, bell_new(arena), "sweeping"));

    for (size_t f = 0; f < hub->config->flows.n; f++) {
        const Flow *flow = hub->config->flows.items[f];
        list_add(arena, &crew->stages[flow->next ? STAGE_HAND_OVER : STAGE_PROCESS], runner_new(hub, flow));
        for (Role role = 0; role < N_ROLES; role++) {
            for (size_t i = 0; i < flow->endpoints[role].n; i++) {
                const Endpoint *endpoint = flow->endpoints[role].items[i];
                if (role == ROLE_FROM && endpoint->connector->receive)
                    list_add(arena, &crew->stages[STAGE_TAKE], subscriber_new(hub, endpoint));
                else if (role == ROLE_FROM)
                    list_add(arena, &crew->stages[STAGE_TAKE], source_new(hub, endpoint));
                else
                    list_add(arena, &crew->stages[STAGE_DELIVER], sender_new(hub, endpoint));
            }
        }
    }

    list_add(arena, &crew->stages[STAGE_WATCH], watch_new(hub));
    list_add(arena, &crew->stages[STAGE_WATCH], retention_new(hub));
    const Endpoints *told = &hub->config->own.endpoints[ROLE_TO];
    for (size_t i = 0; i < told->n; i++)
        list_add(arena, &crew->stages[STAGE_TELL], sender_new(hub, told->items[i]));
    return crew;
}

static void start_stage(Crew *crew, Stage stage, bool hurried)
{
    for (size_t i = 0; i < crew->stages[stage].n; i++)
        worker_start(crew->stages[stage].items[i], hurried);
}

/* Keeps the first error. */
static void end_stage(Crew *crew, Stage stage, GError **first)
{
    for (size_t i = 0; i < crew->stages[stage].n; i++) {
        Worker *worker = crew->stages[stage].items[i];
        worker_join(worker);
        if (!*first)
            *first = g_steal_pointer(&worker->error);
        worker_free(worker);
    }
}

Crew *crew_start(Hub *hub)
{
    Crew *crew = crew_new(hub);
    hub->stopping = false;
    for (Stage stage = 0; stage < N_STAGES; stage++)
        start_stage(crew, stage, false);
    return crew;
}

void crew_stop(Crew *crew)
{
    g_autoptr(GError) unheard = NULL;
    crew->hub->stopping = true;
    for (Stage stage = 0; stage < N_STAGES; stage++)
        end_stage(crew, stage, &unheard);
}

bool crew_run_once(Hub *hub, GError **error)
{
    Crew *crew = crew_new(hub);
    GError *first = NULL;
    for (Stage stage = 0; stage < N_STAGES; stage++) {
        start_stage(crew, stage, true);
        end_stage(crew, stage, &first);
    }
    return !first || fail_with(error, first);
}
