#include "http/throttle.h"

#include "base/clock.h"
#include "http/signin.h"

#include <pthread.h>

enum { HASHING = 2, WAITING = 24 };

typedef struct {
    int64_t burst, interval;
} Allowance;

static const Allowance at_one_address = {5, SECONDS_A_TRY *SECOND}, anywhere = {30, 5 * SECOND};

struct Throttle {
    pthread_mutex_t lock;
    pthread_cond_t turn;
    int n_hashing, n_waiting;
    GHashTable *debts; /* When each key's tries will all be forgiven, on the steady clock. */
    int64_t swept;
};

Throttle *throttle_new(Arena *arena)
{
    Throttle *self = arena_make(arena, Throttle, 1);
    *self =
        (Throttle){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .debts = arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                      (GDestroyNotify)g_hash_table_unref)};
    return self;
}

static int64_t debt_of(const Throttle *self, const char *key, int64_t now)
{
    const int64_t *until = g_hash_table_lookup(self->debts, key);
    return until ? MAX(*until - now, 0) : 0;
}

static bool allows(const Throttle *self, const char *key, Allowance allowance, int64_t now)
{
    return debt_of(self, key, now) <= (allowance.burst - 1) * allowance.interval;
}

static void charge(Throttle *self, const char *key, int64_t amount, int64_t now)
{
    int64_t until = now + debt_of(self, key, now) + amount;
    g_hash_table_insert(self->debts, g_strdup(key), g_memdup2(&until, sizeof until));
}

static gboolean is_forgiven(void *key G_GNUC_UNUSED, void *until, void *now)
{
    return *(int64_t *)until <= *(int64_t *)now;
}

/* An address has no space, so the two kinds of key never meet. */
static char *key_of(const char *name, const char *address)
{
    return g_strconcat(address, " ", name, NULL);
}

bool throttle_enter(Throttle *self, const char *name, const char *address)
{
    g_autofree char *near = key_of(name, address), *wide = key_of(name, "*");
    int64_t now = clock_steady();
    pthread_mutex_lock(&self->lock);
    if (now - self->swept > G_TIME_SPAN_MINUTE) {
        g_hash_table_foreach_remove(self->debts, is_forgiven, &now);
        self->swept = now;
    }
    bool allowed = self->n_waiting < WAITING && allows(self, near, at_one_address, now) &&
                   allows(self, wide, anywhere, now);
    if (allowed) {
        charge(self, near, at_one_address.interval, now);
        charge(self, wide, anywhere.interval, now);
        for (self->n_waiting++; self->n_hashing >= HASHING;)
            pthread_cond_wait(&self->turn, &self->lock);
        self->n_waiting--;
        self->n_hashing++;
    }
    pthread_mutex_unlock(&self->lock);
    return allowed;
}

void throttle_leave(Throttle *self, const char *name, const char *address, bool right)
{
    g_autofree char *near = key_of(name, address), *wide = key_of(name, "*");
    pthread_mutex_lock(&self->lock);
    if (right) {
        charge(self, near, -at_one_address.interval, clock_steady());
        charge(self, wide, -anywhere.interval, clock_steady());
    }
    self->n_hashing--;
    pthread_cond_signal(&self->turn);
    pthread_mutex_unlock(&self->lock);
}
