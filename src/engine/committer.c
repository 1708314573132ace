#include "engine/committer.h"

#include "base/clock.h"
#include "base/log.h"

#include <pthread.h>

enum {
    TRANSACTION_TIME = 100 * MILLISECOND, /* No further write joins a transaction that is this old. */
    REST_TIME = 500 * MILLISECOND,        /* How long a store that failed is left alone. */
};

typedef struct Request Request;
struct Request {
    WriteFn *write;
    void *arg;
    Request *next;
    pthread_cond_t turn;
    bool finished;
    GError *error;
};

struct Committer {
    Db *db; /* These two belong to the head of the queue. */
    Arena *arena;

    pthread_mutex_t lock;
    Request *head, *tail;
    GError *outage; /* NULL while the store works. */
    int64_t rest_until;
};

Committer *committer_new(const char *url)
{
    Committer *committer = g_new(Committer, 1);
    *committer = (Committer){db_open(url), arena_new(), PTHREAD_MUTEX_INITIALIZER};
    return committer;
}

void committer_free(Committer *committer)
{
    db_close(committer->db);
    arena_free(committer->arena);
    g_clear_error(&committer->outage);
    g_free(committer);
}

static Request *next_request(Committer *committer, const Request *request)
{
    pthread_mutex_lock(&committer->lock);
    Request *next = request->next;
    pthread_mutex_unlock(&committer->lock);
    return next;
}

/* Runs `first` and, unless it must be `alone`, those that queue behind it. Returns the last that ran. */
static Request *transact(Committer *committer, Request *first, bool alone, GError **error)
{
    int64_t deadline = clock_steady() + TRANSACTION_TIME;
    Tx *tx = db_begin(committer->db, TX_WRITE, committer->arena);
    Request *last = first;
    for (Request *next = first; next && !tx_failed(tx);) {
        last = next;
        last->write(tx, last->arg);
        next = alone || clock_steady() > deadline ? NULL : next_request(committer, last);
    }
    db_commit(tx, error);
    arena_reset(committer->arena);
    return last;
}

/* Returns the last request that has its answer. */
static Request *lead(Committer *committer, Request *first, GError **outage)
{
    g_autoptr(GError) error = NULL;
    Request *last = transact(committer, first, false, &error);
    if (!error)
        return last;
    if (error_is(error, ERROR_STORE)) {
        *outage = g_steal_pointer(&error);
        return last;
    }
    if (first == last) {
        first->error = g_steal_pointer(&error);
        return last;
    }
    for (Request *request = first;; request = request->next) {
        transact(committer, request, true, &request->error);
        if (request == last)
            return last;
    }
}

/* These two hold the lock. */

static void note_outage(Committer *committer, GError *outage)
{
    if (outage && !committer->outage)
        log_event(LOG_NOTE, "%s; nothing is taken or sent until it is back", outage->message);
    else if (!outage && committer->outage)
        log_event(LOG_NOTE, "the store is back");
    g_clear_error(&committer->outage);
    committer->outage = outage;
    committer->rest_until = outage ? clock_steady() + REST_TIME : 0;
}

static void answer(Committer *committer, const Request *last)
{
    for (Request *request = NULL; request != last;) {
        request = committer->head;
        committer->head = request->next;
        if (committer->outage && !request->error)
            request->error = g_error_copy(committer->outage);
        request->finished = true;
        pthread_cond_signal(&request->turn);
    }
    if (committer->head)
        pthread_cond_signal(&committer->head->turn);
}

bool committer_write(Committer *committer, WriteFn *write, void *arg, GError **error)
{
    Request request = {write, arg, .turn = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&committer->lock);
    *(committer->head ? &committer->tail->next : &committer->head) = &request;
    committer->tail = &request;
    while (!request.finished && committer->head != &request)
        pthread_cond_wait(&request.turn, &committer->lock);

    if (!request.finished && clock_steady() < committer->rest_until) {
        answer(committer, &request);
    } else if (!request.finished) {
        pthread_mutex_unlock(&committer->lock);
        GError *outage = NULL;
        const Request *last = lead(committer, &request, &outage);
        pthread_mutex_lock(&committer->lock);
        note_outage(committer, outage);
        answer(committer, last);
    }
    pthread_mutex_unlock(&committer->lock);
    pthread_cond_destroy(&request.turn);
    return !request.error || fail_with(error, request.error);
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
    pthread_mutex_lock(&committer->lock);
    bool works = !committer->outage;
    pthread_mutex_unlock(&committer->lock);
    return works || committer_probe(committer, error);
}
