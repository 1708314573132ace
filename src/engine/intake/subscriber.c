/* The worker that takes from a source that pushes, such as a broker's queue.
 *
 * 1. Its turn lasts as long as its connection, since what is not yet acknowledged stays with that. So one
 * node takes the messages, in their order, and another steps in when it fails.
 * 2. A message is acknowledged only once it is stored.
 * 3. It is stored under a request key, which outlasts the acknowledgement: a broker may forget one, and never
 *    says what it could still send again.
 * 4. While nothing comes it has no thread, and leaves the store alone. It is woken when its endpoint is
 * paused, and when its claim may be lost: the connection must then end, so that another node can have it. */
#include "base/clock.h"
#include "engine/intake/arrival.h"
#include "engine/intake/source.h"
#include "engine/tables/endpoint.h"
#include "engine/upkeep/alert.h"

enum { SHORTEST_LULL = 1 * SECOND, RECONNECT_REST = 500 * MILLISECOND, PAUSED_REST = 10 * SECOND };

typedef struct {
    Worker worker;
    int64_t failures; /* In a row. */
    bool paused;
    int64_t record_at; /* When to look at the store even if nothing has come, on the steady clock. */

    /* Of this turn; both are 0 until the source has first answered. */
    int64_t started;    /* By the calendar. */
    int64_t last_heard; /* On the steady clock. */
} Subscriber;

typedef struct {
    const Subscriber *subscriber;
    bool ends_alerts, notes_poll;
    PushMessages taken, left;
    LIST_OF(Incoming) arrivals;
} Batch;

/* Some brokers count their ids from 1 again when their data is wiped, so an id alone proves no repeat. */
static const char *request_key(const Endpoint *endpoint, const PushMessage *push, Draft *body, Arena *arena)
{
    Str digest = draft_digest(body);
    g_autofree char *text = g_base64_encode((const guchar *)digest.p, digest.n);
    return arena_printf(arena, "%s %s %s", endpoint_subject(endpoint->id, arena), text, push->id);
}

static bool add_to_batch(Batch *batch, const PushMessage *push, GError **error)
{
    const Worker *worker = &batch->subscriber->worker;
    const Endpoint *endpoint = batch->subscriber->worker.on.endpoint;
    Arena *arena = worker->arena;
    g_autoptr(GError) too_big = NULL;
    if (!source_check_size(endpoint, push->size, &too_big) || push->fault) {
        PushMessage left = *push;
        left.fault = too_big ? arena_strdup(arena, too_big->message) : push->fault;
        list_add(arena, &batch->left, left);
        return true;
    }
    Draft *body = arena_own(arena, draft_new(worker->on.hub), (GDestroyNotify)draft_free);
    if (!draft_add(body, push->bytes, error))
        return false;
    ArrivalOrigin origin = endpoint_origin(endpoint, push->sent);
    origin.format = push->is_text ? FORMAT_TEXT : FORMAT_FILE;
    list_add(arena, &batch->taken, *push);
    list_add(arena, &batch->arrivals,
             (Incoming){.flow = endpoint->flow,
                        .name = push->name,
                        .origin = origin,
                        .body = body,
                        .request_key = request_key(endpoint, push, body, arena),
                        .headers = push->headers});
    return true;
}

static void raise_left(Tx *tx, const Endpoint *endpoint, const PushMessage *push)
{
    Arena *arena = tx_arena(tx);
    Str id = str_head(str_of(push->id), 200);
    alert_raise(tx, endpoint->flow->name, endpoint_item_subject(endpoint, id, arena),
                arena_printf(arena, "The message %s in %s was not taken in: %s", arena_visible(arena, id),
                             endpoint->url, push->fault));
}

static void record_batch(Tx *tx, void *arg)
{
    const Batch *batch = arg;
    const Endpoint *endpoint = batch->subscriber->worker.on.endpoint;
    if (batch->ends_alerts) {
        endpoint_end_trouble(tx, endpoint);
        alerts_end_all(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)));
    }
    for (size_t i = 0; i < batch->left.n; i++)
        raise_left(tx, endpoint, &batch->left.items[i]);
    for (size_t i = 0; i < batch->arrivals.n; i++)
        arrival_add(tx, &batch->arrivals.items[i]);
    if (batch->notes_poll)
        endpoint_note_poll(tx, endpoint);
    if (batch->arrivals.n > 0)
        endpoint_note_success(tx, endpoint);
}

/* A new connection ends the endpoint's alerts: what was left comes again, and raises its own anew.
 * The read fails if the claim is lost, and then the connection must go too. */
static bool read_state(Subscriber *self, Batch *batch, GError **error)
{
    const Endpoint *endpoint = self->worker.on.endpoint;
    self->record_at = source_next_record();
    Tx *tx = worker_read(&self->worker);
    EndpointState state = endpoint_state(tx, endpoint);
    self->paused = state.paused;
    batch->notes_poll = state.poll_is_old;
    batch->ends_alerts =
        !self->started &&
        (state.in_trouble ||
         alerts_under(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx))).n > 0);
    return db_commit(tx, error);
}

static bool store_and_acknowledge(Worker *worker, Batch *batch, const PushMessages *pushes, GError **error)
{
    if (pushes->n == 0 && !batch->ends_alerts && !batch->notes_poll)
        return true;
    for (size_t i = 0; i < pushes->n; i++)
        if (!add_to_batch(batch, &pushes->items[i], error))
            return false;
    return hub_write(worker->on.hub, record_batch, batch, error) &&
           worker->on.endpoint->plugin.push_source->acknowledge(worker->connector, &batch->taken, error);
}

static bool take(Subscriber *self, PushMessages *pushes, GError **error)
{
    Worker *worker = &self->worker;
    Batch batch = {.subscriber = self};
    bool reads_first = !self->started || worker->was_woken || clock_steady() >= self->record_at;
    if (reads_first && !read_state(self, &batch, error))
        return false;
    if (self->paused)
        return true;

    if (!worker->on.endpoint->plugin.push_source->receive(worker->connector, worker->arena, pushes, error))
        return false;
    /* A heart-beat costs no query, but a message is stored only under the claim. */
    if (!reads_first && pushes->n > 0 && !read_state(self, &batch, error))
        return false;
    return self->paused || store_and_acknowledge(worker, &batch, pushes, error);
}

static int64_t lull_of(const Subscriber *self)
{
    return MAX(self->worker.on.endpoint->settle, SHORTEST_LULL);
}

/* A broker never says that it has sent all. A lull shows it, or else a message that is newer than the run. */
static bool has_caught_up(const Subscriber *self, const PushMessages *pushes)
{
    int64_t lull = lull_of(self);
    if (pushes->n == 0)
        return clock_steady() - self->last_heard >= lull;
    return pushes->items[pushes->n - 1].sent > self->started && clock_now() - self->started >= lull;
}

static Step wait_for_more(Subscriber *self)
{
    Worker *worker = &self->worker;
    PushWait wait = worker->on.endpoint->plugin.push_source->next_wait(worker->connector);
    worker->descriptor = wait.descriptor;
    worker->step_at = MIN(wait.due, self->record_at);
    if (worker->one_shot)
        worker->step_at = MIN(worker->step_at, self->last_heard + lull_of(self));
    return STEP_WAITING;
}

static Step step(Worker *worker, GError **error)
{
    Subscriber *self = (Subscriber *)worker;
    g_autoptr(GError) failure = NULL;
    PushMessages pushes = {0};
    if (!take(self, &pushes, &failure))
        return source_fail(worker, &self->failures, failure, error);
    self->failures = 0;
    if (!self->started || pushes.n > 0)
        self->last_heard = clock_steady();
    if (!self->started)
        self->started = clock_now();
    bool done = self->paused || worker->stopping || (worker->one_shot && has_caught_up(self, &pushes));
    return done ? STEP_IDLE : wait_for_more(self);
}

static void end_turn(Worker *worker)
{
    Subscriber *self = (Subscriber *)worker;
    worker_close(worker);
    worker->step_at = clock_steady() + (self->paused ? PAUSED_REST : RECONNECT_REST);
    self->started = self->last_heard = 0;
}

Worker *subscriber_new(Hub *hub, const Endpoint *endpoint)
{
    static const WorkerKind kind = {.step = step, .end_turn = end_turn, .keeps_claim = true};
    return worker_for_endpoint(&kind, sizeof(Subscriber), hub, endpoint);
}
