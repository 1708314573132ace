/* Threads for jobs that may block. The pool grows only with what is busy.
 *
 * A fixed number of jobs run at once. But a job that outlasts its `patience` is taken to be waiting for
 * something, and no longer counts. So a thousand quick jobs share a few threads, and a hundred that hang hold
 * up no other for longer than that. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ThreadPool ThreadPool;

typedef struct ThreadJob ThreadJob;
struct ThreadJob {
    void (*run)(ThreadJob *job); /* It may free the job, or add it again. */
    int64_t patience;            /* With NEVER, it counts until it ends. */
    ThreadJob *next;             /* The pool's own. */
};

/* `width` is how many jobs count at once. No thread starts until there is a job. */
ThreadPool *thread_pool_new(size_t width);

/* Jobs start in the order in which they were added. */
void thread_pool_add(ThreadPool *pool, ThreadJob *job);

/* How many jobs have yet to start. */
size_t thread_pool_n_queued(ThreadPool *pool);

/* Waits for all that it was given. */
void thread_pool_free(ThreadPool *pool);
