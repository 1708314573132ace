#include "engine/process/outcome.h"

#include "base/clock.h"

#define ANNOUNCEMENT "outcomes"
#define LOOK_INTERVAL (20 * MILLISECOND)

struct OutcomeWatch {
    Runtime *runtime;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GPtrArray *added; /* Waits that the thread has yet to take. */
    bool is_looking;  /* The thread has waits. */
    bool has_news;
    bool is_closing;
};

void outcomes_announce(Tx *tx)
{
    tx_announce(tx, ANNOUNCEMENT);
}

static void hear(void *arg, const char *name)
{
    OutcomeWatch *watch = arg;
    if (!g_str_equal(name, ANNOUNCEMENT))
        return;
    pthread_mutex_lock(&watch->lock);
    watch->has_news = watch->is_looking || watch->added->len > 0;
    if (watch->has_news)
        pthread_cond_signal(&watch->changed);
    pthread_mutex_unlock(&watch->lock);
}

/* Sleeps until it is time to look, and adds the new waits to `waits`. Returns false once the watch closes. */
static bool await_look(OutcomeWatch *watch, GPtrArray *waits)
{
    pthread_mutex_lock(&watch->lock);
    watch->is_looking = waits->len > 0;
    while (!watch->is_looking && watch->added->len == 0 && !watch->is_closing)
        pthread_cond_wait(&watch->changed, &watch->lock);
    watch->is_looking = true;

    int64_t next = clock_steady() + LOOK_INTERVAL;
    struct timespec until = {.tv_sec = next / SECOND, .tv_nsec = next % SECOND * 1000};
    while (!watch->has_news && !watch->is_closing && clock_steady() < next)
        pthread_cond_timedwait(&watch->changed, &watch->lock, &until);
    watch->has_news = false;

    g_ptr_array_extend(waits, watch->added, NULL, NULL);
    g_ptr_array_set_size(watch->added, 0);
    bool goes_on = !watch->is_closing;
    pthread_mutex_unlock(&watch->lock);
    return goes_on;
}

/* Gives an ArrivalOutcome by the id of each awaited arrival that has one. */
static GHashTable *read_outcomes(Tx *tx, const GPtrArray *waits)
{
    Arena *arena = tx_arena(tx);
    GHashTable *named = arena_table(arena);
    Strs flows = {0};
    Ints arrivals = {0};
    for (guint i = 0; i < waits->len; i++) {
        const OutcomeWait *wait = waits->pdata[i];
        list_add(arena, &arrivals, wait->arrival);
        if (g_hash_table_add(named, (void *)wait->flow))
            list_add(arena, &flows, str_of(wait->flow));
    }

    Rows rows = db_query(tx,
                         "SELECT arrival, id, state, code, note, problems FROM messages WHERE flow IN :flows "
                         "AND state IN ('hospital', 'done', 'filtered', 'discarded') "
                         "AND arrival IN :arrivals AND by_job = 0",
                         db_texts(&flows), db_ints(&arrivals));
    GHashTable *outcomes = arena_table_by(arena, g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < rows.n; i++) {
        int64_t *arrival = arena_make(arena, int64_t, 1);
        ArrivalOutcome *found = arena_make(arena, ArrivalOutcome, 1);
        rows_next(&rows, arrival, &found->message, &found->state, &found->code, &found->note,
                  &found->problems);
        if (!g_hash_table_contains(outcomes, arrival))
            g_hash_table_insert(outcomes, arrival, found);
    }
    return outcomes;
}

static ArrivalOutcome copy_outcome(const ArrivalOutcome *outcome, Arena *arena)
{
    return (ArrivalOutcome){.message = outcome->message,
                            .state = arena_strdup(arena, outcome->state),
                            .code = arena_strdup(arena, outcome->code),
                            .note = arena_strdup(arena, outcome->note),
                            .problems = arena_strdup(arena, outcome->problems)};
}

static void look(const OutcomeWatch *watch, GPtrArray *waits)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t now = clock_steady();
    Tx *tx = db_pool_read(watch->runtime->readers, READ_QUICK, arena);
    GHashTable *outcomes = read_outcomes(tx, waits);
    bool store_works = db_commit(tx, NULL);

    for (guint i = waits->len; i-- > 0;) {
        OutcomeWait *wait = waits->pdata[i];
        const ArrivalOutcome *found = g_hash_table_lookup(outcomes, &wait->arrival);
        if (!found && store_works && now < wait->deadline)
            continue;
        if (found)
            wait->outcome = copy_outcome(found, wait->arena);
        g_ptr_array_remove_index_fast(waits, i);
        wait->done(wait);
    }
}

static void *keep_looking(void *watch)
{
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    while (await_look(watch, waits))
        look(watch, waits);
    return NULL;
}

OutcomeWatch *outcome_watch_new(Runtime *runtime)
{
    OutcomeWatch *watch = g_new(OutcomeWatch, 1);
    *watch =
        (OutcomeWatch){.runtime = runtime, .lock = PTHREAD_MUTEX_INITIALIZER, .added = g_ptr_array_new()};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&watch->changed, &steady);
    pthread_condattr_destroy(&steady);

    int failure = pthread_create(&watch->thread, NULL, keep_looking, watch);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    committer_listen(runtime->committer, hear, watch);
    return watch;
}

void outcome_watch_free(OutcomeWatch *watch)
{
    committer_unlisten(watch->runtime->committer, watch);
    pthread_mutex_lock(&watch->lock);
    watch->is_closing = true;
    pthread_cond_signal(&watch->changed);
    pthread_mutex_unlock(&watch->lock);
    pthread_join(watch->thread, NULL);

    g_ptr_array_unref(watch->added);
    g_free(watch);
}

void outcome_watch_add(OutcomeWatch *watch, OutcomeWait *wait)
{
    pthread_mutex_lock(&watch->lock);
    g_ptr_array_add(watch->added, wait);
    if (!watch->is_looking)
        pthread_cond_signal(&watch->changed);
    pthread_mutex_unlock(&watch->lock);
}

void outcome_show_to_partner(Outcome *outcome)
{
    problems_show_to_partner(&outcome->problems);
    if (outcome->state == MESSAGE_HOSPITAL && outcome->problems.errors > 0)
        outcome->note = problems_cause(&outcome->problems, outcome->problems.arena);
    /* The stored note names who did it. */
    if (outcome->state == MESSAGE_DISCARDED)
        outcome->note = "We have given it up, and nothing came of it";
}
