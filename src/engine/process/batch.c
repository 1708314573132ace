/* Runs messages: prepares them beside the writer, then applies them and records how each ended, in one
 * transaction. */
#include "base/log.h"
#include "engine/process/act.h"
#include "engine/process/line.h"
#include "engine/process/outcome.h"
#include "engine/process/overtaking.h"
#include "engine/process/task.h"
#include "engine/tables/schema.h"
#include "engine/trace/traffic.h"

enum { BATCH_BYTES = 8 << 20 };

/* Where the first stuck message of its key stands. Where keys are held, only its own partner's count. */
typedef enum { STUCK_NONE, STUCK_BEFORE, STUCK_AFTER } Stuck;

typedef struct {
    const Task *task;
    size_t n_refused;
} Batch;

bool message_produce(Message *message, Str bytes)
{
    QueueEntry *entry = queue_entry_of(message);
    if (!entry->product)
        entry->product =
            arena_own(message->problems.arena, draft_new(entry->hub), (GDestroyNotify)draft_free);
    return !entry->error && draft_add(entry->product, bytes, &entry->error);
}

static void prepare_one(const Flow *flow, Message *message, Arena *arena)
{
    if (message->format == FORMAT_ACT) {
        act_prepare(flow, message, arena);
        return;
    }
    if (!message_check_sends(message, NULL))
        return;
    flow->kind->prepare(message->settings, message, arena);
    act_authorise(message);
}

static bool ignores_body(const Flow *flow, const Message *message)
{
    return flow->kind->inputs.ignores_body && flow->kind->inputs.ignores_body(message->settings);
}

static bool prepare_all(const Task *task, GError **error)
{
    const Flow *flow = task->flow;
    QueueEntry *entries = task->items;
    for (QueueEntry *entry = entries; entry < entries + task->n; entry++) {
        entry->hub = task->hub;
        if (!ignores_body(flow, &entry->message)) {
            if (!queue_read_body(task->hub, entry, task->arena, error))
                return false;
            queue_settle_format(flow, &entry->message, task->arena);
        }
        prepare_one(flow, &entry->message, task->arena);
        if (entry->error)
            return fail_with(error, entry->error);
        entry->message.key = schema_fit_key(entry->message.key, task->arena);
    }
    return true;
}

static void save_new_keys(Tx *tx, const Task *task)
{
    const QueueEntry *entries = task->items;
    for (const QueueEntry *entry = entries; entry < entries + task->n; entry++) {
        if (str_equal(entry->message.key, entry->stored_key))
            continue;
        db_exec(tx, "UPDATE messages SET key = :key WHERE id = :id AND body = :body", entry->message.key,
                entry->message.id, entry->body);
        if (task->flow->kind->cases.hold_keys)
            queue_release(tx, task->flow->name, message_owner(&entry->message), entry->stored_key);
    }
}

/* Returns NULL unless the batch is still the head of the queue, or if it passes others of its partner's, as
 * it was read: a person may have retried an earlier message meanwhile, or another node taken over. */
static const Stuck *look_again(Tx *tx, const Task *task)
{
    if (task->passer) {
        Line line = line_read(tx, task->flow);
        if (!line_has_as_partners_first(&line, task->passer))
            return NULL;
    }
    Rows rows =
        db_query(tx,
                 "SELECT m.id, m.body, (SELECT CASE WHEN (s.arrival, s.id) < (m.arrival, m.id) THEN 1 "
                 "ELSE 2 END FROM messages s WHERE s.flow = m.flow AND s.key = m.key AND m.key <> '' "
                 "AND (s.partner = m.partner OR :holds = 0) AND s." IS_STUCK
                 " ORDER BY s.arrival, s.id LIMIT 1) FROM messages m "
                 "WHERE m.flow = :flow AND m.state = 'waiting' AND m.arrival >= :passer "
                 "ORDER BY m.arrival, m.id LIMIT :n",
                 PARAM(holds, task->flow->kind->cases.hold_keys), PARAM(flow, task->flow->name), task->passer,
                 task->n);
    const QueueEntry *entries = task->items;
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

typedef LIST_OF(const Message *) Messages;

/* A batch inside its transaction. */
typedef struct {
    Work work;
    const FlowKind *kind;
    QueueEntry *entries; /* Copies, since the transaction may have to run again. */
    size_t n;
    const Stuck *stuck;
    bool *behind;     /* For each, whether a case of its key comes before it. */
    Messages refused; /* Those that were refused before apply. */
} Commit;

/* The empty key is no key. */
static bool shares_key(const Commit *commit, const Messages *others, const Message *message)
{
    for (size_t i = 0; message->key.n > 0 && i < others->n; i++) {
        const Message *other = others->items[i];
        bool meet =
            !commit->kind->cases.hold_keys || g_str_equal(message_owner(other), message_owner(message));
        if (meet && str_equal(other->key, message->key))
            return true;
    }
    return false;
}

/* Only where keys come from the content can a case have lacked its key. */
static void refuse_overtaken(Commit *commit)
{
    if (!commit->kind->cases.hold_keys || !commit->kind->split)
        return;
    LIST_OF(Message *) sound = {0};
    for (size_t i = 0; i < commit->n; i++)
        if (commit->entries[i].message.problems.errors == 0 && commit->stuck[i] != STUCK_BEFORE)
            list_add(commit->work.arena, &sound, &commit->entries[i].message);
    overtaking_check(&commit->work, sound.items, sound.n);
}

/* A message is held behind a case, or refused for its own errors. The flow applies the others. */
static void apply_the_fit(Commit *commit)
{
    LIST_OF(Message *) fit = {0};
    for (size_t i = 0; i < commit->n; i++) {
        Message *message = &commit->entries[i].message;
        commit->behind[i] = commit->stuck[i] == STUCK_BEFORE || shares_key(commit, &commit->refused, message);
        if (commit->kind->cases.hold_keys && commit->behind[i]) {
            message->state = MESSAGE_HELD;
        } else if (message->problems.errors > 0) {
            message->state = MESSAGE_HOSPITAL;
            list_add(commit->work.arena, &commit->refused, message);
        } else {
            message->state = MESSAGE_DONE;
            list_add(commit->work.arena, &fit, message);
        }
    }
    if (fit.n > 0)
        commit->kind->apply(&commit->work, fit.items, fit.n);
}

/* Saves how each ended. One that is done replaces the earlier cases of its key, even those that apply made.
 */
static Traffic record_outcomes(Commit *commit)
{
    Work *work = &commit->work;
    Messages refused_by_apply = {0};
    Traffic traffic = {0};
    for (size_t i = 0; i < commit->n; i++) {
        const Message *message = &commit->entries[i].message;
        queue_record(work->tx, message);
        act_audit(work, message);
        if (message->state == MESSAGE_HOSPITAL && !shares_key(commit, &commit->refused, message))
            list_add(work->arena, &refused_by_apply, message);
        if (message->state == MESSAGE_DONE &&
            (commit->behind[i] || shares_key(commit, &refused_by_apply, message)))
            queue_close_cases(work->tx, work->flow, message);
        traffic.refused += message->state == MESSAGE_HOSPITAL;
        traffic.handled += message->state == MESSAGE_DONE || message->state == MESSAGE_FILTERED;
    }
    return traffic;
}

static void announce_cases(Commit *commit)
{
    LIST_OF(Message *) cases = {0};
    const KindCases *hooks = &commit->kind->cases;
    for (size_t i = 0; i < commit->n; i++) {
        Message *message = &commit->entries[i].message;
        if (message->state != MESSAGE_HOSPITAL)
            continue;
        if (!message_is_refused_for_rights(message))
            list_add(commit->work.arena, &cases, message);
        else if (commit->entries[i].was_case && hooks->discarded)
            hooks->discarded(&commit->work, message->id);
    }
    if (cases.n > 0 && hooks->opened)
        hooks->opened(&commit->work, cases.items, cases.n);
}

/* A case that has now run frees the messages that were held behind it. */
static void release_held(Commit *commit)
{
    Messages released = {0};
    for (size_t i = 0; commit->kind->cases.hold_keys && i < commit->n; i++) {
        const Message *message = &commit->entries[i].message;
        if (commit->stuck[i] != STUCK_AFTER || shares_key(commit, &commit->refused, message) ||
            shares_key(commit, &released, message))
            continue;
        queue_release(commit->work.tx, commit->work.flow, message_owner(message), message->key);
        list_add(commit->work.arena, &released, message);
    }
}

static void commit_batch(Tx *tx, void *arg)
{
    Batch *batch = arg;
    const Task *task = batch->task;
    batch->n_refused = 0;
    save_new_keys(tx, task);
    Commit commit = {.work = task_work(task, tx),
                     .kind = task->flow->kind,
                     .entries = memcpy(arena_make(tx_arena(tx), QueueEntry, task->n), task->items,
                                       sizeof(QueueEntry) * task->n),
                     .n = task->n,
                     .stuck = look_again(tx, task),
                     .behind = arena_make(tx_arena(tx), bool, task->n)};
    if (!commit.stuck)
        return;
    refuse_overtaken(&commit);
    apply_the_fit(&commit);
    Traffic traffic = record_outcomes(&commit);
    announce_cases(&commit);
    release_held(&commit);
    outcomes_announce(tx);
    batch->n_refused = (size_t)traffic.refused;
    traffic_add(tx, task->flow->name, traffic);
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

bool batch_find(Tx *tx, size_t max, int64_t passer, Task *task)
{
    static const TaskKind kind = {"messages", run_batch, give_up};
    QueueEntries head = queue_head(tx, task->flow, passer, max);
    if (head.n == 0)
        return false;

    size_t n = 1;
    int64_t most = task->flow->kind->inputs.batch_bytes ? task->flow->kind->inputs.batch_bytes : BATCH_BYTES;
    for (int64_t bytes = head.items[0].size; n < head.n && head.items[0].crashes == 0; n++) {
        bytes += head.items[n].size;
        if (head.items[n].whole || head.items[n].crashes > 0 || bytes > most)
            break;
        if (passer && head.items[n].message.arrival != passer)
            break;
    }
    task_fill(task, &kind, head.items, n, head.items[0].message.id, head.items[0].crashes);
    task->passer = passer;
    return true;
}
