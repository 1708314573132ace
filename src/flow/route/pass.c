#include "flow/route/pass.h"

#include "base/conveyor.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "flow/route/rules/envelope.h"
#include "flow/route/rules/router.h"
#include "flow/route/spool.h"

enum { BATCH_SIZE = 64 * 1024, MOST_IN_FLIGHT = 4 << 20 };

/* Some messages, and what comes of them. */
typedef struct {
    Arena *arena;
    LIST_OF(RibMessage) messages;
    size_t size;
    GString **topics;
    GString *told; /* Its problems. */
    PassCounts counts;
} Batch;

/* What each core needs. */
typedef struct {
    Arena *arena, *scratch;
    PayloadReader *reader;
} Core;

/* The work on one file. Its envelope is read by one thread, and its payloads by all. */
typedef struct {
    const PassRun *run;
    Arena *arena;
    Input *input;
    Progress progress;
    Core *cores;
    Conveyor *conveyor;
    Batch *filling;
    size_t in_flight;

    Envelope envelope;
    Spool **topics, *problems;
    PassCounts counts; /* Those of earlier files included. */
    GError *error;
} Pass;

static void describe(const PassRun *run, const Problem *problem, bool first, GString *out)
{
    if (run->json)
        problem_append_json(problem, g_string_append(out, first ? "" : ", "));
    else
        problem_describe(problem, out);
}

static void route_one(const Pass *self, const Core *core, const RibMessage *message, Batch *batch)
{
    RouterVerdict verdict = router_decide(self->run->rules, core->reader, message,
                                          (Place){self->input->name, message->line}, core->scratch);
    for (size_t i = 0; i < verdict.shares.n; i++)
        router_append_share(batch->topics[verdict.shares.items[i].facility->topic], &verdict,
                            &verdict.shares.items[i]);
    batch->counts.published += (int64_t)verdict.shares.n;
    batch->counts.refused += verdict.problems.errors > 0;
    batch->counts.filtered += verdict.problems.errors == 0 && verdict.shares.n == 0;
    batch->counts.dropped_lines += (int64_t)verdict.n_dropped;
    for (size_t i = 0; i < verdict.problems.n; i++, batch->counts.problems++)
        describe(self->run, &verdict.problems.items[i], batch->counts.problems == 0, batch->told);
    arena_reset(core->scratch);
}

static void route_batch(void *user, void *item, size_t worker)
{
    const Pass *self = user;
    Batch *batch = item;
    Core *core = &self->cores[worker];
    core->reader = core->reader ? core->reader : payload_reader_new(self->run->rules, core->arena);
    for (size_t i = 0; i < batch->messages.n; i++)
        route_one(self, core, &batch->messages.items[i], batch);
}

static void spool_batch(Pass *self, const Batch *batch)
{
    for (size_t i = 0; i < self->run->rules->topics.n && !self->error; i++) {
        if (batch->topics[i]->len == 0)
            continue;
        if (!self->topics[i]) {
            self->topics[i] = spool_new(self->run->out, self->arena);
            string_append(self->topics[i]->pending, str_of_string(self->envelope.head));
        }
        string_append(self->topics[i]->pending, str_of_string(batch->topics[i]));
        spool_drain(self->topics[i], &self->error);
    }
    PassCounts *counts = &self->counts;
    if (self->run->json && counts->problems > 0 && batch->counts.problems > 0)
        g_string_append(self->problems->pending, ", ");
    string_append(self->problems->pending, str_of_string(batch->told));
    *counts = (PassCounts){counts->published + batch->counts.published,
                           counts->filtered + batch->counts.filtered, counts->refused + batch->counts.refused,
                           counts->dropped_lines + batch->counts.dropped_lines,
                           counts->problems + batch->counts.problems};
    if (!self->error)
        spool_drain(self->problems, &self->error);
}

/* Returns false if there was none. */
static bool finish_oldest(Pass *self)
{
    Batch *batch = conveyor_take(self->conveyor);
    if (!batch)
        return false;
    spool_batch(self, batch);
    self->in_flight -= batch->size;
    arena_free(batch->arena);
    return true;
}

static Batch *batch_new(size_t n_topics)
{
    Arena *arena = arena_new();
    Batch *batch = arena_make(arena, Batch, 1);
    *batch = (Batch){arena, .topics = arena_make(arena, GString *, n_topics), .told = arena_string(arena)};
    for (size_t i = 0; i < n_topics; i++)
        batch->topics[i] = arena_string(arena);
    return batch;
}

static void send_off(Pass *self)
{
    self->in_flight += self->filling->size;
    if (conveyor_put(self->conveyor, g_steal_pointer(&self->filling)))
        finish_oldest(self);
    while (self->in_flight > MOST_IN_FLIGHT)
        finish_oldest(self);
}

static bool take_message(const RibMessage *message, void *user)
{
    Pass *self = user;
    Batch *batch = self->filling = self->filling ? self->filling : batch_new(self->run->rules->topics.n);
    RibMessage copy = rib_copy(message, batch->arena);
    list_add(batch->arena, &batch->messages, copy);
    batch->size += message->text.n + message->payload.n + sizeof copy;
    if (batch->size >= BATCH_SIZE) {
        send_off(self);
        progress_show(&self->progress, self->input->offset);
    }
    return !self->error;
}

static bool route_all(Pass *self, Problems *refusal)
{
    self->cores = arena_make(self->arena, Core, parallel_width());
    for (size_t i = 0; i < parallel_width(); i++)
        self->cores[i] = (Core){arena_child(self->arena), arena_child(self->arena)};
    self->conveyor = conveyor_new(route_batch, self);
    bool sound = envelope_read(self->input, self->run->rules->max_message, &self->envelope, take_message,
                               self, refusal);
    if (self->filling)
        send_off(self);
    while (finish_oldest(self))
        continue;
    g_clear_pointer(&self->conveyor, conveyor_free);
    progress_end(&self->progress);
    return sound;
}

const char *pass_output_name(const char *path, Arena *arena)
{
    if (g_str_equal(path, "-"))
        return "stdin.xml";
    char *name = arena_own(arena, g_path_get_basename(path), g_free);
    if (g_str_has_suffix(name, ".gz") && name[0] != '.')
        name[strlen(name) - strlen(".gz")] = '\0';
    return name;
}

Unpacking route_unpacking(const RouteRules *rules)
{
    return (Unpacking){.max_file = rules->max_file, .max_unzipped = rules->max_unzipped};
}

bool pass_claim_output_name(PassRun *run, const char *path, GError **error)
{
    const char *name = pass_output_name(path, run->arena), *other = g_hash_table_lookup(run->inputs, name);
    if (other)
        return fail(error, ERROR_SETUP, "%s and %s would both be written as %s; rename one", other, path,
                    name);
    g_hash_table_insert(run->inputs, (void *)name, (void *)arena_strdup(run->arena, path));
    return true;
}

const char *pass_output_path(const PassRun *run, const char *path, size_t topic, Arena *arena)
{
    return arena_printf(arena, "%s/%s/%s", run->out, run->rules->topics.items[topic].p,
                        pass_output_name(path, arena));
}

static bool save_topics(const Pass *self, GError **error)
{
    for (size_t i = 0; i < self->run->rules->topics.n; i++) {
        if (!self->topics[i])
            continue;
        string_append(self->topics[i]->pending, str_of_string(self->envelope.tail));
        if (!spool_save(self->topics[i], pass_output_path(self->run, self->input->name, i, self->arena),
                        error))
            return false;
    }
    return true;
}

static bool print_refusal(PassRun *run, const Problems *refusal, GError **error)
{
    Spool *told = spool_new(run->out, refusal->arena);
    run->counts.refused++;
    for (size_t i = 0; i < refusal->n; i++)
        describe(run, &refusal->items[i], run->counts.problems++ == 0, told->pending);
    return spool_print(told, error);
}

static bool pass_over_input(PassRun *run, Input *input, GError **error)
{
    const RouteRules *rules = run->rules;
    g_autoptr(Arena) arena = arena_new();
    Pass pass = {run,
                 arena,
                 input,
                 progress_start(input->name, input->size),
                 .topics = arena_make(arena, Spool *, rules->topics.n),
                 .problems = spool_new(run->out, arena),
                 .counts = run->counts};
    Problems refusal = {.arena = arena};
    bool sound = route_all(&pass, &refusal);
    if (pass.error)
        return fail_with(error, pass.error);
    if (input->error && !error_is(input->error, ERROR_REFUSED))
        return fail_with(error, g_error_copy(input->error));

    if (!sound)
        return print_refusal(run, &refusal, error);
    run->counts = pass.counts;
    return save_topics(&pass, error) && spool_print(pass.problems, error);
}

bool pass_over_file(PassRun *run, const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, run->rules->max_file, error);
    if (!input)
        return false;
    Problems refusal = {.arena = run->arena};
    g_autoptr(Unpacker) unpacker = unpacker_new(route_unpacking(run->rules), input);
    for (Input *file; (file = unpacker_next(unpacker, &refusal));) {
        bool has_own_name = !g_str_equal(file->name, path);
        if ((has_own_name && !pass_claim_output_name(run, file->name, error)) ||
            !pass_over_input(run, file, error))
            return false;
    }
    return refusal.n == 0 || print_refusal(run, &refusal, error);
}
