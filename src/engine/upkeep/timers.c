/* The worker that keeps a clock that has stepped back from stranding what waits for a time.
 *
 * A timer in the store is a time by the calendar, and beside it stands when it was set. One that seems to
 * have been set in the future starts again from now, with the delay that it had. Every node does this by its
 * own clock, since the timer may have come from another whose clock is ahead. */
#include "base/log.h"
#include "engine/schedule/worker.h"

enum {
    REST = 1 * SECOND,
    TOLERANCE = 1 * SECOND, /* The clocks of two nodes always differ a little. */
    ROWS_A_WRITE = 1000,
};

typedef struct {
    const char *table, *key;
    const char *started; /* The column that says when it was set. */
    const char *ends;    /* The column that says when it ends; NULL if its delay is added as it is read. */
    const char *running; /* The condition of the partial index by which it is found; or NULL. */
} TimerKind;

static const TimerKind timer_kinds[] = {
    {.table = "deliveries", .key = "id", .started = "changed", .ends = "due", .running = "due > 0"},
    {.table = "marks", .key = "flow, key", .started = "started", .ends = "due", .running = "due > 1"},
    {.table = "sessions", .key = "digest", .started = "started", .ends = "expires"},
    {.table = "drafts", .key = "id", .started = "written"},
    {.table = "alerts", .key = "id", .started = "raised", .running = "ended IS NULL"},
};

typedef struct {
    Worker worker;
    bool has_warned; /* Once is enough, since a node whose clock is ahead keeps setting more. */
} Timers;

static const char *select_stranded(const TimerKind *kind, Arena *arena)
{
    return arena_printf(arena, "SELECT %s FROM %s WHERE %s > :future AND %s ORDER BY %s LIMIT :n", kind->key,
                        kind->table, kind->started, kind->running ? kind->running : "TRUE", kind->started);
}

static const TimerKind *find_stranded(Tx *tx)
{
    for (size_t i = 0; i < G_N_ELEMENTS(timer_kinds); i++) {
        Rows rows = db_query(tx, select_stranded(&timer_kinds[i], tx_arena(tx)),
                             PARAM(future, clock_now() + TOLERANCE), PARAM(n, 1));
        if (rows.n > 0)
            return &timer_kinds[i];
    }
    return NULL;
}

static void restart(Tx *tx, void *arg)
{
    const TimerKind *kind = arg;
    Arena *arena = tx_arena(tx);
    const char *moving_end = "";
    if (kind->ends)
        moving_end =
            arena_printf(arena, ", %s = CASE WHEN %s = %" G_GINT64_FORMAT " THEN %s ELSE %s - %s + :now END",
                         kind->ends, kind->ends, NEVER, kind->ends, kind->ends, kind->started);
    const char *sql = arena_printf(arena, "UPDATE %s SET %s = :now%s WHERE (%s) IN (%s)", kind->table,
                                   kind->started, moving_end, kind->key, select_stranded(kind, arena));
    int64_t now = clock_now();
    db_exec(tx, sql, now, PARAM(future, now + TOLERANCE), PARAM(n, ROWS_A_WRITE));
}

/* The survey wakes whoever waits for a timer, once that is due. */
static Step step(Worker *worker, GError **error)
{
    Timers *self = (Timers *)worker;
    Tx *tx = worker_read(worker);
    const TimerKind *stranded = find_stranded(tx);
    if (!db_commit(tx, error))
        return STEP_FAILED;
    if (!stranded) {
        worker_rest(worker, REST);
        return STEP_IDLE;
    }
    if (!self->has_warned)
        log_event(LOG_WARNING, "this machine's clock has stepped back, or another node's is ahead of it; "
                               "timers that were set in the future start again");
    self->has_warned = true;
    return step_worked(hub_write(worker->on.hub, restart, (void *)stranded, error));
}

Worker *timers_new(Hub *hub)
{
    static const WorkerKind kind = {.step = step, .is_per_node = true};
    return worker_for_chore(&kind, sizeof(Timers), hub, "timers");
}
