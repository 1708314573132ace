/* Turns an arrival into its messages, in short transactions.
 *
 * The parts queue behind the whole, so none runs until the last transaction removes that. The whole counts
 * the parts that are stored, and a split that was interrupted passes over so many.
 *
 * A task that has a cache cuts all parts first and leaves them there, and each later task stores a few. So
 * the keys of a big arrival are soon known, and others can pass it. */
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

    GString *context; /* That of the last part, packed. */
    PendingParts *pending;
    size_t room;           /* So many bytes of parts may wait for the cache. */
    CachedArrival *cached; /* Or NULL. */
};

static bool check_unchanged(Tx *tx, const QueueEntry *whole)
{
    if (!queue_is_unchanged(tx, whole))
        tx_fail(tx, ERROR_STALE, "another node has taken over %s", whole->message.file);
    return !tx_failed(tx);
}

static const PendingPart *part_at(const PendingParts *pending, size_t i)
{
    return &g_array_index(pending->parts, PendingPart, i);
}

/* Where the parts end that the next transaction stores. */
static size_t end_of_commit(const PendingParts *pending)
{
    size_t end = pending->next, last = MIN(pending->parts->len, end + PARTS_A_COMMIT);
    for (size_t bytes = 0; end < last && bytes < BYTES_A_COMMIT; end++)
        bytes += part_at(pending, end)->part.body.n;
    return end;
}

static void store_some(Tx *tx, void *arg)
{
    const Splitter *self = arg;
    const PendingParts *pending = self->pending;
    const Message *whole = &self->whole->message;
    size_t end = end_of_commit(pending);
    if (!check_unchanged(tx, self->whole) || end == pending->next)
        return;
    for (size_t i = pending->next; i < end; i++)
        queue_add(tx, self->task->flow->name, whole, &part_at(pending, i)->part);
    /* A file that gets further each time is not what stops the program. */
    db_exec(tx,
            "UPDATE messages SET parts = :parts, parts_hash = :hash, "
            "crashes = CASE WHEN crashes > 0 THEN 1 ELSE 0 END WHERE id = :id",
            PARAM(parts, self->whole->parts + (int64_t)(end - pending->next)),
            PARAM(hash, (int64_t)part_at(pending, end - 1)->hash), whole->id);
}

static bool commit_some(Splitter *self, GError **error)
{
    if (!hub_write(self->task->hub, store_some, self, error))
        return false;
    size_t end = end_of_commit(self->pending);
    self->whole->parts += (int64_t)(end - self->pending->next);
    self->pending->next = end;
    return true;
}

static bool flush(Splitter *self)
{
    PendingParts *pending = self->pending;
    while (pending->next < pending->parts->len)
        if (!commit_some(self, &self->error))
            return false;
    g_array_set_size(pending->parts, 0);
    pending->next = pending->bytes = 0;
    arena_reset(pending->arena);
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
    PendingParts *pending = splitter->pending;
    Arena *arena = pending->arena;
    bool is_repeat = splitter->stands_alone && part.key.n > 0 && note_key(splitter, part.key);
    part.context.repeated_key = is_repeat ? arena_copy(arena, part.key).p : NULL;
    part.context.inner = splitter->inner;
    context_pack(&part.context, g_string_truncate(splitter->context, 0));
    Str context = str_of_string(splitter->context);

    if (splitter->cached)
        cached_arrival_add_key(splitter->cached, splitter->task->flow->kind,
                               message_fit_key(part.key, arena));
    splitter->hash = str_hash(part.body, str_hash(context, str_hash(part.key, splitter->hash)));
    if (++splitter->n_emitted <= splitter->whole->parts) {
        splitter->diverged = splitter->n_emitted == splitter->whole->parts &&
                             (int64_t)splitter->hash != splitter->whole->parts_hash;
        return !splitter->diverged;
    }
    PendingPart cut = {.part = {.key = arena_copy(arena, part.key),
                                .context = arena_copy(arena, context),
                                .body = arena_copy(arena, part.body)},
                       .hash = splitter->hash};
    g_array_append_val(pending->parts, cut);
    pending->bytes += sizeof cut + part.key.n + context.n + part.body.n;
    bool fills_commit = pending->parts->len >= PARTS_A_COMMIT || pending->bytes >= BYTES_A_COMMIT;
    return !fills_commit || pending->bytes < splitter->room || flush(splitter);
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
    enclosure_judge(tx, whole, self->pending->has_data);
    self->refused = whole->state == MESSAGE_HOSPITAL;
    if (whole->state == MESSAGE_DONE) {
        store_some(tx, arg);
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

/* Stores the parts that are left, and ends the whole. With a cache it stops after one transaction. */
static bool store_rest(Splitter *self, GError **error)
{
    PendingParts *pending = self->pending;
    while (end_of_commit(pending) < pending->parts->len) {
        if (!commit_some(self, error))
            return false;
        if (self->cached) {
            pending->body = self->whole->body;
            pending->n_stored = self->whole->parts;
            self->cached->pending = g_steal_pointer(&self->pending);
            return true;
        }
    }
    Message *whole = &self->whole->message;
    whole->state = self->whole->parts > 0 || pending->parts->len > 0 ? MESSAGE_DONE : MESSAGE_FILTERED;
    whole->note = "The file holds nothing for this flow";
    return hub_write(self->task->hub, finish, self, error);
}

static bool refuse_whole(Splitter *self, GError **error)
{
    const Task *task = self->task;
    Message *whole = &self->whole->message;
    whole->state = MESSAGE_HOSPITAL;
    if (!drop_parts(task, error) || !hub_write(task->hub, finish, self, error))
        return false;
    if (self->refused)
        log_event(LOG_NOTE, "%s: %s cannot be read, and goes to the hospital", task->flow->name, whole->file);
    return true;
}

static bool cut_and_store(Splitter *self, GError **error)
{
    const Task *task = self->task;
    if (!queue_read_body(task->hub, self->whole, task->arena, error))
        return false;
    self->context = arena_string(task->arena);
    self->first_files = arena_table_by(task->arena, NULL, NULL);
    split_arrival(self);
    self->pending->has_data = self->n_emitted > self->n_off_topic;

    if (self->error)
        return fail_with(error, self->error);
    if (self->whole->message.problems.errors > 0)
        return refuse_whole(self, error);
    if (self->diverged || self->n_emitted < self->whole->parts)
        return drop_parts(task, error);
    return store_rest(self, error);
}

static PendingParts *take_cached_parts(CachedArrival *cached, const QueueEntry *whole)
{
    const PendingParts *pending = cached ? cached->pending : NULL;
    bool fit = pending && pending->body == whole->body && pending->n_stored == whole->parts;
    return fit ? g_steal_pointer(&cached->pending) : NULL;
}

static bool run_split(const Task *task, GError **error)
{
    QueueEntry *whole = task->items;
    int64_t arrival = whole->message.arrival;
    /* What has crashed may have done so for want of memory. */
    SplitCache *cache = task->crashes == 0 ? task->cache : NULL;
    Splitter self = {.task = task, .whole = whole};
    self.cached = cache ? split_cache_find(cache, arrival) : NULL;
    self.pending = take_cached_parts(self.cached, whole);

    bool ran;
    if (self.pending) {
        ran = store_rest(&self, error);
    } else {
        self.pending = pending_parts_new();
        if (cache) {
            self.cached = split_cache_start(cache, arrival);
            self.room = split_cache_room(cache);
        }
        ran = cut_and_store(&self, error);
    }

    /* Keys that were cut short must not pass for all that it has. */
    bool is_sound = ran && (!self.pending || whole->message.state == MESSAGE_DONE);
    if (task->cache && (!is_sound || !cache))
        split_cache_forget(task->cache, arrival);
    pending_parts_free(self.pending);
    return ran;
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
