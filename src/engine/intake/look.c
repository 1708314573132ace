#include "engine/intake/look.h"

#include "base/log.h"
#include "engine/intake/batch.h"
#include "engine/intake/source.h"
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
    bool handled;       /* A one-shot source tries each item once. */
    bool was_missing;   /* When it was read, it had changed or gone. */
} ListedItem;

struct Listing {
    Arena *arena;       /* Each look replaces it. */
    GHashTable *items;  /* Of ListedItem, by name. */
    GPtrArray *regrown; /* The names of those that grew after they were taken, until the store has heard. */
};

typedef struct {
    const char *subject, *text; /* No text ends the alert. */
} ItemAlert;

/* One look, and what the store has yet to hear of it. */
typedef struct {
    Worker *worker;
    const ListedSource *source;
    Listing *listing;
    LookOutcome outcome;
    int64_t time; /* Of the listing, on the steady clock. */
    GHashTable *notes;
    GHashTable *alerts; /* The subjects of the items' open alerts. */
    EndpointState state;
    Strs gone;
    LIST_OF(ItemAlert) alert_changes;
    int64_t oldest_taken; /* Items that were modified before this are left where they are. */
    int64_t n_too_old;
    bool n_too_old_changed; /* The store has another count. */
} Look;

static const char *item_subject(const Look *look, const char *name)
{
    return endpoint_item_subject(look->worker->on.endpoint, str_of(name), look->worker->arena);
}

static bool read_state(Look *look, GError **error)
{
    const Endpoint *endpoint = look->worker->on.endpoint;
    Tx *tx = worker_read(look->worker);
    look->notes = intake_read_notes(tx, endpoint);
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
    const Endpoint *endpoint = look->worker->on.endpoint;
    intake_drop_notes(tx, endpoint, &look->gone);
    for (const ItemAlert *change = look->alert_changes.items;
         change < look->alert_changes.items + look->alert_changes.n; change++) {
        if (change->text)
            alert_raise(tx, endpoint->flow->name, change->subject, change->text);
        else
            alert_end(tx, endpoint->flow->name, change->subject);
    }
    endpoint_note_poll(tx, endpoint);
    if (look->n_too_old_changed)
        endpoint_note_too_old(tx, endpoint, look->n_too_old);
    if (look->state.in_trouble)
        endpoint_end_trouble(tx, endpoint);
}

static bool write_changes(Look *look, GError **error)
{
    if (look->gone.n == 0 && look->alert_changes.n == 0 && !look->state.in_trouble &&
        !look->state.poll_is_old && !look->n_too_old_changed)
        return true;
    bool written = hub_write(look->worker->on.hub, record_look, look, error);
    look->gone.n = look->alert_changes.n = 0;
    look->state = (EndpointState){0};
    look->n_too_old_changed = false;
    return written;
}

/* Raises the item's alert and has it rest; or with no `trouble`, ends its alert. */
static void set_item_alert(Look *look, const SourceItem *item, const char *trouble, const GError *cause)
{
    if (!trouble && g_hash_table_size(look->alerts) == 0)
        return;
    ItemAlert change = {.subject = item_subject(look, item->name)};
    bool known = g_hash_table_contains(look->alerts, change.subject);
    if (trouble) {
        change.text = arena_printf(look->worker->arena, "%s in %s %s: %s", item->name,
                                   look->worker->on.endpoint->url, trouble, cause->message);
        ((ListedItem *)g_hash_table_lookup(look->listing->items, item->name))->ready_at =
            clock_steady() + ITEM_REST;
    }
    if (trouble && !known)
        log_event(LOG_NOTE, "%s: %s", look->worker->on.endpoint->flow->name, change.text);
    if (trouble || known)
        list_add(look->worker->arena, &look->alert_changes, change);
}

static void remember_listing(Look *look, const SourceItems *items)
{
    Arena *memory = arena_new_small();
    GHashTable *listed = arena_table(memory);
    int64_t now = clock_steady();
    for (const SourceItem *item = items->items; item < items->items + items->n; item++) {
        const ListedItem *last = g_hash_table_lookup(look->listing->items, item->name);
        ListedItem *seen = arena_make(memory, ListedItem, 1);
        if (last && g_str_equal(last->stamp, item->stamp))
            *seen = *last;
        else
            *seen = (ListedItem){.first_seen = now,
                                 .ready_at = item->finished ? now : now + look->worker->on.endpoint->settle};
        seen->stamp = arena_strdup(memory, item->stamp);
        g_hash_table_insert(listed, (void *)arena_strdup(memory, item->name), seen);
    }
    arena_free(look->listing->arena);
    look->listing->arena = memory;
    look->listing->items = listed;
}

static bool is_too_old(const Look *look, const SourceItem *item)
{
    return item->modified > 0 && item->modified < look->oldest_taken &&
           !g_hash_table_contains(look->notes, item->name);
}

static void count_too_old(Look *look, const SourceItems *items)
{
    if (look->source->looks_back)
        look->oldest_taken = look->state.added - look->source->looks_back(look->worker->setup.options);
    for (const SourceItem *item = items->items; item < items->items + items->n; item++)
        if (is_too_old(look, item))
            look->n_too_old++;
    look->n_too_old_changed = look->n_too_old != look->state.n_too_old;
}

static void alert_regrown(Look *look)
{
    const Endpoint *endpoint = look->worker->on.endpoint;
    Arena *arena = look->worker->arena;
    for (size_t i = 0; i < look->listing->regrown->len; i++) {
        const char *name = arena_visible(arena, str_of(look->listing->regrown->pdata[i]));
        ItemAlert alert = {
            .subject = arena_printf(arena, ALERT_REGROWN " %" PRId64 " %s", endpoint->id, name),
            .text = arena_printf(
                arena,
                "%s in %s grew after it was taken in, so a part of it has run. It is taken again, whole. "
                "Have its sender rename files into place, or use `marker`",
                name, endpoint->url)};
        list_add(arena, &look->alert_changes, alert);
    }
}

/* Drops the notes and ends the alerts of items that are no longer there. */
static bool forget_gone_items(Look *look, const SourceItems *items, GError **error)
{
    Arena *arena = look->worker->arena;
    GHashTableIter each;
    g_hash_table_iter_init(&each, look->notes);
    for (void *name; look->gone.n < NOTES_A_COMMIT && g_hash_table_iter_next(&each, &name, NULL);) {
        bool offered = g_hash_table_contains(look->listing->items, name);
        if (!offered && look->source->offers &&
            !look->source->offers(look->worker->connector, name, &offered, error))
            return false;
        if (!offered)
            list_add(arena, &look->gone, str_of(name));
    }
    if (look->gone.n > 0 && !look->source->remove(look->worker->connector, NULL, 0, error))
        return false;

    GHashTable *present = arena_table(arena);
    for (size_t i = 0; i < items->n && g_hash_table_size(look->alerts) > 0; i++)
        g_hash_table_add(present, (void *)item_subject(look, items->items[i].name));
    g_hash_table_iter_init(&each, look->alerts);
    for (void *subject; g_hash_table_iter_next(&each, &subject, NULL);)
        if (!g_hash_table_contains(present, subject))
            list_add(arena, &look->alert_changes, (ItemAlert){.subject = subject});
    return write_changes(look, error);
}

static bool store(Look *look, IntakeBatch *batch, GError **error)
{
    Tx *tx = worker_read(look->worker); /* Fails if the claim is lost. */
    batch->last_success = endpoint_last_success(tx, batch->endpoint);
    return db_commit(tx, error) && intake_batch_store(batch, error);
}

static bool store_and_remove(Look *look, IntakeBatch *batch, GError **error)
{
    if (!store(look, batch, error))
        return false;

    size_t n = batch->items.n;
    SourceItem **items = arena_make(batch->arena, SourceItem *, n);
    for (size_t i = 0; i < n; i++)
        items[i] = batch->items.items[i].item;
    bool keeps = look->source->keeps(look->worker->connector);
    bool durable = keeps || look->source->remove(look->worker->connector, items, n, error);
    for (size_t i = 0; i < n; i++) {
        g_autoptr(GError) refusal = g_steal_pointer(&items[i]->error);
        bool stays = refusal && !error_is(refusal, ERROR_STALE);
        set_item_alert(look, items[i], stays ? "was taken in, but stays there" : NULL, refusal);
        if (!keeps && !refusal)
            list_add(look->worker->arena, &look->gone, str_of(items[i]->name));
    }
    return durable && write_changes(look, error);
}

/* An item that has changed or gone is no trouble, unless the next listing shows it just as before. */
static void judge_missing(Look *look, const SourceItem *item, GError **failure)
{
    ListedItem *seen = g_hash_table_lookup(look->listing->items, item->name);
    g_clear_error(failure);
    if (seen->was_missing) {
        fail(
            failure, ERROR_PASSING,
            "it is listed, but is gone or different whenever it is asked for; check the user's rights to it, "
            "and the server's log");
        return;
    }
    seen->was_missing = true;
    look->outcome.any_missing = true;
    seen->handled = false;
}

static bool read_item(Look *look, IntakeBatch *batch, SourceItem *item, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (source_check_size(batch->endpoint, item->size, &failure))
        intake_batch_add(batch, look->worker->connector, item, g_hash_table_lookup(look->notes, item->name),
                         &failure);
    if (error_is(failure, ERROR_STALE))
        judge_missing(look, item, &failure);

    if (error_is(failure, ERROR_REFUSED) || error_is(failure, ERROR_PASSING))
        set_item_alert(look, item, "was not taken in", failure);
    else if (failure)
        return fail_with(error, g_steal_pointer(&failure));
    return true;
}

static bool awaits_its_writer(Look *look, const SourceItem *item, const ListedItem *seen)
{
    const Worker *worker = look->worker;
    if (item->finished || !look->source->is_being_written ||
        !look->source->is_being_written(worker->connector, item))
        return false;
    if (worker->one_shot || look->time - seen->first_seen > WRITER_PATIENCE) {
        g_autoptr(GError) cause = NULL;
        fail(&cause, ERROR_PASSING, "its sender still has it open for writing");
        set_item_alert(look, item, "was not taken in", cause);
    }
    return true;
}

/* Says whether to read an item now, and otherwise notes when. */
static bool is_ready(Look *look, const SourceItem *item)
{
    const IntakeNote *note = g_hash_table_lookup(look->notes, item->name);
    ListedItem *seen = g_hash_table_lookup(look->listing->items, item->name);
    if (seen->handled || is_too_old(look, item) ||
        (note && g_str_equal(note->stamp, item->stamp) && look->source->keeps(look->worker->connector)))
        return false;
    look->outcome.is_quiet = false;
    if (seen->ready_at > look->time) {
        look->outcome.next_ready = MIN(look->outcome.next_ready, seen->ready_at);
        return false;
    }
    seen->handled = look->worker->one_shot;
    return !awaits_its_writer(look, item, seen);
}

static bool take_ready(Look *look, const SourceItems *items, GError **error)
{
    for (size_t i = 0; i < items->n && !look->worker->stopping;) {
        g_autoptr(Arena) arena = arena_new();
        IntakeBatch batch = {
            .hub = look->worker->on.hub, .endpoint = look->worker->on.endpoint, .arena = arena};
        for (; i < items->n && !intake_batch_is_full(&batch); i++) {
            if (is_ready(look, &items->items[i]) && !read_item(look, &batch, &items->items[i], error)) {
                /* What was read is kept, or a server that fails every few items would never be emptied. */
                if (batch.items.n > 0 && error_is(*error, ERROR_AWAY))
                    store(look, &batch, NULL);
                return false;
            }
        }
        if (batch.items.n > 0 && !store_and_remove(look, &batch, error))
            return false;
    }
    return write_changes(look, error);
}

Listing *listing_new(void)
{
    Listing *listing = g_new(Listing, 1);
    Arena *arena = arena_new_small();
    *listing = (Listing){
        .arena = arena, .items = arena_table(arena), .regrown = g_ptr_array_new_with_free_func(g_free)};
    return listing;
}

void listing_free(Listing *listing)
{
    arena_free(listing->arena);
    g_ptr_array_unref(listing->regrown);
    g_free(listing);
}

/* A connector tells only once that an item has regrown. */
static bool list_items(Worker *worker, Listing *listing, SourceItems *items, GError **error)
{
    const ListedSource *source = plugin_listed_source(&worker->on.endpoint->plugin);
    if (!source->list(worker->connector, worker->arena, items, error))
        return false;
    for (const SourceItem *item = items->items; item < items->items + items->n; item++)
        if (item->has_regrown)
            g_ptr_array_add(listing->regrown, g_strdup(item->name));
    return true;
}

bool listing_is_unchanged(Listing *listing, Worker *worker)
{
    SourceItems items = {0};
    if (!list_items(worker, listing, &items, NULL) || items.n != g_hash_table_size(listing->items))
        return false;
    for (const SourceItem *item = items.items; item < items.items + items.n; item++) {
        const ListedItem *seen = g_hash_table_lookup(listing->items, item->name);
        if (!seen || !g_str_equal(seen->stamp, item->stamp))
            return false;
    }
    return true;
}

bool look_and_take(Worker *worker, Listing *listing, LookOutcome *outcome, GError **error)
{
    Look look = {.worker = worker,
                 .source = plugin_listed_source(&worker->on.endpoint->plugin),
                 .listing = listing,
                 .outcome.next_ready = NEVER};
    *outcome = look.outcome;
    if (!read_state(&look, error))
        return false;
    if (look.state.paused)
        return true;

    SourceItems items = {0};
    if (!list_items(worker, listing, &items, error))
        return false;
    remember_listing(&look, &items);
    count_too_old(&look, &items);
    alert_regrown(&look);
    look.time = clock_steady();
    look.outcome.is_quiet = g_hash_table_size(look.alerts) == 0;
    if (!forget_gone_items(&look, &items, error))
        return false;
    g_ptr_array_set_size(listing->regrown, 0);

    bool took = take_ready(&look, &items, error);
    *outcome = look.outcome;
    return took;
}
