#include "base/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MAX_WIDTH = 32 };

typedef struct {
    size_t n;
    void (*run)(void *user, size_t i, size_t worker);
    void *user;
    atomic_size_t next, workers;
} Loop;

size_t parallel_width(void)
{
    static atomic_size_t width;
    if (width == 0)
        width = MIN(g_get_num_processors(), MAX_WIDTH);
    return width;
}

static void *work(void *arg)
{
    Loop *loop = arg;
    size_t worker = loop->workers++;
    for (size_t i; (i = loop->next++) < loop->n;)
        loop->run(loop->user, i, worker);
    return NULL;
}

void parallel_for(size_t n, void (*run)(void *user, size_t i, size_t worker), void *user)
{
    Loop loop = {n, run, user};
    pthread_t helpers[MAX_WIDTH];
    size_t n_helpers = 0, width = parallel_width();
    while (n_helpers + 1 < MIN(n, width) && pthread_create(&helpers[n_helpers], NULL, work, &loop) == 0)
        n_helpers++;
    work(&loop);
    while (n_helpers > 0)
        pthread_join(helpers[--n_helpers], NULL);
}
