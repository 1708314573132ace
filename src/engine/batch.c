/* Runs messages: prepares them beside the writer, then applies them and records how each ended, in one
 * transaction. */
#include "base/log.h"
#include "engine/schema.h"
#include "engine/task.h"
#include "engine/traffic.h"

enum { BATCH_BYTES = 8 << 20 };

/* Where the first stuck message of its key stands. */
typedef enum { STUCK_NONE, STUCK_BEFORE, STUCK_AFTER } Stuck;

typedef struct {
    const Task *task;
    size_t n_refused;
} Batch;

bool message_produce(Message *message, Str bytes)
{
    Entry *entry = entry_of(message);
    if (!entry->product)
        entry->product =
            arena_own(message->problems.arena, draft_new(entry->hub), (GDestroyNotify)draft_free);
    return !entry->error && draft_add(entry->product, bytes, &entry->error);
}

static bool prepare_all(const Task *task, GError **error)
{
    const Flow *flow = task->flow;
    Entry *entries = task->items;
    bool ignores_body = flow->kind->ignores_body && flow->kind->ignores_body(flow->settings);
    if (!ignores_body && !queue_read_bodies(task->db, entries, task->n, task->arena, error))
        return false;

    for (Entry *entry = entries; entry < entries + task->n; entry++) {
        entry->hub = task->hub;
        flow->kind->prepare(flow->settings, &entry->message, task->arena);
        if (entry->error)
            return fail_with(error, entry->error);
        entry->message.key = schema_fit_key(entry->message.key, task->arena);
    }
    return true;
}

static void save_new_keys(Tx *tx, const Task *task)
{
    const Entry *entries = task->items;
    for (const Entry *entry = entries; entry < entries + task->n; entry++) {
        if (str_equal(entry->message.key, entry->stored_key))
            continue;
        db_exec(tx, "UPDATE messages SET key = :key WHERE id = :id AND body = :body", entry->message.key,
                entry->message.id, entry->body);
        if (task->flow->kind->holds_key)
            queue_release(tx, task->flow->name, entry->stored_key);
    }
}

/* Returns NULL unless the batch is still the head of the queue, as it was read: a person may have retried an
 * earlier message meanwhile, or another node taken over. */
static const Stuck *look_again(Tx *tx, const Task *task)
{
    Rows rows =
        db_query(tx,
                 "SELECT m.id, m.body, (SELECT CASE WHEN (s.arrival, s.id) < (m.arrival, m.id) THEN 1 "
                 "ELSE 2 END FROM messages s WHERE s.flow = m.flow AND s.key = m.key AND m.key <> '' "
                 "AND s." IS_STUCK " ORDER BY s.arrival, s.id LIMIT 1) FROM messages m "
                 "WHERE m.flow = :flow AND m.state = 'waiting' ORDER BY m.arrival, m.id LIMIT :n",
                 task->flow->name, task->n);
    const Entry *entries = task->items;
    Stuck *stuck = arena_make(tx_arena(tx), Stuck, task->n);
    for (size_t i = 0; i < task->n; i++) {
        int64_t id, body;
        int where;
        if (!rows_next(&rows, &id, &body, &where) || id != entries[i].message.id || body != entries[i].body)
            return NULL;
        stuck[i] = (Stuck)where;
    }
    return stuck;
}

static bool has_key(const Strs *keys, Str key)
{
    for (size_t i = 0; i < keys->n; i++)
        if (str_equal(keys->items[i], key))
            return true;
    return false;
}

static MessageState triage(const FlowKind *kind, const Message *message, bool behind_a_case)
{
    if (kind->holds_key && behind_a_case)
        return MESSAGE_HELD;
    return message->problems.errors > 0 ? MESSAGE_HOSPITAL : MESSAGE_DONE;
}

static void commit_batch(Tx *tx, void *arg)
{
    Batch *batch = arg;
    const Task *task = batch->task;
    const Flow *flow = task->flow;
    Work work = task_work(task, tx);
    batch->n_refused = 0;
    save_new_keys(tx, task);
    const Stuck *stuck = look_again(tx, task);
    if (!stuck)
        return;

    /* apply changes copies, since it may have to run again. */
    Entry *entries = memcpy(arena_make(work.arena, Entry, task->n), task->items, sizeof(Entry) * task->n);
    bool *behind = arena_make(work.arena, bool, task->n);
    LIST_OF(Message *) fit = {0};
    Strs refused = {0}, released = {0};
    for (size_t i = 0; i < task->n; i++) {
        Message *message = &entries[i].message;
        behind[i] = stuck[i] == STUCK_BEFORE || (message->key.n > 0 && has_key(&refused, message->key));
        message->state = triage(flow->kind, message, behind[i]);
        if (message->state == MESSAGE_HOSPITAL)
            list_add(work.arena, &refused, message->key);
        else if (message->state == MESSAGE_DONE)
            list_add(work.arena, &fit, message);
    }
    if (fit.n > 0)
        flow->kind->apply(&work, fit.items, fit.n);

    Strs refused_late = {0};
    Traffic traffic = {0};
    for (size_t i = 0; i < task->n; i++) {
        const Message *message = &entries[i].message;
        queue_record(tx, message);
        if (message->state == MESSAGE_HOSPITAL && !has_key(&refused, message->key))
            list_add(work.arena, &refused_late, message->key);
        traffic.refused += message->state == MESSAGE_HOSPITAL;
        traffic.handled += message->state == MESSAGE_DONE || message->state == MESSAGE_FILTERED;
        if (message->state == MESSAGE_DONE && (behind[i] || has_key(&refused_late, message->key)))
            queue_close_cases(tx, flow->name, message);
        if (flow->kind->holds_key && stuck[i] == STUCK_AFTER && !has_key(&refused, message->key) &&
            !has_key(&released, message->key)) {
            queue_release(tx, flow->name, message->key);
            list_add(work.arena, &released, message->key);
        }
    }
    batch->n_refused = (size_t)traffic.refused;
    traffic_add(tx, flow->name, traffic);
}

static bool run_batch(const Task *task, GError **error)
{
    Batch batch = {task};
    if (!prepare_all(task, error) || !hub_write(task->hub, commit_batch, &batch, error))
        return false;
    if (batch.n_refused > 0)
        log_event(LOG_NOTE, "%s: %zu message%s went to the hospital", task->flow->name, batch.n_refused,
                  plural((int64_t)batch.n_refused));
    return true;
}

static bool give_up(const Task *task, const ProblemDef *def, const char *cause, GError **error)
{
    return queue_refuse(task->hub, task->items, def, cause, error);
}

bool batch_find(Tx *tx, size_t max, Task *task)
{
    static const TaskKind kind = {"messages", run_batch, give_up};
    Entries head = queue_head(tx, task->flow, max);
    if (head.n == 0)
        return false;

    size_t n = 1;
    int64_t most = task->flow->kind->batch_bytes ? task->flow->kind->batch_bytes : BATCH_BYTES;
    for (int64_t bytes = head.items[0].size; n < head.n && head.items[0].crashes == 0; n++) {
        bytes += head.items[n].size;
        if (head.items[n].whole || head.items[n].crashes > 0 || bytes > most)
            break;
    }
    task_fill(task, &kind, head.items, n, head.items[0].message.id, head.items[0].crashes);
    return true;
}
