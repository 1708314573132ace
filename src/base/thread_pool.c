/* Threads start one by one: each that takes a job calls for another, if more jobs wait. While all places are
 * taken, one thread stands by for the moment when the first of their jobs runs out of patience. */
#include "base/thread_pool.h"

#include "base/clock.h"

#include <pthread.h>

enum { MAX_IDLE = 16 };

/* The right to run one job. */
typedef struct {
    int64_t free_at; /* On the steady clock. */
    uint64_t ticket; /* Tells the job that has it from one that lost it. */
} Place;

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t called, place_freed, thread_ended;
    ThreadJob *head, *tail;
    size_t n_queued;
    size_t n_threads, n_idle;
    bool is_calling; /* A thread has been woken or started, and has yet to look at the queue. */
    bool has_standby;
    int64_t standby_until;
    bool is_closing;

    bool any_ended;
    pthread_t last_ended; /* Each thread that ends joins the one before. */

    uint64_t last_ticket;
    size_t width;
    Place places[];
};

ThreadPool *thread_pool_new(size_t width)
{
    ThreadPool *pool = g_malloc0(sizeof *pool + width * sizeof(Place));
    pool->width = width;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->called, NULL);
    pthread_cond_init(&pool->thread_ended, NULL);

    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->place_freed, &steady);
    pthread_condattr_destroy(&steady);
    return pool;
}

static Place *first_free(ThreadPool *pool)
{
    Place *first = pool->places;
    for (Place *place = first; place < pool->places + pool->width && first->free_at > 0; place++)
        if (place->free_at < first->free_at)
            first = place;
    return first;
}

static void *serve(void *arg);

static void call_thread(ThreadPool *pool)
{
    if (pool->has_standby) {
        if (first_free(pool)->free_at < pool->standby_until)
            pthread_cond_signal(&pool->place_freed);
        return;
    }
    if (pool->is_calling)
        return;
    pool->is_calling = true;
    if (pool->n_idle > 0) {
        pthread_cond_signal(&pool->called);
        return;
    }

    /* If the system has no more threads to give, those that we have get through the queue. */
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, serve, pool);
    if (!failure)
        pool->n_threads++;
    else if (pool->n_threads > 0)
        pool->is_calling = false;
    else
        g_error("cannot start a thread: %s", g_strerror(failure));
}

/* Waits until the first job may start, and gives its place; or NULL if this thread is one too many. */
static Place *await_place(ThreadPool *pool)
{
    for (;;) {
        Place *place = first_free(pool);
        if (pool->head && place->free_at <= clock_steady())
            return place;
        if (pool->head && !pool->has_standby) {
            struct timespec until = {place->free_at / SECOND, place->free_at % SECOND * 1000};
            pool->has_standby = true;
            pool->standby_until = place->free_at;
            pthread_cond_timedwait(&pool->place_freed, &pool->lock, &until);
            pool->has_standby = false;
            continue;
        }
        if (pool->is_closing || pool->n_idle >= MAX_IDLE)
            return NULL;
        pool->n_idle++;
        pthread_cond_wait(&pool->called, &pool->lock);
        pool->n_idle--;
        pool->is_calling = false;
    }
}

static void run_first(ThreadPool *pool, Place *place)
{
    ThreadJob *job = pool->head;
    pool->head = g_steal_pointer(&job->next);
    pool->n_queued--;
    uint64_t ticket = ++pool->last_ticket;
    int64_t free_at = job->patience == NEVER ? NEVER : clock_steady() + job->patience;
    *place = (Place){.free_at = free_at, .ticket = ticket};
    if (pool->head)
        call_thread(pool);

    pthread_mutex_unlock(&pool->lock);
    job->run(job);
    pthread_mutex_lock(&pool->lock);
    if (place->ticket == ticket)
        place->free_at = 0;
}

static void *serve(void *arg)
{
    ThreadPool *pool = arg;
    pthread_mutex_lock(&pool->lock);
    pool->is_calling = false;
    for (Place *place; (place = await_place(pool));)
        run_first(pool, place);

    bool follows = pool->any_ended;
    pthread_t before = pool->last_ended;
    pool->any_ended = true;
    pool->last_ended = pthread_self();
    pool->n_threads--;
    pthread_cond_signal(&pool->place_freed);
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    if (follows)
        pthread_join(before, NULL);
    return NULL;
}

void thread_pool_add(ThreadPool *pool, ThreadJob *job)
{
    pthread_mutex_lock(&pool->lock);
    *(pool->head ? &pool->tail->next : &pool->head) = job;
    pool->tail = job;
    pool->n_queued++;
    call_thread(pool);
    pthread_mutex_unlock(&pool->lock);
}

size_t thread_pool_n_queued(ThreadPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t n = pool->n_queued;
    pthread_mutex_unlock(&pool->lock);
    return n;
}

void thread_pool_free(ThreadPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->called);
    pthread_cond_signal(&pool->place_freed);
    while (pool->n_threads > 0)
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);

    if (pool->any_ended)
        pthread_join(pool->last_ended, NULL);
    g_free(pool);
}
