#include "store/pool.h"

#include "store/driver.h"

#include <pthread.h>
#include <semaphore.h>

struct DbPool {
    sem_t free, free_for[N_READ_KINDS];
    GPtrArray *all;

    pthread_mutex_t lock;
    GPtrArray *idle; /* The last one goes out first, so that a quiet hub connects only a few. */
};

DbPool *db_pool_new(const char *url, size_t size)
{
    static const size_t tenths[] = {[READ_QUICK] = 10, [READ_JOB] = 4, [READ_CONSOLE] = 3};
    DbPool *pool = g_new(DbPool, 1);
    *pool = (DbPool){.all = g_ptr_array_new_with_free_func((GDestroyNotify)db_close),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .idle = g_ptr_array_new()};
    sem_init(&pool->free, 0, (unsigned)size);
    for (ReadKind kind = 0; kind < N_READ_KINDS; kind++)
        sem_init(&pool->free_for[kind], 0, (unsigned)MAX(size * tenths[kind] / 10, 1));

    for (size_t i = 0; i < size; i++) {
        Db *db = db_open(url);
        db->pool = pool;
        g_ptr_array_add(pool->all, db);
        g_ptr_array_add(pool->idle, db);
    }
    return pool;
}

void db_pool_free(DbPool *pool)
{
    g_ptr_array_unref(pool->idle);
    g_ptr_array_unref(pool->all);
    g_free(pool);
}

static void take_one(sem_t *free)
{
    while (sem_wait(free) != 0)
        continue;
}

Db *db_pool_take(DbPool *pool, ReadKind kind)
{
    take_one(&pool->free_for[kind]);
    take_one(&pool->free);
    pthread_mutex_lock(&pool->lock);
    Db *db = g_ptr_array_steal_index(pool->idle, pool->idle->len - 1);
    pthread_mutex_unlock(&pool->lock);
    db->lent_for = kind;
    return db;
}

void db_pool_give_back(Db *db)
{
    DbPool *pool = db->pool;
    ReadKind kind = db->lent_for;
    pthread_mutex_lock(&pool->lock);
    g_ptr_array_add(pool->idle, db);
    pthread_mutex_unlock(&pool->lock);
    sem_post(&pool->free);
    sem_post(&pool->free_for[kind]);
}

Tx *db_pool_read(DbPool *pool, ReadKind kind, Arena *arena)
{
    Tx *tx = db_begin(db_pool_take(pool, kind), TX_READ, arena);
    tx->gives_back = true;
    return tx;
}
