#include "http/throttle.h"

#include "base/clock.h"

#include <pthread.h>
#include <sodium.h>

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
    GHashTable *right; /* Digests, by name. */
    unsigned char key[crypto_generichash_KEYBYTES];
};

static GHashTable *table_new(Arena *arena)
{
    return arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     (GDestroyNotify)g_hash_table_unref);
}

Throttle *throttle_new(Arena *arena)
{
    Throttle *self = arena_make(arena, Throttle, 1);
    *self = (Throttle){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .debts = table_new(arena),
                       .right = table_new(arena)};
    randombytes_buf(self->key, sizeof self->key);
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

typedef struct {
    const char *name;
    const char *near,
        *wide; /* The keys of its debts. An address has no space, so the two kinds never meet. */
    unsigned char digest[crypto_generichash_BYTES];
} Try;

static void settle(Throttle *self, const Try *try, int sign)
{
    charge(self, try->near, sign * at_one_address.interval, clock_steady());
    charge(self, try->wide, sign * anywhere.interval, clock_steady());
}

/* Gives PASSWORD_WRONG, with a turn to hash, for a try that must be looked at. A try is charged beforehand,
 * so that many at once gain nothing. */
static PasswordCheck enter(Throttle *self, const Try *try)
{
    int64_t now = clock_steady();
    if (now - self->swept > G_TIME_SPAN_MINUTE) {
        g_hash_table_foreach_remove(self->debts, is_forgiven, &now);
        self->swept = now;
    }
    if (!allows(self, try->near, at_one_address, now) || !allows(self, try->wide, anywhere, now))
        return PASSWORD_LATER;
    const void *known = g_hash_table_lookup(self->right, try->name);
    if (known && sodium_memcmp(known, try->digest, sizeof try->digest) == 0)
        return PASSWORD_RIGHT;
    if (self->n_waiting >= WAITING) {
        /* Else a full queue would let a guesser test for the remembered password without limit. */
        if (known)
            settle(self, try, 1);
        return PASSWORD_BUSY;
    }
    settle(self, try, 1);
    for (self->n_waiting++; self->n_hashing >= HASHING;)
        pthread_cond_wait(&self->turn, &self->lock);
    self->n_waiting--;
    self->n_hashing++;
    return PASSWORD_WRONG;
}

static void leave(Throttle *self, const Try *try, bool right)
{
    if (right) {
        settle(self, try, -1);
        g_hash_table_insert(self->right, g_strdup(try->name), g_memdup2(try->digest, sizeof try->digest));
    }
    self->n_hashing--;
    pthread_cond_signal(&self->turn);
}

PasswordCheck throttle_try(Throttle *self, const Account *account, const char *name, const char *password,
                           const char *address)
{
    g_autofree char *near = g_strconcat(address, " ", name, NULL), *wide = g_strconcat("* ", name, NULL);
    g_autofree char *both = g_strconcat(account->hash ? account->hash : "", " ", password, NULL);
    Try try = {name, near, wide};
    crypto_generichash(try.digest, sizeof try.digest, (unsigned char *)both, strlen(both), self->key,
                       sizeof self->key);

    pthread_mutex_lock(&self->lock);
    PasswordCheck check = enter(self, &try);
    pthread_mutex_unlock(&self->lock);
    if (check != PASSWORD_WRONG)
        return check;
    bool right = account_has_password(account, password);
    pthread_mutex_lock(&self->lock);
    leave(self, &try, right);
    pthread_mutex_unlock(&self->lock);
    return right ? PASSWORD_RIGHT : PASSWORD_WRONG;
}
