#include "engine/schedule/committer.h"

#include "base/clock.h"
#include "base/log.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    TRANSACTION_TIME = 100 * MILLISECOND, /* No further write joins a transaction that is this old. */
    REST_TIME = 500 * MILLISECOND,        /* How long a store that failed is left alone. */
};

typedef struct {
    CommitListener *hear;
    void *user;
} Listener;

struct Committer {
    pthread_t thread;
    atomic_bool works; /* Whether `outage` is NULL, for other threads. */

    pthread_mutex_t lock;
    pthread_cond_t posted;
    Write *head, *tail;
    bool closing;

    pthread_mutex_t listeners_lock;
    GArray *listeners;

    Db *db; /* The rest is the thread's own. */
    Arena *arena;
    GError *outage;
    int64_t rest_until;
};

/* NULL if the queue is empty and either the caller will not `wait` or the committer is closing. */
static Write *take(Committer *committer, bool wait)
{
    pthread_mutex_lock(&committer->lock);
    while (wait && !committer->head && !committer->closing)
        pthread_cond_wait(&committer->posted, &committer->lock);
    Write *write = committer->head;
    if (write)
        committer->head = g_steal_pointer(&write->next);
    pthread_mutex_unlock(&committer->lock);
    return write;
}

static void tell_listeners(Committer *committer, Strs names)
{
    pthread_mutex_lock(&committer->listeners_lock);
    for (size_t i = 0; i < committer->listeners->len; i++) {
        const Listener *listener = &g_array_index(committer->listeners, Listener, i);
        for (size_t j = 0; j < names.n; j++)
            listener->hear(listener->user, names.items[j].p);
    }
    pthread_mutex_unlock(&committer->listeners_lock);
}

/* Runs `write`. Unless it must be `alone`, those that are queued meanwhile join it, and are linked to it. */
static void transact(Committer *committer, Write *write, bool alone, GError **error)
{
    int64_t deadline = clock_steady() + TRANSACTION_TIME;
    Tx *tx = db_begin(committer->db, TX_WRITE, committer->arena);
    for (; write && !tx_failed(tx); write = write->next) {
        write->run(tx, write->arg);
        if (alone || tx_failed(tx) || clock_steady() > deadline)
            break;
        write->next = take(committer, false);
    }
    if (db_commit(tx, error))
        tell_listeners(committer, tx_announced(tx));
    arena_reset(committer->arena);
}

/* Takes `outage`, which is NULL if the store works. */
static void note_outage(Committer *committer, GError *outage)
{
    /* A lost connection may give way to the cause that lasts, such as a refusal of new ones. */
    if (outage && (!committer->outage || !g_str_equal(outage->message, committer->outage->message)))
        log_event(LOG_NOTE, "%s; nothing is taken or sent until it is back", outage->message);
    else if (!outage && committer->outage)
        log_event(LOG_NOTE, "the store is back");
    g_clear_error(&committer->outage);
    committer->outage = outage;
    committer->works = !outage;
    committer->rest_until = outage ? clock_steady() + REST_TIME : 0;
}

static void commit_group(Committer *committer, Write *first)
{
    g_autoptr(GError) error = NULL;
    transact(committer, first, false, &error);
    note_outage(committer, error_is(error, ERROR_STORE) ? g_steal_pointer(&error) : NULL);
    if (error && !first->next)
        first->error = g_steal_pointer(&error);
    for (Write *write = first; error && write; write = write->next)
        transact(committer, write, true, &write->error);
}

static void *commit_all(void *arg)
{
    Committer *committer = arg;
    for (Write *group; (group = take(committer, true));) {
        if (clock_steady() >= committer->rest_until)
            commit_group(committer, group);
        while (group) {
            Write *write = group;
            group = g_steal_pointer(&write->next);
            if (committer->outage)
                write->error = g_error_copy(committer->outage);
            write->done(write);
        }
    }
    return NULL;
}

Committer *committer_new(const char *url)
{
    Committer *committer = g_new(Committer, 1);
    *committer = (Committer){.works = true,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .posted = PTHREAD_COND_INITIALIZER,
                             .listeners_lock = PTHREAD_MUTEX_INITIALIZER,
                             .listeners = g_array_new(false, false, sizeof(Listener)),
                             .db = db_open(url),
                             .arena = arena_new()};
    db_write_briefly(committer->db);
    int failure = pthread_create(&committer->thread, NULL, commit_all, committer);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    return committer;
}

void committer_free(Committer *committer)
{
    pthread_mutex_lock(&committer->lock);
    committer->closing = true;
    pthread_mutex_unlock(&committer->lock);
    pthread_cond_signal(&committer->posted);
    pthread_join(committer->thread, NULL);

    g_array_unref(committer->listeners);
    db_close(committer->db);
    arena_free(committer->arena);
    g_clear_error(&committer->outage);
    g_free(committer);
}

void committer_listen(Committer *committer, CommitListener *listener, void *user)
{
    pthread_mutex_lock(&committer->listeners_lock);
    g_array_append_vals(committer->listeners, &(Listener){.hear = listener, .user = user}, 1);
    pthread_mutex_unlock(&committer->listeners_lock);
}

void committer_unlisten(Committer *committer, const void *user)
{
    pthread_mutex_lock(&committer->listeners_lock);
    for (guint i = committer->listeners->len; i-- > 0;)
        if (g_array_index(committer->listeners, Listener, i).user == user)
            g_array_remove_index(committer->listeners, i);
    pthread_mutex_unlock(&committer->listeners_lock);
}

void committer_post(Committer *committer, Write *write)
{
    pthread_mutex_lock(&committer->lock);
    *(committer->head ? &committer->tail->next : &committer->head) = write;
    committer->tail = write;
    pthread_mutex_unlock(&committer->lock);
    pthread_cond_signal(&committer->posted);
}

typedef struct {
    Write write;
    sem_t done;
} Awaited;

static void wake(Write *write)
{
    sem_post(&((Awaited *)write)->done);
}

bool committer_write(Committer *committer, WriteFn *run, void *arg, GError **error)
{
    Awaited awaited = {{run, arg, wake}};
    sem_init(&awaited.done, 0, 0);
    committer_post(committer, &awaited.write);
    while (sem_wait(&awaited.done) != 0)
        continue;
    sem_destroy(&awaited.done);
    return !awaited.write.error || fail_with(error, awaited.write.error);
}

static void spend_an_id(Tx *tx, void *unused G_GNUC_UNUSED)
{
    db_next_id(tx);
}

bool committer_probe(Committer *committer, GError **error)
{
    return committer_write(committer, spend_an_id, NULL, error);
}

bool committer_check(Committer *committer, GError **error)
{
    return committer->works || committer_probe(committer, error);
}
