#include "base/conveyor.h"

#include "base/parallel.h"

#include <pthread.h>

enum { ITEMS_A_WORKER = 4 };

typedef struct {
    void *item;
    bool done;
} Tray;

struct Conveyor {
    void (*work)(void *user, void *item, size_t worker);
    void *user;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Tray *trays;
    size_t room, n_put, n_started, n_taken;
    pthread_t *helpers;
    size_t n_helpers, n_numbered;
    bool ending;
};

Conveyor *conveyor_new(void (*work)(void *user, void *item, size_t worker), void *user)
{
    size_t room = ITEMS_A_WORKER * parallel_width();
    Conveyor *self = g_new(Conveyor, 1);
    *self = (Conveyor){work,
                       user,
                       PTHREAD_MUTEX_INITIALIZER,
                       PTHREAD_COND_INITIALIZER,
                       g_new(Tray, room),
                       room,
                       .helpers = g_new(pthread_t, parallel_width())};
    return self;
}

/* With the lock held: does an item, or else waits for a change. */
static void work_or_wait(Conveyor *self, size_t worker)
{
    if (self->n_started == self->n_put) {
        pthread_cond_wait(&self->changed, &self->lock);
        return;
    }
    Tray *tray = &self->trays[self->n_started++ % self->room];
    pthread_mutex_unlock(&self->lock);
    self->work(self->user, tray->item, worker);
    pthread_mutex_lock(&self->lock);
    tray->done = true;
    pthread_cond_broadcast(&self->changed);
}

static void *help(void *arg)
{
    Conveyor *self = arg;
    pthread_mutex_lock(&self->lock);
    for (size_t worker = ++self->n_numbered; !self->ending;)
        work_or_wait(self, worker);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

bool conveyor_put(Conveyor *self, void *item)
{
    pthread_mutex_lock(&self->lock);
    self->trays[self->n_put++ % self->room] = (Tray){item};
    if (self->n_put - self->n_started > 1 && self->n_helpers + 1 < parallel_width())
        self->n_helpers += pthread_create(&self->helpers[self->n_helpers], NULL, help, self) == 0;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return self->n_put - self->n_taken == self->room;
}

void *conveyor_take(Conveyor *self)
{
    if (self->n_taken == self->n_put)
        return NULL;
    const Tray *oldest = &self->trays[self->n_taken++ % self->room];
    pthread_mutex_lock(&self->lock);
    while (!oldest->done)
        work_or_wait(self, 0);
    pthread_mutex_unlock(&self->lock);
    return oldest->item;
}

void conveyor_free(Conveyor *self)
{
    pthread_mutex_lock(&self->lock);
    self->ending = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    while (self->n_helpers > 0)
        pthread_join(self->helpers[--self->n_helpers], NULL);
    g_free(self->helpers);
    g_free(self->trays);
    g_free(self);
}
