#include "engine/schedule/bell.h"

#include "base/clock.h"

#include <pthread.h>

struct Bell {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool rung;
};

Bell *bell_new(Arena *arena)
{
    Bell *bell = arena_make(arena, Bell, 1);
    *bell = (Bell){PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&bell->changed, &steady);
    pthread_condattr_destroy(&steady);
    return bell;
}

void bell_ring(Bell *bell)
{
    pthread_mutex_lock(&bell->lock);
    bell->rung = true;
    pthread_mutex_unlock(&bell->lock);
    pthread_cond_signal(&bell->changed);
}

void bell_wait(Bell *bell, int64_t until)
{
    struct timespec deadline = {until / SECOND, until % SECOND * 1000};
    pthread_mutex_lock(&bell->lock);
    while (!bell->rung && pthread_cond_timedwait(&bell->changed, &bell->lock, &deadline) == 0)
        continue;
    bell->rung = false;
    pthread_mutex_unlock(&bell->lock);
}
