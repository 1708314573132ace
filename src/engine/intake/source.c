/* The worker that takes from one endpoint. Each step is one look at all that it offers. */
#include "engine/intake/source.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/intake/batch.h"
#include "engine/tables/endpoint.h"
#include "engine/upkeep/alert.h"

#include <inttypes.h>

enum { ITEM_REST = 10 * SECOND, NOTES_A_COMMIT = 5000 };

/* For so long a sender may keep an unchanged file open before a person is told. */
#define WRITER_PATIENCE (10 * G_TIME_SPAN_MINUTE)

/* What the looks so far have shown of an item. */
typedef struct {
    const char *stamp;
    int64_t first_seen; /* With that stamp. */
    int64_t ready_at;   /* When it will have settled, or has rested after a failure. */
    bool handled;       /* A hurried source tries each item once. */
    bool eluded;        /* When it was read, it had changed or gone. */
} Sighting;

typedef struct {
    Worker worker;
    int64_t failures;   /* Of listing, in a row. */
    bool has_waited;    /* A hurried source waits once for items to settle. */
    bool has_rechecked; /* And looks once more if any eluded it. */

    Arena *memory;
    GHashTable *sightings; /* By name; both live in `memory`, which each look replaces. */
} Source;

typedef struct {
    const char *subject, *text; /* No text ends the alert. */
} News;

/* One look, and what the store has yet to hear of it. */
typedef struct {
    Source *source;
    int64_t time; /* Of the listing, on the steady clock. */
    GHashTable *notes;
    GHashTable *alerts; /* The subjects of the items' open alerts. */
    EndpointState state;
    Strs gone;
    LIST_OF(News) news;
    bool any_eluded;
    int64_t horizon, n_too_old; /* Items from before the one are left, and the other counts them. */
    bool recounted;             /* The store has another count. */
} Look;

static const char *item_subject(const Source *self, const char *name)
{
    return endpoint_item_subject(self->worker.endpoint, str_of(name), self->worker.arena);
}

static bool recall(Look *look, GError **error)
{
    const Endpoint *endpoint = look->source->worker.endpoint;
    Tx *tx = worker_read(&look->source->worker);
    look->notes = haul_read_notes(tx, endpoint);
    look->state = endpoint_state(tx, endpoint);
    look->alerts = arena_table(tx_arena(tx));
    Strs subjects = alerts_under(tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)));
    for (size_t i = 0; i < subjects.n; i++)
        g_hash_table_add(look->alerts, (void *)subjects.items[i].p);
    return db_commit(tx, error);
}

static void record_look(Tx *tx, void *arg)
{
    const Look *look = arg;
    const Endpoint *endpoint = look->source->worker.endpoint;
    haul_drop_notes(tx, endpoint, &look->gone);
    for (const News *news = look->news.items; news < look->news.items + look->news.n; news++) {
        if (news->text)
            alert_raise(tx, endpoint->flow->name, news->subject, news->text);
        else
            alert_end(tx, endpoint->flow->name, news->subject);
    }
    endpoint_note_poll(tx, endpoint);
    if (look->recounted)
        endpoint_note_too_old(tx, endpoint, look->n_too_old);
    if (look->state.in_trouble)
        endpoint_end_trouble(tx, endpoint);
}

static bool tell_store(Look *look, GError **error)
{
    if (look->gone.n == 0 && look->news.n == 0 && !look->state.in_trouble && !look->state.poll_is_old &&
        !look->recounted)
        return true;
    bool told = hub_write(look->source->worker.hub, record_look, look, error);
    look->gone.n = look->news.n = 0;
    look->state = (EndpointState){0};
    look->recounted = false;
    return told;
}

/* With no `trouble`, all is well with the item. */
static void tell_of_item(Look *look, const Item *item, const char *trouble, const GError *cause)
{
    Source *self = look->source;
    if (!trouble && g_hash_table_size(look->alerts) == 0)
        return;
    News news = {item_subject(self, item->name)};
    bool known = g_hash_table_contains(look->alerts, news.subject);
    if (trouble) {
        news.text = arena_printf(self->worker.arena, "%s in %s %s: %s", item->name,
                                 self->worker.endpoint->url, trouble, cause->message);
        ((Sighting *)g_hash_table_lookup(self->sightings, item->name))->ready_at = clock_steady() + ITEM_REST;
    }
    if (trouble && !known)
        log_event(LOG_NOTE, "%s: %s", self->worker.endpoint->flow->name, news.text);
    if (trouble || known)
        list_add(self->worker.arena, &look->news, news);
}

static void note_sightings(Source *self, const Items *items)
{
    Arena *memory = arena_new();
    GHashTable *sightings = arena_table(memory);
    int64_t now = clock_steady();
    for (const Item *item = items->items; item < items->items + items->n; item++) {
        const Sighting *last = g_hash_table_lookup(self->sightings, item->name);
        Sighting *sighting = arena_make(memory, Sighting, 1);
        if (last && g_str_equal(last->stamp, item->stamp))
            *sighting = *last;
        else
            *sighting = (Sighting){.first_seen = now,
                                   .ready_at = item->finished ? now : now + self->worker.endpoint->settle};
        sighting->stamp = arena_strdup(memory, item->stamp);
        g_hash_table_insert(sightings, (void *)arena_strdup(memory, item->name), sighting);
    }
    arena_free(self->memory);
    self->memory = memory;
    self->sightings = sightings;
}

static bool is_too_old(const Look *look, const Item *item)
{
    return item->modified > 0 && item->modified < look->horizon &&
           !g_hash_table_contains(look->notes, item->name);
}

static void note_oddities(Look *look, const Items *items)
{
    const Endpoint *endpoint = look->source->worker.endpoint;
    Arena *arena = look->source->worker.arena;
    if (endpoint->connector->looks_back)
        look->horizon = look->state.added - endpoint->connector->looks_back(endpoint);
    for (const Item *item = items->items; item < items->items + items->n; item++) {
        look->n_too_old += is_too_old(look, item);
        if (!item->has_regrown)
            continue;
        const char *name = arena_visible(arena, str_of(item->name));
        list_add(
            arena, &look->news,
            (News){
                arena_printf(arena, ALERT_REGROWN " %" PRId64 " %s", endpoint->id, name),
                arena_printf(
                    arena,
                    "%s in %s grew after it was taken in, so a part of it has run. It is taken again, whole. "
                    "Have its sender rename files into place, or use `marker`",
                    name, endpoint->url)});
    }
    look->recounted = look->n_too_old != look->state.n_too_old;
}

/* Drops the notes and ends the alerts of items that are no longer there. */
static bool forget_the_gone(Look *look, const Items *items, GError **error)
{
    Source *self = look->source;
    const Connector *connector = self->worker.endpoint->connector;
    Arena *arena = self->worker.arena;
    GHashTableIter each;
    g_hash_table_iter_init(&each, look->notes);
    for (void *name; look->gone.n < NOTES_A_COMMIT && g_hash_table_iter_next(&each, &name, NULL);) {
        bool offered = g_hash_table_contains(self->sightings, name);
        if (!offered && connector->offers &&
            !connector->offers(self->worker.connector, name, &offered, error))
            return false;
        if (!offered)
            list_add(arena, &look->gone, str_of(name));
    }
    if (look->gone.n > 0 && !connector->remove(self->worker.connector, NULL, 0, error))
        return false;

    GHashTable *present = arena_table(arena);
    for (size_t i = 0; i < items->n && g_hash_table_size(look->alerts) > 0; i++)
        g_hash_table_add(present, (void *)item_subject(self, items->items[i].name));
    g_hash_table_iter_init(&each, look->alerts);
    for (void *subject; g_hash_table_iter_next(&each, &subject, NULL);)
        if (!g_hash_table_contains(present, subject))
            list_add(arena, &look->news, (News){subject});
    return tell_store(look, error);
}

static bool store(Look *look, Haul *haul, GError **error)
{
    Tx *tx = worker_read(&look->source->worker); /* Fails if the claim is lost. */
    haul->last_success = endpoint_last_success(tx, haul->endpoint);
    return db_commit(tx, error) && haul_store(haul, error);
}

static bool land(Look *look, Haul *haul, GError **error)
{
    Source *self = look->source;
    const Connector *connector = self->worker.endpoint->connector;
    if (!store(look, haul, error))
        return false;

    size_t n = haul->catches.n;
    Item **items = arena_make(haul->arena, Item *, n);
    for (size_t i = 0; i < n; i++)
        items[i] = haul->catches.items[i].item;
    bool keeps = connector->keeps(self->worker.connector);
    bool durable = keeps || connector->remove(self->worker.connector, items, n, error);
    for (size_t i = 0; i < n; i++) {
        g_autoptr(GError) refusal = g_steal_pointer(&items[i]->error);
        bool stays = refusal && !error_is(refusal, ERROR_STALE);
        tell_of_item(look, items[i], stays ? "was taken in, but stays there" : NULL, refusal);
        if (!keeps && !refusal)
            list_add(self->worker.arena, &look->gone, str_of(items[i]->name));
    }
    return durable && tell_store(look, error);
}

bool source_check_size(const Endpoint *endpoint, int64_t size, GError **error)
{
    return size <= endpoint->flow->max_file ||
           fail(error, ERROR_REFUSED,
                "it has %" PRId64 " bytes, and max_file allows %" PRId64 "; raise that, or take it away",
                size, endpoint->flow->max_file);
}

/* An item that has changed or gone is no trouble, unless the next listing shows it just as before. */
static void judge_elusive(Look *look, const Item *item, GError **failure)
{
    Sighting *sighting = g_hash_table_lookup(look->source->sightings, item->name);
    g_clear_error(failure);
    if (sighting->eluded) {
        fail(
            failure, ERROR_PASSING,
            "it is listed, but is gone or different whenever it is asked for; check the user's rights to it, "
            "and the server's log");
        return;
    }
    sighting->eluded = look->any_eluded = true;
    sighting->handled = false;
}

static bool read_item(Look *look, Haul *haul, Item *item, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (source_check_size(haul->endpoint, item->size, &failure))
        haul_add(haul, look->source->worker.connector, item, g_hash_table_lookup(look->notes, item->name),
                 &failure);
    if (error_is(failure, ERROR_STALE))
        judge_elusive(look, item, &failure);

    if (error_is(failure, ERROR_REFUSED) || error_is(failure, ERROR_PASSING))
        tell_of_item(look, item, "was not taken in", failure);
    else if (failure)
        return fail_with(error, g_steal_pointer(&failure));
    return true;
}

static bool awaits_its_writer(Look *look, const Item *item, const Sighting *sighting)
{
    const Worker *worker = &look->source->worker;
    const Connector *connector = worker->endpoint->connector;
    if (item->finished || !connector->is_being_written ||
        !connector->is_being_written(worker->connector, item))
        return false;
    if (worker->hurried || look->time - sighting->first_seen > WRITER_PATIENCE) {
        g_autoptr(GError) cause = NULL;
        fail(&cause, ERROR_PASSING, "its sender still has it open for writing");
        tell_of_item(look, item, "was not taken in", cause);
    }
    return true;
}

/* Says whether to read an item now, and otherwise brings *next forward to when. */
static bool is_ready(Look *look, const Item *item, int64_t *next)
{
    Source *self = look->source;
    const Note *note = g_hash_table_lookup(look->notes, item->name);
    Sighting *sighting = g_hash_table_lookup(self->sightings, item->name);
    if (sighting->handled || is_too_old(look, item) ||
        (note && g_str_equal(note->stamp, item->stamp) &&
         self->worker.endpoint->connector->keeps(self->worker.connector)))
        return false;
    if (sighting->ready_at > look->time) {
        *next = MIN(*next, sighting->ready_at);
        return false;
    }
    sighting->handled = self->worker.hurried;
    return !awaits_its_writer(look, item, sighting);
}

static bool take_ready(Look *look, const Items *items, int64_t *next, GError **error)
{
    Source *self = look->source;
    for (size_t i = 0; i < items->n && !self->worker.hub->stopping;) {
        g_autoptr(Arena) arena = arena_new();
        Haul haul = {self->worker.hub, self->worker.endpoint, arena};
        for (; i < items->n && !haul_is_full(&haul); i++) {
            if (is_ready(look, &items->items[i], next) && !read_item(look, &haul, &items->items[i], error)) {
                /* What was read is kept, or a server that fails every few items would never be emptied. */
                if (haul.catches.n > 0 && error_is(*error, ERROR_AWAY))
                    store(look, &haul, NULL);
                return false;
            }
        }
        if (haul.catches.n > 0 && !land(look, &haul, error))
            return false;
    }
    return tell_store(look, error);
}

typedef struct {
    const Endpoint *endpoint;
    const char *cause;
    int64_t rest;
} Trouble;

static void record_trouble(Tx *tx, void *arg)
{
    const Trouble *trouble = arg;
    endpoint_note_trouble(tx, trouble->endpoint, trouble->cause, clock_now() + trouble->rest);
}

Step source_fail(Worker *worker, int64_t *failures, const GError *failure, GError **error)
{
    if (!error_is(failure, ERROR_AWAY))
        return step_worked(fail_with(error, g_error_copy(failure)));
    const Endpoint *endpoint = worker->endpoint;
    int64_t backoff = endpoint_backoff(endpoint, ++*failures);
    int64_t asked = endpoint_asked_wait(endpoint, worker->connector);
    Trouble trouble = {.endpoint = endpoint, .cause = failure->message, .rest = MAX(backoff, asked)};
    if (*failures == 1)
        log_event(LOG_NOTE, "%s: cannot take from %s, and will keep trying: %s", endpoint->flow->name,
                  endpoint_label(endpoint, worker->arena), failure->message);
    worker->not_before = clock_steady() + trouble.rest;
    /* Idle, so that the turn ends even if the write outlasts the rest. */
    return hub_write(worker->hub, record_trouble, &trouble, error) ? STEP_IDLE : STEP_FAILED;
}

static Step step(Worker *worker, GError **error)
{
    Source *self = (Source *)worker;
    const Endpoint *endpoint = self->worker.endpoint;
    g_autoptr(GError) failure = NULL;
    Look look = {self};
    Items items = {0};
    int64_t next = INT64_MAX;
    if (recall(&look, &failure) && !look.state.paused &&
        endpoint->connector->list(self->worker.connector, worker->arena, &items, &failure)) {
        note_sightings(self, &items);
        note_oddities(&look, &items);
        look.time = clock_steady();
        if (forget_the_gone(&look, &items, &failure))
            take_ready(&look, &items, &next, &failure);
    }

    if (failure)
        return source_fail(worker, &self->failures, failure, error);

    self->failures = 0;
    if (!worker->hurried) {
        worker->not_before = MAX(MIN(next, clock_steady() + endpoint->poll), clock_steady() + MILLISECOND);
        return STEP_IDLE;
    }
    if (look.any_eluded && !self->has_rechecked) {
        self->has_rechecked = true;
        return STEP_WORKED;
    }
    if (next == INT64_MAX || self->has_waited)
        return STEP_IDLE;
    g_usleep((gulong)endpoint->settle);
    self->has_waited = true;
    return STEP_WORKED;
}

static void clear(Worker *worker)
{
    arena_free(((Source *)worker)->memory);
}

Worker *source_new(Hub *hub, const Endpoint *endpoint)
{
    static const WorkerKind kind = {step, .clear = clear};
    Source *self = worker_for_endpoint(&kind, sizeof *self, hub, endpoint);
    self->memory = arena_new();
    self->sightings = arena_table(self->memory);
    return &self->worker;
}
