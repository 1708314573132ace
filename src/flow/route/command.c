/* `route`. A file's outputs and its list of problems are spooled until its end shows that it is sound. */
#include "base/conveyor.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "flow/route/route.h"
#include "flow/route/router.h"
#include "flow/route/spool.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { BATCH_SIZE = 64 * 1024, MOST_IN_FLIGHT = 4 << 20 };

typedef struct {
    const char *out;
    bool json;
} Flags;

typedef struct {
    int64_t published, filtered, refused, dropped_lines, problems;
} Counts;

/* Some messages, and what comes of them. */
typedef struct {
    Arena *arena;
    LIST_OF(RibMessage) messages;
    size_t size;
    GString **topics;
    GString *told; /* Its problems. */
    Counts counts;
} Batch;

/* What each core needs. */
typedef struct {
    Arena *arena, *scratch;
    PayloadReader *reader;
} Desk;

/* The work on one file. Its envelope is read by one thread, and its payloads by all. */
typedef struct {
    const RouteRules *rules;
    const Flags *flags;
    Arena *arena;
    Input *input;
    Progress progress;
    Desk *desks;
    Conveyor *conveyor;
    Batch *filling;
    size_t in_flight;

    Envelope envelope;
    Spool **topics, *problems;
    Counts counts; /* Those of earlier files included. */
    GError *error;
} Pass;

static void describe(const Flags *flags, const Problem *problem, bool first, GString *out)
{
    if (flags->json)
        problem_append_json(problem, g_string_append(out, first ? "" : ", "));
    else
        problem_describe(problem, out);
}

static void route_one(const Pass *self, const Desk *desk, const RibMessage *message, Batch *batch)
{
    Verdict verdict = route_message(self->rules, desk->reader, message,
                                    (Place){self->input->name, message->line}, desk->scratch);
    for (size_t i = 0; i < verdict.shares.n; i++)
        verdict_append(batch->topics[verdict.shares.items[i].facility->topic], &verdict,
                       &verdict.shares.items[i]);
    batch->counts.published += (int64_t)verdict.shares.n;
    batch->counts.refused += verdict.problems.errors > 0;
    batch->counts.filtered += verdict.problems.errors == 0 && verdict.shares.n == 0;
    batch->counts.dropped_lines += (int64_t)verdict.n_dropped;
    for (size_t i = 0; i < verdict.problems.n; i++, batch->counts.problems++)
        describe(self->flags, &verdict.problems.items[i], batch->counts.problems == 0, batch->told);
    arena_reset(desk->scratch);
}

static void route_batch(void *user, void *item, size_t worker)
{
    const Pass *self = user;
    Batch *batch = item;
    Desk *desk = &self->desks[worker];
    desk->reader = desk->reader ? desk->reader : payload_reader_new(self->rules, desk->arena);
    for (size_t i = 0; i < batch->messages.n; i++)
        route_one(self, desk, &batch->messages.items[i], batch);
}

static void spool_batch(Pass *self, const Batch *batch)
{
    for (size_t i = 0; i < self->rules->topics.n && !self->error; i++) {
        if (batch->topics[i]->len == 0)
            continue;
        if (!self->topics[i]) {
            self->topics[i] = spool_new(self->flags->out, self->arena);
            string_append(self->topics[i]->pending, str_of_string(self->envelope.head));
        }
        string_append(self->topics[i]->pending, str_of_string(batch->topics[i]));
        spool_drain(self->topics[i], &self->error);
    }
    Counts *counts = &self->counts;
    if (self->flags->json && counts->problems > 0 && batch->counts.problems > 0)
        g_string_append(self->problems->pending, ", ");
    string_append(self->problems->pending, str_of_string(batch->told));
    *counts =
        (Counts){counts->published + batch->counts.published, counts->filtered + batch->counts.filtered,
                 counts->refused + batch->counts.refused, counts->dropped_lines + batch->counts.dropped_lines,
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
    Batch *batch = self->filling = self->filling ? self->filling : batch_new(self->rules->topics.n);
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
    self->desks = arena_make(self->arena, Desk, parallel_width());
    for (size_t i = 0; i < parallel_width(); i++)
        self->desks[i] = (Desk){arena_own(self->arena, arena_new(), (GDestroyNotify)arena_free),
                                arena_own(self->arena, arena_new(), (GDestroyNotify)arena_free)};
    self->conveyor = conveyor_new(route_batch, self);
    bool sound =
        envelope_read(self->input, self->rules->max_message, &self->envelope, take_message, self, refusal);
    if (self->filling)
        send_off(self);
    while (finish_oldest(self))
        continue;
    g_clear_pointer(&self->conveyor, conveyor_free);
    progress_end(&self->progress);
    return sound;
}

static const char *output_name(const char *path, Arena *arena)
{
    return g_str_equal(path, "-") ? "stdin.xml" : arena_own(arena, g_path_get_basename(path), g_free);
}

static const char *output_path(const Call *call, const char *path, size_t topic)
{
    return arena_printf(call->arena, "%s/%s/%s", ((const Flags *)call->flags)->out,
                        ((const RouteRules *)call->settings)->topics.items[topic].p,
                        output_name(path, call->arena));
}

static bool save_topics(const Call *call, const Pass *self, GError **error)
{
    for (size_t i = 0; i < self->rules->topics.n; i++) {
        if (!self->topics[i])
            continue;
        string_append(self->topics[i]->pending, str_of_string(self->envelope.tail));
        if (!spool_save(self->topics[i], output_path(call, self->input->name, i), error))
            return false;
    }
    return true;
}

static bool route_file(const Call *call, const char *path, Counts *counts, GError **error)
{
    const RouteRules *rules = call->settings;
    const Flags *flags = call->flags;
    g_autoptr(Input) input = input_open(path, rules->max_file, error);
    if (!input)
        return false;
    g_autoptr(Arena) arena = arena_new();
    Pass pass = {rules,
                 flags,
                 arena,
                 input,
                 progress_start(path, input->size),
                 .topics = arena_make(arena, Spool *, rules->topics.n),
                 .problems = spool_new(flags->out, arena),
                 .counts = *counts};
    Problems refusal = {.arena = arena};
    bool sound = route_all(&pass, &refusal);
    if (pass.error)
        return fail_with(error, pass.error);
    if (input->error && !error_is(input->error, ERROR_REFUSED))
        return fail_with(error, g_error_copy(input->error));

    if (!sound) {
        pass.counts = *counts;
        pass.counts.refused++;
        pass.problems = spool_new(flags->out, arena);
        for (size_t i = 0; i < refusal.n; i++)
            describe(flags, &refusal.items[i], pass.counts.problems++ == 0, pass.problems->pending);
    }
    *counts = pass.counts;
    return (!sound || save_topics(call, &pass, error)) && spool_print(pass.problems, error);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* A pipe is not tried, since it can be opened only once. */
static bool check_readable(const char *path, GError **error)
{
    struct stat status;
    if (g_str_equal(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        return true;
    g_autoptr(Input) input = input_open(path, INT64_MAX, error);
    return input != NULL;
}

/* Before any work, so that a wrong call changes nothing. */
static bool check_files(const Call *call, GError **error)
{
    const RouteRules *rules = call->settings;
    GHashTable *named = arena_table(call->arena);
    for (size_t i = 0; i < call->n_operands; i++) {
        const char *path = call->operands[i], *name = output_name(path, call->arena);
        const char *other = g_hash_table_lookup(named, name);
        if (other)
            return fail(error, ERROR_SETUP, "%s and %s would both be written as %s; rename one", other, path,
                        name);
        g_hash_table_insert(named, (void *)name, (void *)path);
        if (!check_readable(path, error))
            return false;
        for (size_t topic = 0; topic < rules->topics.n; topic++)
            if (is_same_file(path, output_path(call, path, topic)))
                return fail(error, ERROR_SETUP, "%s would be replaced by its output; choose another --out",
                            path);
    }
    return true;
}

static ExitStatus run(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    if (!check_files(call, error) || !folder_make(flags->out, true, error))
        return EXIT_WRONG;
    fputs(flags->json ? "{\"problems\": [" : "", stdout);
    Counts counts = {0};
    for (size_t i = 0; i < call->n_operands; i++)
        if (!route_file(call, call->operands[i], &counts, error))
            return EXIT_WRONG;

    if (flags->json)
        printf("], \"published\": %" PRId64 ", \"filtered\": %" PRId64 ", \"refused\": %" PRId64
               ", \"dropped_lines\": %" PRId64 "}\n",
               counts.published, counts.filtered, counts.refused, counts.dropped_lines);
    else
        printf("%" PRId64 " published, %" PRId64 " filtered, %" PRId64 " refused, %" PRId64
               " dropped line%s.\n",
               counts.published, counts.filtered, counts.refused, counts.dropped_lines,
               plural(counts.dropped_lines));
    return counts.refused > 0 ? EXIT_REFUSED : EXIT_FINE;
}

const Command route_command = {
    .name = "route",
    .operands = "FILE...",
    .summary = "Split Oracle Retail (RIB) messages by warehouse",
    .details =
        "Writes OUT/TOPIC/FILE, and lists each message that is refused or filtered and each line that is\n"
        "dropped. Exits 1 if anything was refused. A file that is not well-formed gives no output.",
    .example = "crossdock route examples/route/in/*.xml -c examples/route/crossdock.yaml --out routed\n"
               "crossdock route orders.xml --rules order --facilities '{10: 1, 20: 2}' --out routed",
    .flags =
        SHAPE(Flags, FIELD(Flags, out, FIELD_PATH, .required = true, .help = "The folder for the topics"),
              FIELD(Flags, json, FIELD_BOOL, .help = "Report as JSON")),
    .settings = &route_rules_shape,
    .kind = "route",
    .run = run,
};
