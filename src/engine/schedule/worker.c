#include "engine/schedule/worker.h"

#include "base/clock.h"
#include "base/log.h"

#include <inttypes.h>

enum {
    /* A bell is heard only in its own process, so what others queue is found by looking. */
    IDLE_LOOK = 250 * MILLISECOND,
    DROWSY_LOOK = 500 * MILLISECOND, /* After a turn with nothing to do. */
    BUSY_LOOK = 20 * MILLISECOND,
    LINGER = 1 * SECOND, /* A turn outlasts its work by so much, in case more comes. */
    LONGEST_TURN = 5 * SECOND,
    CLAIM_LOOK = 50 * MILLISECOND,
    HURRIED_CLAIM_LOOK = 2 * MILLISECOND,
    FAILURE_REST = 500 * MILLISECOND,
    ROUSE_LOOK = 1 * SECOND,
};

void *worker_new(const WorkerKind *kind, size_t size, Hub *hub, Bell *bell, const char *claim_format, ...)
{
    va_list args;
    va_start(args, claim_format);
    Worker *worker = g_malloc0(size);
    *worker = (Worker){
        kind, hub, g_strdup_vprintf(claim_format, args), bell, db_open(hub->config->store), arena_new()};
    va_end(args);
    return worker;
}

void *worker_for_endpoint(const WorkerKind *kind, size_t size, Hub *hub, const Endpoint *endpoint)
{
    Worker *worker = worker_new(kind, size, hub, endpoint->bell, "endpoint %" PRId64, endpoint->id);
    worker->endpoint = endpoint;
    worker->connector = endpoint->connector->open(endpoint);
    return worker;
}

void worker_reopen(Worker *worker)
{
    const Endpoint *endpoint = worker->endpoint;
    endpoint->connector->close(worker->connector);
    worker->connector = endpoint->connector->open(endpoint);
}

void worker_free(Worker *worker)
{
    if (worker->endpoint)
        worker->endpoint->connector->close(worker->connector);
    if (worker->kind->clear)
        worker->kind->clear(worker);
    db_close(worker->db);
    arena_free(worker->arena);
    g_clear_error(&worker->error);
    g_free(worker->claim);
    g_free(worker);
}

/* Returns when to start the next turn. */
static int64_t take_turn(Worker *worker, GError **error)
{
    int64_t started = clock_steady(), linger_until = 0;
    while (committer_check(worker->hub->committer, error)) {
        Step step = worker->kind->step(worker, error);
        arena_reset(worker->arena);
        if (step == STEP_FAILED)
            break;
        if (step == STEP_UNDER_WAY)
            continue;

        int64_t now = clock_steady();
        if (step == STEP_WORKED)
            linger_until = now + LINGER;
        if (worker->hub->stopping || worker->not_before > now)
            return worker->not_before;
        if (step == STEP_IDLE && (worker->hurried || now > linger_until))
            return now + (linger_until ? IDLE_LOOK : DROWSY_LOOK);
        if (now - started > LONGEST_TURN && !worker->hurried)
            return worker->not_before = now + BUSY_LOOK;
        if (step == STEP_IDLE)
            bell_wait(worker->bell, now + BUSY_LOOK);
    }
    return worker->not_before = clock_steady() + FAILURE_REST;
}

/* Returns false if another process has the claim, and will soon give it up. */
static bool try_turn(Worker *worker, int64_t *next)
{
    GError *error = NULL;
    bool won;
    if (!db_claim(worker->db, worker->claim, &won, &error)) {
        *next = worker->not_before = clock_steady() + FAILURE_REST;
    } else if (!won && worker->kind->keeps_claim) {
        *next = worker->not_before = clock_steady() + IDLE_LOOK;
    } else if (!won) {
        *next = worker->not_before = clock_steady() + (worker->hurried ? HURRIED_CLAIM_LOOK : CLAIM_LOOK);
        return false;
    } else {
        *next = take_turn(worker, &error);
        if (worker->kind->end_turn)
            worker->kind->end_turn(worker);
        db_release(worker->db, worker->claim);
    }

    if (error && !worker->hurried && !error_is(error, ERROR_STORE) && !worker->error)
        log_event(LOG_WARNING, "%s: %s", worker->claim, error->message);
    g_clear_error(&worker->error);
    worker->error = error;
    return true;
}

static void end_rest_if_roused(Worker *worker)
{
    Tx *tx = worker_read(worker);
    int64_t roused = db_number(tx, "SELECT roused FROM endpoints WHERE id = :id", worker->endpoint->id);
    if (db_commit(tx, NULL) && roused != worker->roused) {
        worker->roused = roused;
        worker->not_before = 0;
    }
    arena_reset(worker->arena);
}

static void *work(void *arg)
{
    Worker *worker = arg;
    for (int64_t next = 0, look = 0; !worker->hub->stopping; bell_wait(worker->bell, MIN(next, look))) {
        if (clock_steady() >= look) {
            look = clock_steady() + ROUSE_LOOK;
            if (worker->endpoint && worker->not_before > look)
                end_rest_if_roused(worker);
        }
        if (clock_steady() >= worker->not_before && try_turn(worker, &next) && worker->hurried)
            break;
    }
    return NULL;
}

void worker_start(Worker *worker, bool hurried)
{
    worker->hurried = hurried;
    int failure = pthread_create(&worker->thread, NULL, work, worker);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
}

void worker_join(Worker *worker)
{
    if (worker->hub->stopping)
        bell_ring(worker->bell);
    pthread_join(worker->thread, NULL);
}
