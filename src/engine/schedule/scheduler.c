/* Each name has a slot, which is either in the pool's hands or waits: for a time, a descriptor or a wake-up.
 * One thread, the timekeeper, watches the times and the descriptors. */
#include "engine/schedule/scheduler.h"

#include "base/file.h"
#include "base/thread_pool.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

enum {
    /* Far more than the cores, since workers mostly wait for a commit, and those that wait together share it.
     */
    WIDTH = 32,
    /* A worker that takes longer than this no longer keeps another from starting. */
    PATIENCE_WITH_SERVERS = 50 * MILLISECOND,
    PATIENCE = 1 * SECOND,
};

typedef struct {
    ThreadJob job;
    Scheduler *scheduler;
    Worker *worker; /* While the slot runs, others may only read its kind, name and version, and stop it. */
    Worker *successor; /* Or NULL. */

    bool is_running;
    bool is_woken, rest_is_over; /* For the worker to hear when it next runs. */
    int64_t n_changes;

    int64_t due;
    GSequenceIter *timer; /* Its place in `timers`; or NULL. */
    int watched;          /* The descriptor that it waits for; or -1. */
} WorkerSlot;

struct Scheduler {
    ThreadPool *pool;
    pthread_t timekeeper;
    Fd epoll, alarm;

    pthread_mutex_t lock; /* Of the rest, and of all slots. */
    pthread_cond_t emptied;
    GHashTable *slots;    /* By name. */
    GHashTable *watchers; /* Slots, by descriptor. */
    GSequence *timers;    /* Slots, by `due`. */
    int64_t sleeps_until;
    bool is_closing;
    GError *error; /* That of the first one-shot worker to fail. */
};

static int by_due(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    int64_t x = ((const WorkerSlot *)a)->due, y = ((const WorkerSlot *)b)->due;
    return (x > y) - (x < y);
}

static void stop_waiting(WorkerSlot *slot)
{
    if (slot->timer)
        g_sequence_remove(g_steal_pointer(&slot->timer));
    if (slot->watched >= 0) {
        epoll_ctl(slot->scheduler->epoll, EPOLL_CTL_DEL, slot->watched, NULL);
        g_hash_table_remove(slot->scheduler->watchers, GINT_TO_POINTER(slot->watched));
        slot->watched = -1;
    }
}

static void start(WorkerSlot *slot)
{
    const Endpoint *endpoint = slot->worker->on.endpoint;
    stop_waiting(slot);
    slot->is_running = true;
    slot->job.patience = endpoint && !endpoint_is_local(endpoint) ? PATIENCE_WITH_SERVERS : PATIENCE;
    thread_pool_add(slot->scheduler->pool, &slot->job);
}

static void wait_until(WorkerSlot *slot, int64_t due)
{
    Scheduler *scheduler = slot->scheduler;
    slot->due = due;
    slot->timer = g_sequence_insert_sorted(scheduler->timers, slot, by_due, NULL);
    if (due < scheduler->sleeps_until) {
        scheduler->sleeps_until = due;
        eventfd_write(scheduler->alarm, 1);
    }
}

/* One that cannot be watched leaves its worker to the timer. */
static void wait_for_descriptor(WorkerSlot *slot, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLONESHOT, .data.fd = descriptor};
    if (epoll_ctl(slot->scheduler->epoll, EPOLL_CTL_ADD, descriptor, &event) != 0)
        return;
    slot->watched = descriptor;
    g_hash_table_insert(slot->scheduler->watchers, GINT_TO_POINTER(descriptor), slot);
}

static bool can_hand_over(const WorkerSlot *slot)
{
    const Worker *worker = slot->worker;
    return slot->successor && (!worker->in_turn || worker->kind->keeps_claim);
}

/* Starts a slot, or has it wait. One that runs is planned when it has ended. */
static void plan(WorkerSlot *slot)
{
    if (slot->is_running)
        return;
    Worker *worker = slot->worker;
    if (slot->rest_is_over)
        worker->not_before = 0;
    if (slot->is_woken)
        worker->step_at = 0;
    slot->is_woken = slot->rest_is_over = false;

    int64_t due = worker_due(worker);
    bool changes_hands = worker->stopping || worker->has_finished || can_hand_over(slot);
    if (changes_hands || due <= clock_steady()) {
        start(slot);
        return;
    }
    stop_waiting(slot);
    if (due != NEVER)
        wait_until(slot, due);
    if (worker->descriptor >= 0)
        wait_for_descriptor(slot, worker->descriptor);
}

/* Lets the successor have its effect. Returns the worker that is left over; or NULL. */
static Worker *hand_over(WorkerSlot *slot)
{
    Worker *worker = slot->worker;
    if (!can_hand_over(slot) || (worker->stopping && worker->in_turn))
        return NULL;
    Worker *successor = g_steal_pointer(&slot->successor);
    if (worker->stopping) {
        slot->worker = successor;
        return worker;
    }
    Assignment former = worker->on;
    worker->on = successor->on;
    successor->on = former;
    return successor;
}

static bool is_over(const WorkerSlot *slot)
{
    const Worker *worker = slot->worker;
    return !slot->successor && !worker->in_turn && (worker->stopping || worker->has_finished);
}

/* Returns its worker. */
static Worker *slot_remove(WorkerSlot *slot)
{
    Scheduler *scheduler = slot->scheduler;
    Worker *worker = slot->worker;
    if (worker->one_shot && !scheduler->error)
        scheduler->error = g_steal_pointer(&worker->error);
    g_hash_table_remove(scheduler->slots, worker->name);
    if (g_hash_table_size(scheduler->slots) == 0)
        pthread_cond_broadcast(&scheduler->emptied);
    return worker;
}

/* Freeing a worker closes its connector, which may block, so that too is done here and with no lock. */
static void run_slot(ThreadJob *job)
{
    WorkerSlot *slot = (WorkerSlot *)job;
    Scheduler *scheduler = slot->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    Worker *spare = hand_over(slot);
    pthread_mutex_unlock(&scheduler->lock);
    g_clear_pointer(&spare, worker_free);

    worker_run(slot->worker);

    pthread_mutex_lock(&scheduler->lock);
    slot->is_running = false;
    if (is_over(slot))
        spare = slot_remove(slot);
    else
        plan(slot);
    pthread_mutex_unlock(&scheduler->lock);
    g_clear_pointer(&spare, worker_free);
}

/* Returns how many milliseconds there are until the next; or -1. */
static int start_the_due(Scheduler *scheduler)
{
    int64_t now = clock_steady();
    while (!g_sequence_is_empty(scheduler->timers)) {
        WorkerSlot *first = g_sequence_get(g_sequence_get_begin_iter(scheduler->timers));
        if (first->due > now) {
            scheduler->sleeps_until = first->due;
            return (int)MIN((first->due - now - 1) / MILLISECOND + 1, INT_MAX);
        }
        start(first);
    }
    scheduler->sleeps_until = NEVER;
    return -1;
}

static void *keep_time(void *arg)
{
    Scheduler *scheduler = arg;
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->is_closing) {
        int timeout = start_the_due(scheduler);
        pthread_mutex_unlock(&scheduler->lock);
        struct epoll_event events[WIDTH];
        int n = epoll_wait(scheduler->epoll, events, WIDTH, timeout);

        pthread_mutex_lock(&scheduler->lock);
        for (int i = 0; i < n; i++) {
            WorkerSlot *slot = g_hash_table_lookup(scheduler->watchers, GINT_TO_POINTER(events[i].data.fd));
            if (slot)
                start(slot);
            else if (events[i].data.fd == scheduler->alarm)
                eventfd_read(scheduler->alarm, &(eventfd_t){0});
        }
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

Scheduler *scheduler_new(void)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){.pool = thread_pool_new(WIDTH),
                             .epoll = epoll_create1(EPOLL_CLOEXEC),
                             .alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .emptied = PTHREAD_COND_INITIALIZER,
                             .slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             .watchers = g_hash_table_new(NULL, NULL),
                             .timers = g_sequence_new(NULL)};
    struct epoll_event alarm = {.events = EPOLLIN, .data.fd = scheduler->alarm};
    if (epoll_ctl(scheduler->epoll, EPOLL_CTL_ADD, scheduler->alarm, &alarm) != 0)
        g_error("cannot wait for events: %s", g_strerror(errno));
    int failure = pthread_create(&scheduler->timekeeper, NULL, keep_time, scheduler);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    return scheduler;
}

static void add_slot(Scheduler *scheduler, Worker *worker)
{
    WorkerSlot *slot = g_new(WorkerSlot, 1);
    *slot = (WorkerSlot){.job.run = run_slot, .scheduler = scheduler, .worker = worker, .watched = -1};
    g_hash_table_insert(scheduler->slots, g_strdup(worker->name), slot);
    plan(slot);
}

/* `next` may be NULL. No successor has run yet, so to free one does not block. */
static void set_successor(WorkerSlot *slot, Worker *next)
{
    Worker *worker = slot->worker;
    g_clear_pointer(&slot->successor, worker_free);
    if (!next || !next->version || g_strcmp0(next->version, worker->version) != 0)
        worker->stopping = true;
    if (next && !worker->stopping && next->on.hub == worker->on.hub)
        worker_free(next);
    else
        slot->successor = next;
    plan(slot);
}

void scheduler_replace(Scheduler *scheduler, const GPtrArray *workers)
{
    g_autoptr(GHashTable) incoming = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < workers->len; i++)
        g_hash_table_insert(incoming, ((Worker *)workers->pdata[i])->name, workers->pdata[i]);

    pthread_mutex_lock(&scheduler->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->slots);
    for (void *name, *slot, *next; g_hash_table_iter_next(&each, &name, &slot);) {
        g_hash_table_steal_extended(incoming, name, NULL, &next);
        set_successor(slot, next);
    }
    g_hash_table_iter_init(&each, incoming);
    for (void *worker; g_hash_table_iter_next(&each, NULL, &worker);)
        add_slot(scheduler, worker);
    pthread_mutex_unlock(&scheduler->lock);
}

bool scheduler_await(Scheduler *scheduler, GError **error)
{
    pthread_mutex_lock(&scheduler->lock);
    while (g_hash_table_size(scheduler->slots) > 0)
        pthread_cond_wait(&scheduler->emptied, &scheduler->lock);
    GError *first = g_steal_pointer(&scheduler->error);
    pthread_mutex_unlock(&scheduler->lock);
    return !first || fail_with(error, first);
}

void scheduler_free(Scheduler *scheduler)
{
    scheduler_replace(scheduler, &(GPtrArray){0});
    scheduler_await(scheduler, NULL);

    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_closing = true;
    pthread_mutex_unlock(&scheduler->lock);
    eventfd_write(scheduler->alarm, 1);
    pthread_join(scheduler->timekeeper, NULL);
    thread_pool_free(scheduler->pool);

    fd_close(&scheduler->alarm);
    fd_close(&scheduler->epoll);
    g_sequence_free(scheduler->timers);
    g_hash_table_unref(scheduler->watchers);
    g_hash_table_unref(scheduler->slots);
    g_free(scheduler);
}

void scheduler_wake(Scheduler *scheduler, const char *name)
{
    pthread_mutex_lock(&scheduler->lock);
    WorkerSlot *slot = g_hash_table_lookup(scheduler->slots, name);
    if (slot) {
        slot->is_woken = true;
        plan(slot);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_wake_claim_keepers(Scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->slots);
    for (WorkerSlot *slot; g_hash_table_iter_next(&each, NULL, (void **)&slot);) {
        if (slot->worker->kind->keeps_claim) {
            slot->is_woken = true;
            plan(slot);
        }
    }
    pthread_mutex_unlock(&scheduler->lock);
}

void scheduler_note_changes(Scheduler *scheduler, const char *name, int64_t n_changes)
{
    pthread_mutex_lock(&scheduler->lock);
    WorkerSlot *slot = g_hash_table_lookup(scheduler->slots, name);
    if (slot && slot->n_changes != n_changes) {
        slot->n_changes = n_changes;
        slot->is_woken = slot->rest_is_over = true;
        plan(slot);
    }
    pthread_mutex_unlock(&scheduler->lock);
}
