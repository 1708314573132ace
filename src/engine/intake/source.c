/* The worker that takes from a source that is listed. Each step is one look.
 *
 * While a folder has nothing to take, it is only listed, with no claim and no query. So a thousand of them
 * cost little more than their listings. */
#include "engine/intake/source.h"

#include "base/log.h"
#include "engine/intake/look.h"
#include "engine/tables/endpoint.h"

#include <inttypes.h>

enum { LONGEST_GLANCING_POLL = 5 * SECOND, QUIET_RECORD_INTERVAL = POLL_RECORD_AGE + 5 * SECOND };

typedef struct {
    Worker worker;
    Listing *listing;
    int64_t failures;   /* Of looks, in a row. */
    bool has_waited;    /* A one-shot source waits once for items to settle. */
    bool has_rechecked; /* It looks once more if an item was missing. */
} Source;

bool source_check_size(const Endpoint *endpoint, int64_t size, GError **error)
{
    return size <= endpoint->side->max_file ||
           fail(error, ERROR_REFUSED,
                "it has %" PRId64 " bytes, and max_file allows %" PRId64 "; raise that, or take it away",
                size, endpoint->side->max_file);
}

typedef struct {
    const Endpoint *endpoint;
    const char *cause;
    int64_t rest;
} Trouble;

static void record_trouble(Tx *tx, void *arg)
{
    const Trouble *trouble = arg;
    endpoint_note_trouble(tx, trouble->endpoint, trouble->cause, clock_now() + trouble->rest);
}

Step source_fail(Worker *worker, int64_t *failures, const GError *failure, GError **error)
{
    if (!error_is(failure, ERROR_AWAY))
        return step_worked(fail_with(error, g_error_copy(failure)));
    /* The connector may have given up early for that reason, which is no fault of the server. */
    if (worker->stopping)
        return STEP_IDLE;
    const Endpoint *endpoint = worker->on.endpoint;
    int64_t backoff = endpoint_backoff(endpoint, ++*failures);
    int64_t asked = endpoint_asked_wait(endpoint, worker->connector);
    Trouble trouble = {.endpoint = endpoint, .cause = failure->message, .rest = MAX(backoff, asked)};
    if (*failures == 1)
        log_event(LOG_NOTE, "%s: cannot take from %s, and will keep trying: %s", endpoint->flow->name,
                  endpoint_label(endpoint, worker->arena), failure->message);
    worker_rest(worker, trouble.rest);
    /* Idle, so that the turn ends even if the write outlasts the rest. */
    return hub_write(worker->on.hub, record_trouble, &trouble, error) ? STEP_IDLE : STEP_FAILED;
}

/* All quiet sources keep the same beat, so that they share a thread's waking and a commit. */
static int64_t next_beat(int64_t interval)
{
    return (clock_steady() / interval + 1) * interval;
}

int64_t source_next_record(void)
{
    return next_beat(QUIET_RECORD_INTERVAL);
}

static void glance(Worker *worker)
{
    worker_open(worker);
    if (listing_is_unchanged(((Source *)worker)->listing, worker))
        worker->glance_at = next_beat(worker->on.endpoint->poll);
    else
        worker->step_at = 0;
}

static Step plan_next_look(Worker *worker, const LookOutcome *outcome)
{
    const Endpoint *endpoint = worker->on.endpoint;
    if (outcome->is_quiet && endpoint_is_local(endpoint) && endpoint->poll <= LONGEST_GLANCING_POLL) {
        worker->glance_at = next_beat(endpoint->poll);
        worker->step_at = source_next_record();
    } else {
        int64_t now = clock_steady();
        worker->step_at = CLAMP(outcome->next_ready, now + MILLISECOND, now + endpoint->poll);
    }
    return STEP_IDLE;
}

static Step finish_one_shot(Source *self, const LookOutcome *outcome)
{
    if (outcome->any_missing && !self->has_rechecked) {
        self->has_rechecked = true;
        return STEP_WORKED;
    }
    if (outcome->next_ready == NEVER || self->has_waited)
        return STEP_IDLE;
    self->has_waited = true;
    self->worker.step_at = clock_steady() + self->worker.on.endpoint->settle;
    return STEP_WAITING;
}

static Step step(Worker *worker, GError **error)
{
    Source *self = (Source *)worker;
    g_autoptr(GError) failure = NULL;
    LookOutcome outcome;
    if (!look_and_take(worker, self->listing, &outcome, &failure))
        return source_fail(worker, &self->failures, failure, error);
    self->failures = 0;
    return worker->one_shot ? finish_one_shot(self, &outcome) : plan_next_look(worker, &outcome);
}

static void clear(Worker *worker)
{
    listing_free(((Source *)worker)->listing);
}

Worker *source_new(Hub *hub, const Endpoint *endpoint)
{
    static const WorkerKind kind = {.step = step, .glance = glance, .clear = clear};
    Source *self = worker_for_endpoint(&kind, sizeof *self, hub, endpoint);
    self->listing = listing_new();
    return &self->worker;
}
