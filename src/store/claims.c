/* A session is the life of one connection. It holds a claim on its own random name, so that any other
 * connection can tell with one probe whether all of its claims still stand. */
#include "store/claims.h"

#include "base/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>

enum { REST_TIME = 250 * MILLISECOND };

struct Claims {
    char *url;
    atomic_size_t n_held, n_losses;

    pthread_mutex_t lock; /* Of the rest. */
    Db *db;               /* NULL between sessions. */
    int64_t session;
    GError *failure; /* Why none could begin. For a moment that is every caller's answer. */
    int64_t rest_until;
};

Claims *claims_new(const char *url)
{
    Claims *claims = g_new(Claims, 1);
    *claims = (Claims){.url = g_strdup(url), .lock = PTHREAD_MUTEX_INITIALIZER};
    return claims;
}

static void end_session(Claims *claims)
{
    db_close(g_steal_pointer(&claims->db));
    claims->session = 0;
    claims->n_held = 0;
    claims->n_losses++;
}

void claims_free(Claims *claims)
{
    end_session(claims);
    g_clear_error(&claims->failure);
    g_free(claims->url);
    g_free(claims);
}

size_t claims_count(const Claims *claims)
{
    return claims->n_held;
}

size_t claims_count_losses(const Claims *claims)
{
    return claims->n_losses;
}

static char *session_name(int64_t session)
{
    return g_strdup_printf("session %" PRIx64, (uint64_t)session);
}

static bool begin_session(Claims *claims, GError **error)
{
    if (clock_steady() < claims->rest_until)
        return fail_with(error, g_error_copy(claims->failure));
    g_clear_error(&claims->failure);

    claims->db = db_open(claims->url);
    for (bool won = false; !won || claims->session == 0;) {
        randombytes_buf(&claims->session, sizeof claims->session);
        g_autofree char *name = session_name(claims->session);
        if (!db_claim(claims->db, name, &won, &claims->failure)) {
            end_session(claims);
            claims->rest_until = clock_steady() + REST_TIME;
            return fail_with(error, g_error_copy(claims->failure));
        }
    }
    return true;
}

static bool try_in_session(StoreClaim *claim, GError **error)
{
    Claims *claims = claim->claims;
    bool won;
    if (!db_claim(claims->db, claim->name, &won, error)) {
        end_session(claims);
        return false;
    }
    if (won) {
        claim->session = claims->session;
        claims->n_held++;
    }
    return true;
}

bool claim_try(StoreClaim *claim, GError **error)
{
    Claims *claims = claim->claims;
    pthread_mutex_lock(&claims->lock);
    /* A connection that died while it was idle is replaced quietly. */
    bool answered = claims->db && try_in_session(claim, NULL);
    if (!answered)
        answered = begin_session(claims, error) && try_in_session(claim, error);
    pthread_mutex_unlock(&claims->lock);
    return answered;
}

void claim_release(StoreClaim *claim)
{
    Claims *claims = claim->claims;
    pthread_mutex_lock(&claims->lock);
    if (claim_is_held(claim) && claim->session == claims->session) {
        claims->n_held--;
        if (!db_release(claims->db, claim->name))
            end_session(claims);
    }
    pthread_mutex_unlock(&claims->lock);
    claim->session = 0;
}

bool claim_guard(const StoreClaim *claim, Tx *tx)
{
    g_autofree char *name = session_name(claim->session);
    if (tx_finds_claimed(tx, name) || tx_failed(tx))
        return false;
    tx_fail(tx, ERROR_STORE, "the connection that held this node's claims in the store was lost");

    /* It may seem to work, but at a server that is no longer the one which takes the writes. */
    Claims *claims = claim->claims;
    pthread_mutex_lock(&claims->lock);
    if (claim->session == claims->session)
        end_session(claims);
    pthread_mutex_unlock(&claims->lock);
    return true;
}
