#include "http/throttle.h"

#include "base/clock.h"

#include <pthread.h>
#include <sodium.h>

typedef struct {
    int64_t burst, interval;
} Allowance;

static const Allowance at_one_address = {5, SECONDS_A_TRY *SECOND}, anywhere = {30, 5 * SECOND};

struct Throttle {
    pthread_mutex_t lock;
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
    *self =
        (Throttle){.lock = PTHREAD_MUTEX_INITIALIZER, .debts = table_new(arena), .right = table_new(arena)};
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

/* What a try is known by. An address has no space, so the keys of its two debts never meet. */
typedef struct {
    const char *name;
    const char *at_address, *anywhere;
    unsigned char digest[crypto_generichash_BYTES]; /* Of the account's hash and the password. */
} TryKeys;

static TryKeys keys_of(const Throttle *self, const PasswordTry *try, Arena *arena)
{
    TryKeys keys = {.name = try->name,
                    .at_address = arena_printf(arena, "%s %s", try->address, try->name),
                    .anywhere = arena_printf(arena, "* %s", try->name)};
    const char *both = arena_printf(arena, "%s %s", str_of(try->account.hash).p, try->password);
    crypto_generichash(keys.digest, sizeof keys.digest, (const unsigned char *)both, strlen(both), self->key,
                       sizeof self->key);
    return keys;
}

static void count_tries(Throttle *self, const TryKeys *keys, int n)
{
    charge(self, keys->at_address, n * at_one_address.interval, clock_steady());
    charge(self, keys->anywhere, n * anywhere.interval, clock_steady());
}

static PasswordCheck admit(Throttle *self, const TryKeys *keys, bool can_hash)
{
    int64_t now = clock_steady();
    if (now - self->swept > G_TIME_SPAN_MINUTE) {
        g_hash_table_foreach_remove(self->debts, is_forgiven, &now);
        self->swept = now;
    }
    if (!allows(self, keys->at_address, at_one_address, now) || !allows(self, keys->anywhere, anywhere, now))
        return PASSWORD_LATER;
    const void *known = g_hash_table_lookup(self->right, keys->name);
    if (known && sodium_memcmp(known, keys->digest, sizeof keys->digest) == 0)
        return PASSWORD_RIGHT;

    /* Even a try that is not hashed has been compared with the remembered password, and so counts. */
    if (can_hash || known)
        count_tries(self, keys, 1);
    return can_hash ? PASSWORD_PENDING : PASSWORD_BUSY;
}

PasswordCheck throttle_admit(Throttle *self, const PasswordTry *try, bool can_hash)
{
    g_autoptr(Arena) arena = arena_new();
    TryKeys keys = keys_of(self, try, arena);
    pthread_mutex_lock(&self->lock);
    PasswordCheck check = admit(self, &keys, can_hash);
    pthread_mutex_unlock(&self->lock);
    return check;
}

void throttle_note_right(Throttle *self, const PasswordTry *try)
{
    g_autoptr(Arena) arena = arena_new();
    TryKeys keys = keys_of(self, try, arena);
    pthread_mutex_lock(&self->lock);
    count_tries(self, &keys, -1);
    g_hash_table_insert(self->right, g_strdup(try->name), g_memdup2(keys.digest, sizeof keys.digest));
    pthread_mutex_unlock(&self->lock);
}
