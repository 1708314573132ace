/* The worker that delivers to one endpoint.
 *
 * A delivery that fails waits by itself, and holds only its own key. The whole endpoint waits when it is
 * away, when its server asks for that, or when new deliveries keep failing and none gets through. */
#include "base/clock.h"
#include "base/log.h"
#include "engine/deliver/attempt.h"
#include "engine/schedule/worker.h"
#include "engine/tables/endpoint.h"
#include "engine/trace/traffic.h"

enum {
    FULL_HAND = 256,
    PROBING_HAND = 16, /* While the endpoint is thought to be down; as many new failures make it so. */
    KEEP_ALIVE_INTERVAL = 500 * MILLISECOND,
    IDLE_CONNECTION_LIFE = 60 * SECOND,
};

typedef struct {
    Worker worker;
    GPtrArray *hand; /* Of Attempt. */

    bool in_trouble;       /* As the store has it. */
    int64_t new_failures;  /* Of first attempts, since the last success. */
    int64_t failed_rounds; /* For which the whole endpoint has waited, since then. */
    bool timers_cleared;
    int64_t n_changes; /* The endpoint's, when the hand was last topped up. */
    int64_t closes_at; /* When its connector has been idle for too long. */
} Sender;

/* The attempts that have ended, and what they say of the endpoint. */
typedef struct {
    Sender *sender;
    LIST_OF(Attempt *) ended;
    bool any_answered;
    int64_t new_failures;
    const GError *fault; /* Of the passing ones, that which reaches furthest. */
    bool is_cut_short;   /* By a stop, so a fault may say nothing of the server. */
    int64_t rest;        /* How long the whole endpoint waits; or 0. */
} Round;

static Attempt *in_hand(const Sender *self, size_t i)
{
    return self->hand->pdata[i];
}

/* A store that failed may have taken the claim with it, so that must never pass for one delivery's fault. */
static int reach_of(const GError *fault)
{
    return error_is(fault, ERROR_STORE) ? 2 : error_is(fault, ERROR_AWAY);
}

static Round review(Sender *self)
{
    Round round = {.sender = self, .is_cut_short = self->worker.stopping};
    for (size_t i = 0; i < self->hand->len; i++) {
        Attempt *attempt = in_hand(self, i);
        GError *error = attempt->parcel.error;
        if (attempt->parcel.state < PARCEL_DELIVERED)
            continue;
        attempt_bear_refusal(attempt);
        /* Nobody would hear of a notice in the hospital, so one that is refused is tried again. */
        if (error_is(error, ERROR_REFUSED) && flow_is_own(self->worker.on.endpoint->flow))
            error->code = ERROR_PASSING;
        list_add(self->worker.arena, &round.ended, attempt);
        if (!error || error_is(error, ERROR_REFUSED)) {
            round.any_answered = true;
            continue;
        }
        if (attempt->earlier == 0)
            round.new_failures++;
        if (!round.fault || reach_of(error) > reach_of(round.fault))
            round.fault = error;
    }
    bool keeps_failing = round.new_failures > 0 && self->new_failures + round.new_failures >= PROBING_HAND;
    if (!round.any_answered && (error_is(round.fault, ERROR_AWAY) || keeps_failing))
        round.rest = endpoint_backoff(self->worker.on.endpoint, self->failed_rounds + 1);
    int64_t asked = round.fault ? endpoint_asked_wait(self->worker.on.endpoint, self->worker.connector) : 0;
    round.rest = MAX(round.rest, asked);
    return round;
}

static void end_trouble_if_clear(Tx *tx, void *arg)
{
    const Endpoint *endpoint = arg;
    if (!db_number(tx, "SELECT id FROM deliveries WHERE endpoint = :id AND due > 0 ORDER BY due, id LIMIT 1",
                   endpoint->id))
        endpoint_end_trouble(tx, endpoint);
}

static void record_round(Tx *tx, void *arg)
{
    const Round *round = arg;
    const Endpoint *endpoint = round->sender->worker.on.endpoint;
    bool away = round->rest > 0 && error_is(round->fault, ERROR_AWAY), claim_lost = false;
    int64_t n_delivered = 0;
    for (size_t i = 0; i < round->ended.n; i++) {
        const Attempt *attempt = round->ended.items[i];
        /* A failure that comes late must not undo what a successor has recorded. */
        if (attempt->parcel.error && attempt_is_overtaken(tx, attempt))
            claim_lost = true;
        else
            attempt_record(tx, endpoint, attempt, away);
        if (attempt->parcel.state == PARCEL_DELIVERED)
            n_delivered++;
    }
    traffic_add(tx, endpoint->flow->name, (Traffic){.delivered = n_delivered});
    if (n_delivered > 0)
        endpoint_note_success(tx, endpoint);
    if (round->fault && round->is_cut_short)
        return;
    if (round->fault && !claim_lost)
        endpoint_note_trouble(tx, endpoint, round->fault->message,
                              round->rest ? clock_now() + round->rest : 0);
    else if (round->sender->in_trouble)
        end_trouble_if_clear(tx, (void *)endpoint);
}

/* If the store fails, the outcomes stay in hand: what was delivered is not sent again for that. */
static bool settle(Sender *self, GError **error)
{
    Round round = review(self);
    if (round.ended.n == 0)
        return true;
    if (error_is(round.fault, ERROR_STORE))
        return fail_with(error, g_error_copy(round.fault));
    if (!hub_write(self->worker.on.hub, record_round, &round, error))
        return false;

    if (round.fault && !round.is_cut_short && !self->in_trouble)
        log_event(LOG_NOTE, "%s: cannot deliver to %s, and will keep trying: %s",
                  flow_label(self->worker.on.endpoint->flow),
                  endpoint_label(self->worker.on.endpoint, self->worker.arena), round.fault->message);
    if (round.any_answered) {
        self->new_failures = 0;
        self->failed_rounds = 0;
    } else {
        self->new_failures += round.new_failures;
        if (round.rest > 0)
            self->failed_rounds++;
    }
    if (round.rest > 0)
        worker_rest(&self->worker, round.rest);
    for (size_t i = 0; i < round.ended.n; i++)
        g_ptr_array_remove(self->hand, round.ended.items[i]);
    return true;
}

static void put_back_the_unstarted(Sender *self)
{
    for (guint i = self->hand->len; i-- > 0;)
        if (in_hand(self, i)->parcel.state == PARCEL_OPEN && !in_hand(self, i)->parcel.transfer)
            g_ptr_array_remove_index(self->hand, i);
}

static bool top_up(Sender *self, GError **error)
{
    Worker *worker = &self->worker;
    Tx *tx = worker_read(worker);
    EndpointState state = endpoint_state(tx, worker->on.endpoint);
    self->in_trouble = state.in_trouble;
    if (state.n_changes != self->n_changes)
        put_back_the_unstarted(self);
    self->n_changes = state.n_changes;

    int64_t now = worker->one_shot ? 0 : clock_now();
    if (state.paused || worker->stopping || worker->not_before > clock_steady()) {
        put_back_the_unstarted(self);
    } else {
        attempts_fetch(tx, worker, state.follows_backlog, now,
                       self->failed_rounds > 0 ? PROBING_HAND : FULL_HAND, self->hand);
        if (self->hand->len == 0 && !worker_is_warm(worker))
            worker_return_at(worker, attempts_next_due(tx, worker->on.endpoint, now));
    }
    return db_commit(tx, error);
}

typedef LIST_OF(Parcel *) Parcels;

static Parcels parcels_in(Sender *self, ParcelState state)
{
    Parcels parcels = {0};
    for (size_t i = 0; i < self->hand->len; i++)
        if (in_hand(self, i)->parcel.state == state)
            list_add(self->worker.arena, &parcels, &in_hand(self, i)->parcel);
    return parcels;
}

static void record_staged(Tx *tx, void *arg)
{
    const Sender *self = arg;
    LIST_OF(Attempt *) staged = {0};
    for (size_t i = 0; i < self->hand->len; i++)
        if (in_hand(self, i)->parcel.state == PARCEL_STAGED && !in_hand(self, i)->stored_as_staged)
            list_add(tx_arena(tx), &staged, in_hand(self, i));
    attempts_record_staged(tx, self->worker.on.endpoint, staged.items, staged.n);
}

static bool send_hand(Sender *self, GError **error)
{
    const Destination *destination = self->worker.on.endpoint->plugin.destination;
    Parcels open = parcels_in(self, PARCEL_OPEN);
    if (open.n > 0)
        destination->send(self->worker.connector, open.items, open.n);
    Parcels staged = parcels_in(self, PARCEL_STAGED);
    if (staged.n == 0)
        return true;
    if (!hub_write(self->worker.on.hub, record_staged, self, error))
        return false;
    for (size_t i = 0; i < staged.n; i++)
        ((Attempt *)staged.items[i])->stored_as_staged = true;
    destination->reveal(self->worker.connector, staged.items, staged.n);
    return true;
}

static void clear_timers(Tx *tx, void *arg)
{
    Sender *self = arg;
    self->timers_cleared = endpoint_clear_timers(tx, self->worker.on.endpoint->id);
}

/* Keeps an idle connection alive for a while, and then closes it. */
static void glance(Worker *worker)
{
    const Sender *self = (Sender *)worker;
    const Endpoint *endpoint = worker->on.endpoint;
    const Destination *destination = endpoint->plugin.destination;
    if (!worker->connector || endpoint_is_local(endpoint))
        return;
    bool is_too_idle = clock_steady() >= self->closes_at;
    if (is_too_idle && destination->disconnect) {
        destination->disconnect(worker->connector);
    } else if (is_too_idle) {
        worker_close(worker);
    } else if (destination->keep_alive) {
        destination->keep_alive(worker->connector);
        worker->glance_at = clock_steady() + KEEP_ALIVE_INTERVAL;
    } else {
        worker->glance_at = self->closes_at;
    }
}

static Step step(Worker *worker, GError **error)
{
    Sender *self = (Sender *)worker;
    if (worker->one_shot && !self->timers_cleared)
        return step_worked(hub_write(worker->on.hub, clear_timers, self, error));
    if (!settle(self, error) || !top_up(self, error))
        return STEP_FAILED;
    if (self->hand->len == 0)
        return STEP_IDLE;
    if (!send_hand(self, error) || !settle(self, error))
        return STEP_FAILED;
    return self->hand->len > 0 ? STEP_UNDER_WAY : STEP_WORKED;
}

/* Once the claim is gone, anything still on its way could land after a later delivery from another node. */
static void end_turn(Worker *worker)
{
    Sender *self = (Sender *)worker;
    self->closes_at = clock_steady() + IDLE_CONNECTION_LIFE;
    worker->glance_at = clock_steady() + KEEP_ALIVE_INTERVAL;
    if (self->hand->len == 0)
        return;
    worker_close(worker);
    for (guint i = self->hand->len; i-- > 0;)
        if (in_hand(self, i)->parcel.state != PARCEL_DELIVERED)
            g_ptr_array_remove_index(self->hand, i);
}

static void clear(Worker *worker)
{
    g_ptr_array_unref(((Sender *)worker)->hand);
}

Worker *sender_new(Hub *hub, const Endpoint *endpoint)
{
    static const WorkerKind kind = {.step = step, .glance = glance, .end_turn = end_turn, .clear = clear};
    Sender *self = worker_for_endpoint(&kind, sizeof *self, hub, endpoint);
    self->hand = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
    return &self->worker;
}
