/* The worker that removes the drafts which a process left when it died. */
#include "engine/schedule/worker.h"
#include "engine/tables/body.h"

static Step step(Worker *worker, GError **error)
{
    bool swept;
    if (!drafts_sweep(worker->on.hub, &swept, error))
        return STEP_FAILED;
    if (!swept)
        worker_rest(worker, G_TIME_SPAN_MINUTE);
    return STEP_WORKED;
}

Worker *sweeper_new(Hub *hub)
{
    static const WorkerKind kind = {.step = step};
    return worker_for_chore(&kind, sizeof(Worker), hub, "sweeping");
}
