/* Turns an arrival into its messages, in short transactions.
 *
 * The parts queue behind the whole, so none runs until the last transaction removes that. The whole counts
 * the parts that are stored, and a split that was interrupted passes over so many. */
#include "base/log.h"
#include "engine/intake/enclosure.h"
#include "engine/process/task.h"
#include "engine/trace/traffic.h"

#include <inttypes.h>

enum { PARTS_A_COMMIT = 2000, BYTES_A_COMMIT = 2 << 20 };

struct Splitter {
    const Task *task;
    QueueEntry *whole; /* As the store has it. */
    int64_t n_emitted;
    int64_t n_off_topic; /* Of those, an archive's files that have nothing like the flow's data. */
    uint64_t hash;       /* Of the parts emitted. */
    bool diverged;       /* They are not the ones that were stored before: the settings have changed. */
    bool refused;        /* It has ended in the hospital. */
    GError *error;
    const char *inner; /* That of the file being split. */
    size_t n_alone;    /* How many files that stand alone have been started. */
    bool stands_alone;
    GHashTable *first_files; /* For the hash of each of their keys, the number of the first that has it. */

    Arena *arena;
    GString *context; /* That of the last part, packed. */
    LIST_OF(PackedPart) pending;
    size_t pending_bytes;
};

static bool check_unchanged(Tx *tx, const QueueEntry *whole)
{
    if (!queue_is_unchanged(tx, whole))
        tx_fail(tx, ERROR_STALE, "another node has taken over %s", whole->message.file);
    return !tx_failed(tx);
}

static void store_pending(Tx *tx, void *arg)
{
    const Splitter *self = arg;
    const Message *whole = &self->whole->message;
    if (!check_unchanged(tx, self->whole))
        return;
    for (size_t i = 0; i < self->pending.n; i++)
        queue_add(tx, self->task->flow->name, whole, &self->pending.items[i]);
    /* A file that gets further each time is not what stops the program. */
    db_exec(tx,
            "UPDATE messages SET parts = :parts, parts_hash = :hash, "
            "crashes = CASE WHEN crashes > 0 THEN 1 ELSE 0 END WHERE id = :id",
            PARAM(parts, self->n_emitted), (int64_t)self->hash, whole->id);
}

static bool flush(Splitter *self)
{
    if (!hub_write(self->task->hub, store_pending, self, &self->error))
        return false;
    self->whole->parts = self->n_emitted;
    self->pending.items = NULL;
    self->pending.n = self->pending.room = self->pending_bytes = 0;
    arena_reset(self->arena);
    return true;
}

/* Returns whether an earlier file of the archive has the key too. */
static bool note_key(Splitter *self, Str key)
{
    void *hash = GSIZE_TO_POINTER(str_hash(key, 0));
    size_t first = GPOINTER_TO_SIZE(g_hash_table_lookup(self->first_files, hash));
    if (first == 0)
        g_hash_table_insert(self->first_files, hash, GSIZE_TO_POINTER(self->n_alone));
    return first > 0 && first < self->n_alone;
}

bool splitter_emit(Splitter *splitter, Part part)
{
    Arena *arena = splitter->arena;
    bool is_repeat = splitter->stands_alone && part.key.n > 0 && note_key(splitter, part.key);
    part.context.repeated_key = is_repeat ? arena_copy(arena, part.key).p : NULL;
    part.context.inner = splitter->inner;
    context_pack(&part.context, g_string_truncate(splitter->context, 0));
    Str context = str_of_string(splitter->context);

    splitter->hash = str_hash(part.body, str_hash(context, str_hash(part.key, splitter->hash)));
    if (++splitter->n_emitted <= splitter->whole->parts) {
        splitter->diverged = splitter->n_emitted == splitter->whole->parts &&
                             (int64_t)splitter->hash != splitter->whole->parts_hash;
        return !splitter->diverged;
    }
    list_add(arena, &splitter->pending,
             (PackedPart){.key = arena_copy(arena, part.key),
                          .context = arena_copy(arena, context),
                          .body = arena_copy(arena, part.body)});
    splitter->pending_bytes += part.body.n;
    return (splitter->pending.n < PARTS_A_COMMIT && splitter->pending_bytes < BYTES_A_COMMIT) ||
           flush(splitter);
}

typedef struct {
    const Task *task;
    bool finished;
} Drop;

static void drop_some(Tx *tx, void *arg)
{
    Drop *drop = arg;
    const QueueEntry *whole = drop->task->items;
    if (!check_unchanged(tx, whole))
        return;
    Rows rows =
        db_query(tx,
                 "SELECT id, body FROM messages WHERE flow = :flow AND state = 'waiting' "
                 "AND arrival = :arrival AND id > :arrival ORDER BY arrival, id LIMIT :n",
                 PARAM(flow, drop->task->flow->name), whole->message.arrival, PARAM(n, PARTS_A_COMMIT));
    for (int64_t id, body; rows_next(&rows, &id, &body);) {
        db_exec(tx, "DELETE FROM messages WHERE id = :id", id);
        body_delete(tx, body);
    }
    /* Until the last has gone, the spoilt hash keeps any split from building on the rest. */
    drop->finished = rows.n < PARTS_A_COMMIT;
    db_exec(tx, "UPDATE messages SET parts = :parts, parts_hash = 0 WHERE id = :id",
            PARAM(parts, drop->finished ? 0 : whole->parts), whole->message.id);
}

static bool drop_parts(const Task *task, GError **error)
{
    QueueEntry *whole = task->items;
    for (Drop drop = {task, whole->parts == 0}; !drop.finished;)
        if (!hub_write(task->hub, drop_some, &drop, error))
            return false;
    whole->parts = 0;
    return true;
}

static void finish(Tx *tx, void *arg)
{
    Splitter *self = arg;
    Message outcome = self->whole->message, *whole = &outcome;
    enclosure_judge(tx, whole, self->n_emitted > self->n_off_topic);
    self->refused = whole->state == MESSAGE_HOSPITAL;
    if (whole->state == MESSAGE_DONE) {
        store_pending(tx, arg);
        db_exec(tx, "DELETE FROM messages WHERE id = :id", whole->id);
    } else if (check_unchanged(tx, self->whole)) {
        queue_record(tx, whole);
        traffic_add(tx, self->task->flow->name,
                    (Traffic){whole->state == MESSAGE_FILTERED, whole->state == MESSAGE_HOSPITAL});
    }
    report_owe(tx, self->task->flow, whole);
}

static void split_file(Splitter *self, Message *file)
{
    const Flow *flow = self->task->flow;
    queue_settle_format(flow, file, file->problems.arena);
    if (file->format == FORMAT_ACT)
        splitter_emit(
            self, (Part){.key = STR(""), .context = {.form.utf8 = true, .is_act = true}, .body = file->body});
    else
        flow->kind->split(file->settings, file, self, &file->problems);
}

/* A file that cannot be read must not hold up the others of its archive. So it becomes one message, which
 * prepare refuses in its turn. */
static void split_inner_file(Splitter *self, const Input *input, bool stands_alone)
{
    Message *whole = &self->whole->message;
    g_autoptr(Arena) arena = arena_new();
    const char *inner = input->name + strlen(whole->file);
    Message file = *whole;
    file.file = input->name;
    self->inner = *inner ? inner : NULL;
    file.context.inner = self->inner;
    file.body = input->window;
    file.problems = (Problems){.arena = arena};
    self->stands_alone = stands_alone;
    self->n_alone += stands_alone;

    int64_t n_before = self->n_emitted;
    split_file(self, &file);
    if (file.problems.errors > 0 && stands_alone && self->n_emitted == n_before) {
        self->n_off_topic += enclosure_is_off_topic(&file);
        /* Not its name, which tomorrow's archive has too: a message closes the earlier cases of its key. */
        const char *key =
            arena_printf(arena, "part %" PRId64 " of arrival %" PRId64, n_before + 1, whole->arrival);
        splitter_emit(self, (Part){.key = str_of(key), .body = input->window});
        return;
    }
    for (size_t i = 0; i < file.problems.n; i++)
        problem_copy(&whole->problems, &file.problems.items[i]);
}

static Unpacking unpacking_of(const Flow *flow, const Message *whole)
{
    const Side *side = flow_reading_side(flow, &whole->origin);
    if (flow->kind->inputs.unpacking)
        return flow->kind->inputs.unpacking(side->settings);
    const Reading *reading = flow_reading_in(flow, side->settings);
    return reading ? unpacking_by(reading)
                   : (Unpacking){.max_file = side->max_file, .max_unzipped = side->max_file};
}

static void split_arrival(Splitter *self)
{
    Message *whole = &self->whole->message;
    if (!message_check_sends(whole, NULL))
        return;
    g_autoptr(Input) input = input_from_memory(whole->file, whole->body);
    g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_of(self->task->flow, whole), input);
    for (Input *file; (file = unpacker_next(unpacker, &whole->problems));) {
        if (file == input)
            split_file(self, whole);
        else
            split_inner_file(self, file, unpacker_file_stands_alone(unpacker));
        if (self->error || self->diverged || whole->problems.errors > 0)
            return;
    }
}

static bool run_split(const Task *task, GError **error)
{
    QueueEntry *whole = task->items;
    Message *message = &whole->message;
    if (!queue_read_body(task->hub, whole, task->arena, error))
        return false;

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) first_files = g_hash_table_new(NULL, NULL);
    Splitter splitter = {.task = task,
                         .whole = whole,
                         .context = arena_string(task->arena),
                         .first_files = first_files,
                         .arena = arena};
    split_arrival(&splitter);
    if (splitter.error)
        return fail_with(error, splitter.error);

    if (message->problems.errors > 0) {
        message->state = MESSAGE_HOSPITAL;
        if (!drop_parts(task, error) || !hub_write(task->hub, finish, &splitter, error))
            return false;
        if (splitter.refused)
            log_event(LOG_NOTE, "%s: %s cannot be read, and goes to the hospital", task->flow->name,
                      message->file);
        return true;
    }
    if (splitter.diverged || splitter.n_emitted < whole->parts)
        return drop_parts(task, error);
    message->state = splitter.n_emitted > 0 ? MESSAGE_DONE : MESSAGE_FILTERED;
    message->note = "The file holds nothing for this flow";
    return hub_write(task->hub, finish, &splitter, error);
}

static bool give_up(const Task *task, const ProblemDef *def, const char *cause, GError **error)
{
    return drop_parts(task, error) && queue_refuse(task->hub, task->items, def, cause, error);
}

bool split_find(QueueEntry *head, Task *task)
{
    static const TaskKind kind = {"messages", run_split, give_up};
    if (head->whole)
        task_fill(task, &kind, head, 1, head->message.id, head->crashes);
    return head->whole;
}
