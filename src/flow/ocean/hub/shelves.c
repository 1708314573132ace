#include "flow/ocean/hub/shelves.h"

#include "base/parallel.h"

typedef struct {
    Entry entry; /* Only its shelf, key and digest, until it is known to change. */
    bool seen;
} Known;

typedef struct {
    GHashTable *const *known; /* By shelf. */
    Arena *arena;
    Changes changes;
} Worker;

typedef struct {
    const Reconciliation *result;
    Worker *workers;
} Comparison;

static void take_entry(void *user, const Entry *entry)
{
    Worker *self = user;
    Known *known = g_hash_table_lookup(self->known[entry->shelf], entry->key);
    if (known)
        known->seen = true;
    if (known && known->entry.digest == entry->digest)
        return;
    Entry *copy = arena_make(self->arena, Entry, 1);
    *copy = *entry;
    copy->key = arena_strdup(self->arena, entry->key);
    copy->vessel = arena_strdup(self->arena, entry->vessel);
    copy->visit = arena_strdup(self->arena, entry->visit);
    copy->head = arena_copy(self->arena, entry->head);
    copy->body = arena_copy(self->arena, entry->body);
    list_add(self->arena, &self->changes, (Change){known ? &known->entry : NULL, copy});
}

static void compare_vessel(void *user, size_t number, size_t worker)
{
    const Comparison *self = user;
    entries_make(self->result, self->result->world->vessels.items[number], take_entry,
                 &self->workers[worker]);
}

static const Entry *either_side(const Change *change)
{
    return change->after ? change->after : change->before;
}

static int by_key(const void *a, const void *b)
{
    const Entry *x = either_side(a), *y = either_side(b);
    return x->shelf != y->shelf ? (int)x->shelf - (int)y->shelf : strcmp(x->key, y->key);
}

static void read_before(Work *work, Entry *entry)
{
    if (entry->shelf != SHELF_OTTS && entry->shelf != SHELF_BASELINE)
        return;
    Rows rows = db_query(
        work->tx, "SELECT head, body FROM ocean_entries WHERE flow = :flow AND shelf = :shelf AND key = :key",
        work->flow, (int)entry->shelf, entry->key);
    rows_next(&rows, &entry->head, &entry->body);
}

Changes shelves_compare(Work *work, const Reconciliation *result, Arena *arena)
{
    Arena *its_own = tx_swap_arena(work->tx, arena);
    Rows rows =
        db_query(work->tx, "SELECT shelf, key, digest FROM ocean_entries WHERE flow = :flow", work->flow);
    Known *all = arena_make(arena, Known, rows.n);
    GHashTable *known[N_SHELVES];
    for (Shelf shelf = 0; shelf < N_SHELVES; shelf++)
        known[shelf] = arena_table(arena);
    for (Known *one = all; one < all + rows.n; one++) {
        int shelf = 0;
        rows_next(&rows, &shelf, &one->entry.key, &one->entry.digest);
        one->entry.shelf = (Shelf)shelf;
        g_hash_table_insert(known[shelf], (void *)one->entry.key, one);
    }

    Comparison comparison = {result, arena_make(arena, Worker, parallel_width())};
    for (size_t i = 0; i < parallel_width(); i++)
        comparison.workers[i] = (Worker){known, arena_child(arena)};
    parallel_for(result->world->vessels.n, compare_vessel, &comparison);
    pin_entries_make(result, take_entry, comparison.workers);

    Changes changes = {0};
    for (const Worker *worker = comparison.workers; worker < comparison.workers + parallel_width(); worker++)
        for (size_t i = 0; i < worker->changes.n; i++)
            list_add(arena, &changes, worker->changes.items[i]);
    for (Known *one = all; one < all + rows.n; one++)
        if (!one->seen)
            list_add(arena, &changes, (Change){&one->entry});
    list_sort(&changes, by_key);
    for (size_t i = 0; i < changes.n; i++)
        if (changes.items[i].before)
            read_before(work, (Entry *)changes.items[i].before);
    tx_swap_arena(work->tx, its_own);
    return changes;
}

void change_save(Work *work, const Change *change)
{
    const Entry *entry = either_side(change);
    g_assert(entry);
    if (!change->after)
        db_exec(work->tx, "DELETE FROM ocean_entries WHERE flow = :flow AND shelf = :shelf AND key = :key",
                work->flow, (int)entry->shelf, entry->key);
    else
        db_exec(
            work->tx,
            "INSERT INTO ocean_entries VALUES (:flow, :shelf, :key, :digest, :vessel, :visit, :time, :size, "
            ":standing, :head, :body) ON CONFLICT (flow, shelf, key) DO UPDATE SET digest = :digest, "
            "vessel = :vessel, visit = :visit, time = :time, size = :size, standing = :standing, "
            "head = :head, body = :body WHERE :replaces = 1",
            work->flow, (int)entry->shelf, entry->key, entry->digest, entry->vessel, entry->visit,
            entry->time, entry->size, (int)entry->standing, entry->head, entry->body,
            PARAM(replaces, (int)(change->before != NULL)));
    if (change->history)
        db_exec(work->tx, "INSERT INTO ocean_history VALUES (:id, :flow, :ott, :now, :words)",
                PARAM(id, db_next_id(work->tx)), work->flow, PARAM(ott, entry->key), work->now,
                PARAM(words, change->history));
}
