#include "http/pool.h"

#include <glib.h>
#include <pthread.h>

enum { MAX_THREADS = 64 };

typedef struct {
    void (*work)(void *arg);
    void *arg;
} Errand;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue errands;
    bool stopping;
    unsigned n_idle, n_threads;
    pthread_t threads[MAX_THREADS];
};

Pool *pool_new(void)
{
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return pool;
}

static Errand *next_errand(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->n_idle++;
    while (pool->errands.length == 0 && !pool->stopping)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->n_idle--;
    Errand *errand = g_queue_pop_head(&pool->errands);
    pthread_mutex_unlock(&pool->lock);
    return errand;
}

static void *serve(void *pool)
{
    for (Errand *errand; (errand = next_errand(pool)); g_free(errand))
        errand->work(errand->arg);
    return NULL;
}

bool pool_run(Pool *pool, void (*work)(void *arg), void *arg)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->stopping && pool->errands.length >= pool->n_idle && pool->n_threads < MAX_THREADS)
        pool->n_threads += pthread_create(&pool->threads[pool->n_threads], NULL, serve, pool) == 0;
    bool taken = !pool->stopping && pool->n_threads > 0;
    if (taken)
        g_queue_push_tail(&pool->errands, g_memdup2(&(Errand){work, arg}, sizeof(Errand)));
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->changed);
    return taken;
}

void pool_stop(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    for (unsigned i = 0; i < pool->n_threads; i++)
        pthread_join(pool->threads[i], NULL);
}

void pool_free(Pool *pool)
{
    g_free(pool);
}
