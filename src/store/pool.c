#include "store/pool.h"

#include "store/driver.h"

#include <pthread.h>
#include <semaphore.h>

/* The part of the connections that one kind of slow read may have. */
typedef struct {
    sem_t free;
    pthread_mutex_t
        turn; /* Held by the next in line, so that a thread that comes straight back cannot pass. */
} Share;

struct DbPool {
    sem_t free;
    Share shares[N_READ_KINDS]; /* READ_QUICK has none: it may take them all. */
    GPtrArray *all;

    pthread_mutex_t lock;
    GPtrArray *idle; /* The last one goes out first, so that a quiet hub connects only a few. */
};

/* The pool that this thread has a connection of, and the connection that it had last. */
static _Thread_local const DbPool *lender;
static _Thread_local const Db *last_borrowed;

DbPool *db_pool_new(const char *url, size_t size)
{
    DbPool *pool = g_new(DbPool, 1);
    *pool = (DbPool){.all = g_ptr_array_new_with_free_func((GDestroyNotify)db_close),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .idle = g_ptr_array_new()};
    for (size_t i = 0; i < size; i++) {
        Db *db = db_open(url);
        db->pool = pool;
        g_ptr_array_add(pool->all, db);
        g_ptr_array_add(pool->idle, db);
    }

    g_assert(db_pool_share(pool, READ_JOB) + db_pool_share(pool, READ_CONSOLE) < size);
    sem_init(&pool->free, 0, (unsigned)size);
    for (ReadKind kind = READ_JOB; kind < N_READ_KINDS; kind++) {
        pthread_mutex_init(&pool->shares[kind].turn, NULL);
        sem_init(&pool->shares[kind].free, 0, (unsigned)db_pool_share(pool, kind));
    }
    return pool;
}

size_t db_pool_share(const DbPool *pool, ReadKind kind)
{
    static const size_t tenths[] = {[READ_QUICK] = 10, [READ_JOB] = 4, [READ_CONSOLE] = 3};
    return MAX(pool->all->len * tenths[kind] / 10, 1);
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

/* A thread gets the connection that it had last, if that is idle, since its core has that one's pages. */
static Db *lend(DbPool *pool, ReadKind kind)
{
    pthread_mutex_lock(&pool->lock);
    guint index;
    if (!g_ptr_array_find(pool->idle, last_borrowed, &index))
        index = pool->idle->len - 1;
    Db *db = g_ptr_array_steal_index(pool->idle, index);
    pthread_mutex_unlock(&pool->lock);

    db->lent_for = kind;
    lender = pool;
    last_borrowed = db;
    return db;
}

Db *db_pool_take(DbPool *pool, ReadKind kind)
{
    /* If every borrower did this at once, none would get on. */
    g_assert(lender != pool);

    if (kind != READ_QUICK) {
        Share *share = &pool->shares[kind];
        pthread_mutex_lock(&share->turn);
        take_one(&share->free);
        pthread_mutex_unlock(&share->turn);
    }
    take_one(&pool->free);
    return lend(pool, kind);
}

Db *db_pool_try_take(DbPool *pool)
{
    return sem_trywait(&pool->free) == 0 ? lend(pool, READ_QUICK) : NULL;
}

void db_pool_give_back(Db *db)
{
    DbPool *pool = db->pool;
    ReadKind kind = db->lent_for;
    lender = NULL;
    pthread_mutex_lock(&pool->lock);
    g_ptr_array_add(pool->idle, db);
    pthread_mutex_unlock(&pool->lock);
    sem_post(&pool->free);
    if (kind != READ_QUICK)
        sem_post(&pool->shares[kind].free);
}

Tx *db_pool_read(DbPool *pool, ReadKind kind, Arena *arena)
{
    Tx *tx = db_begin(db_pool_take(pool, kind), TX_READ, arena);
    tx->gives_back = true;
    return tx;
}
