#include "engine/process/passing.h"

#include "base/clock.h"
#include "engine/process/line.h"

enum {
    LOOK_INTERVAL = 50 * MILLISECOND,
    /* After so long the big arrival has its turn until the next look, however many small ones there are. */
    LONGEST_SPELL = 1 * SECOND,
    MOST_MARKS = 500,
};

struct Passing {
    SplitCache *cache;
    GHashTable *marks; /* Those that arrivals which have passed bear on. */
    int64_t under_way; /* The arrival that is passing; or 0. */

    /* On the steady clock. */
    int64_t next_look;
    int64_t spell_began; /* Since when tasks have been passing; or 0. */
};

typedef struct {
    Passing *passing;
    Tx *tx;
    size_t max;
    Task *task;
    Line line;
} Look;

Passing *passing_new(void)
{
    Passing *passing = g_new(Passing, 1);
    *passing = (Passing){.cache = split_cache_new(),
                         .marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return passing;
}

void passing_free(Passing *passing)
{
    split_cache_free(passing->cache);
    g_hash_table_unref(passing->marks);
    g_free(passing);
}

static bool data_meets(const Flow *flow)
{
    return flow->kind->outputs.ownership != OWNED_BY_SENDER;
}

static bool may_pass(const Look *look, const WaitingArrival *arrival)
{
    bool is_ours = !*arrival->partner || arrival->from_flow;
    if (arrival->is_big || (is_ours && data_meets(look->task->flow)))
        return false;
    return line_has_as_partners_first(&look->line, arrival->id);
}

static Strs read_keys(const Look *look, int64_t arrival)
{
    Rows rows = db_query(look->tx,
                         "SELECT key FROM messages WHERE flow = :flow AND state = 'waiting' "
                         "AND seek(arrival, :arrival) AND key <> '' ORDER BY arrival, id",
                         PARAM(flow, look->task->flow->name), arrival);
    return rows_texts(rows, tx_arena(look->tx));
}

/* NULL for one that must be split first. */
static CachedArrival *keys_of(const Look *look, const WaitingArrival *arrival)
{
    CachedArrival *cached = split_cache_find(look->passing->cache, arrival->id);
    if (cached || arrival->is_whole)
        return cached;
    cached = split_cache_start(look->passing->cache, arrival->id);
    Strs keys = read_keys(look, arrival->id);
    for (size_t i = 0; i < keys.n; i++)
        cached_arrival_add_key(cached, look->task->flow->kind, keys.items[i]);
    return cached;
}

static bool find_split(const Look *look, int64_t arrival)
{
    QueueEntries first = queue_head(look->tx, look->task->flow, arrival, 1);
    return first.n > 0 && split_find(first.items, look->task);
}

static bool has_any(const CachedArrival *cached, const Strs *keys)
{
    for (size_t i = 0; i < keys->n; i++)
        if (cached_arrival_has_key(cached, keys->items[i]))
            return true;
    return false;
}

static void note_marks(const Look *look, const Strs *keys)
{
    const KindJob *job = &look->task->flow->kind->job;
    GHashTable *marks = look->passing->marks;
    for (size_t i = 0; job->mark_of && i < keys->n && g_hash_table_size(marks) < MOST_MARKS; i++) {
        Str mark = job->mark_of(keys->items[i]);
        g_hash_table_add(marks, g_strndup(mark.p, mark.n));
    }
}

typedef enum { WAY_CLEAR, WAY_BLOCKED, WAY_UNKNOWN } Way;

/* For an arrival that has been split. If the way is unknown, the task is the split that will tell. */
static Way check_way(const Look *look, const WaitingArrival *passer)
{
    CachedArrival *own = keys_of(look, passer);
    if (own->waits_for && line_find(&look->line, own->waits_for))
        return WAY_BLOCKED;
    Strs keys = read_keys(look, passer->id);
    for (const WaitingArrival *earlier = look->line.items; earlier < passer; earlier++) {
        const CachedArrival *cached = keys_of(look, earlier);
        if (!cached)
            return find_split(look, earlier->id) ? WAY_UNKNOWN : WAY_BLOCKED;
        if (has_any(cached, &keys)) {
            own->waits_for = earlier->id;
            return WAY_BLOCKED;
        }
    }
    note_marks(look, &keys);
    return WAY_CLEAR;
}

static bool find_for(const Look *look, const WaitingArrival *passer)
{
    if (passer->is_whole)
        return find_split(look, passer->id);
    Way way = data_meets(look->task->flow) ? check_way(look, passer) : WAY_CLEAR;
    if (way != WAY_CLEAR)
        return way == WAY_UNKNOWN;
    look->passing->under_way = passer->id;
    return batch_find(look->tx, look->max, passer->id, look->task);
}

/* Only the first in line can be half applied, so the job may have any mark that it does not bear on. */
static bool find_job(const Look *look)
{
    Passing *passing = look->passing;
    const CachedArrival *first =
        g_hash_table_size(passing->marks) > 0 ? keys_of(look, look->line.items) : NULL;
    if (!first)
        return false;
    Strs marks = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, passing->marks);
    for (void *mark; g_hash_table_iter_next(&each, &mark, NULL);)
        if (!cached_arrival_bears_on(first, str_of(mark)))
            list_add(tx_arena(look->tx), &marks, str_of(mark));
    return job_find_among(look->tx, look->max, &marks, look->task);
}

static bool find_next(const Look *look)
{
    if (job_find(look->tx, look->max, JOBS_UNDER_WAY, look->task) || report_find(look->tx, look->task) ||
        find_job(look))
        return true;
    for (size_t i = 1; i < look->line.n; i++)
        if (may_pass(look, &look->line.items[i]) && find_for(look, &look->line.items[i]))
            return true;
    return false;
}

static bool look_for_task(Passing *self, Tx *tx, size_t max, Task *task)
{
    Look look = {.passing = self, .tx = tx, .max = max, .task = task, .line = line_read(tx, task->flow)};
    if (line_has_as_partners_first(&look.line, self->under_way))
        return batch_find(tx, max, self->under_way, task);
    self->under_way = 0;
    bool has_had_enough = self->spell_began && clock_steady() - self->spell_began > LONGEST_SPELL;
    return !has_had_enough && find_next(&look);
}

bool passing_find(Passing *passing, Tx *tx, const QueueEntry *head, size_t max, Task *task)
{
    split_cache_forget_before(passing->cache, head ? head->message.arrival : INT64_MAX);
    if (!head)
        g_hash_table_remove_all(passing->marks);
    if (!head || head->arrival_size <= LARGEST_SMALL_ARRIVAL)
        return false;
    if (task->flow->sides.n > 0 || head->message.origin.partner)
        task->cache = passing->cache;
    int64_t now = clock_steady();
    if (now < passing->next_look)
        return false;

    if (look_for_task(passing, tx, max, task)) {
        if (!passing->spell_began)
            passing->spell_began = now;
        return true;
    }
    passing->spell_began = 0;
    passing->next_look = now + LOOK_INTERVAL;
    return false;
}
