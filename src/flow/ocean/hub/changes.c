#include "flow/ocean/hub/entries.h"

#include "base/parallel.h"

typedef struct {
    OceanEntry entry; /* Only its kind, key and digest, until it is known to change. */
    bool seen;
} StoredEntry;

typedef struct {
    GHashTable *const *known; /* By kind. */
    Arena *arena;
    EntryChanges changes;
} Worker;

typedef struct {
    const Reconciliation *result;
    Worker *workers;
} Comparison;

static void take_entry(void *user, const OceanEntry *entry)
{
    Worker *self = user;
    StoredEntry *known = g_hash_table_lookup(self->known[entry->kind], entry->key);
    if (known)
        known->seen = true;
    if (known && known->entry.digest == entry->digest)
        return;
    OceanEntry *copy = arena_make(self->arena, OceanEntry, 1);
    *copy = *entry;
    copy->key = arena_strdup(self->arena, entry->key);
    copy->vessel = arena_strdup(self->arena, entry->vessel);
    copy->visit = arena_strdup(self->arena, entry->visit);
    copy->head = arena_copy(self->arena, entry->head);
    copy->body = arena_copy(self->arena, entry->body);
    list_add(self->arena, &self->changes, (EntryChange){known ? &known->entry : NULL, copy});
}

static void compare_vessel(void *user, size_t number, size_t worker)
{
    const Comparison *self = user;
    entries_make(self->result, self->result->world->vessels.items[number], take_entry,
                 &self->workers[worker]);
}

static const OceanEntry *either_side(const EntryChange *change)
{
    return change->after ? change->after : change->before;
}

static int by_key(const void *a, const void *b)
{
    const OceanEntry *x = either_side(a), *y = either_side(b);
    return x->kind != y->kind ? (int)x->kind - (int)y->kind : strcmp(x->key, y->key);
}

static void read_before(Work *work, OceanEntry *entry)
{
    if (entry->kind != ENTRY_OTT && entry->kind != ENTRY_BASELINE)
        return;
    Rows rows = db_query(
        work->tx, "SELECT head, body FROM ocean_entries WHERE flow = :flow AND shelf = :kind AND key = :key",
        work->flow, (int)entry->kind, entry->key);
    rows_next(&rows, &entry->head, &entry->body);
}

EntryChanges entries_compare(Work *work, const Reconciliation *result, Arena *arena)
{
    Arena *its_own = tx_swap_arena(work->tx, arena);
    Rows rows =
        db_query(work->tx, "SELECT shelf, key, digest FROM ocean_entries WHERE flow = :flow", work->flow);
    StoredEntry *all = arena_make(arena, StoredEntry, rows.n);
    GHashTable *known[N_ENTRY_KINDS];
    for (OceanEntryKind kind = 0; kind < N_ENTRY_KINDS; kind++)
        known[kind] = arena_table(arena);
    for (StoredEntry *one = all; one < all + rows.n; one++) {
        int kind = 0;
        rows_next(&rows, &kind, &one->entry.key, &one->entry.digest);
        one->entry.kind = (OceanEntryKind)kind;
        g_hash_table_insert(known[kind], (void *)one->entry.key, one);
    }

    Comparison comparison = {result, arena_make(arena, Worker, parallel_width())};
    for (size_t i = 0; i < parallel_width(); i++)
        comparison.workers[i] = (Worker){known, arena_child(arena)};
    parallel_for(result->world->vessels.n, compare_vessel, &comparison);
    pin_entries_make(result, take_entry, comparison.workers);

    EntryChanges changes = {0};
    for (const Worker *worker = comparison.workers; worker < comparison.workers + parallel_width(); worker++)
        for (size_t i = 0; i < worker->changes.n; i++)
            list_add(arena, &changes, worker->changes.items[i]);
    for (StoredEntry *one = all; one < all + rows.n; one++)
        if (!one->seen)
            list_add(arena, &changes, (EntryChange){&one->entry});
    list_sort(&changes, by_key);
    for (size_t i = 0; i < changes.n; i++)
        if (changes.items[i].before)
            read_before(work, (OceanEntry *)changes.items[i].before);
    tx_swap_arena(work->tx, its_own);
    return changes;
}

void entry_change_save(Work *work, const EntryChange *change)
{
    const OceanEntry *entry = either_side(change);
    g_assert(entry);
    if (!change->after)
        db_exec(work->tx, "DELETE FROM ocean_entries WHERE flow = :flow AND shelf = :kind AND key = :key",
                work->flow, (int)entry->kind, entry->key);
    else
        db_exec(
            work->tx,
            "INSERT INTO ocean_entries VALUES (:flow, :kind, :key, :digest, :vessel, :visit, :time, :size, "
            ":standing, :head, :body) ON CONFLICT (flow, shelf, key) DO UPDATE SET digest = :digest, "
            "vessel = :vessel, visit = :visit, time = :time, size = :size, standing = :standing, "
            "head = :head, body = :body WHERE :replaces = 1",
            work->flow, (int)entry->kind, entry->key, entry->digest, entry->vessel, entry->visit, entry->time,
            entry->size, (int)entry->standing, entry->head, entry->body,
            PARAM(replaces, (int)(change->before != NULL)));
    if (change->history)
        db_exec(work->tx, "INSERT INTO ocean_history VALUES (:id, :flow, :ott, :now, :words)",
                PARAM(id, db_next_id(work->tx)), work->flow, PARAM(ott, entry->key), work->now,
                PARAM(words, change->history));
}
