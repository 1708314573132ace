/* `route`. A file's outputs and its list of problems are spooled until its end shows that it is sound. */
#include "base/progress.h"
#include "flow/route/route.h"
#include "flow/route/router.h"
#include "flow/route/spool.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const char *out;
    bool json;
} Flags;

typedef struct {
    int64_t published, filtered, refused, dropped_lines, problems;
} Counts;

/* The work on one file. */
typedef struct {
    const RouteRules *rules;
    const Flags *flags;
    Arena *arena, *scratch;
    Input *input;
    Progress progress;
    PayloadReader *reader;

    Envelope envelope;
    Spool **topics, *problems;
    Counts counts; /* Those of earlier files included. */
    GError *error;
} Pass;

static void tell(Pass *self, const Problems *problems)
{
    GString *out = self->problems->pending;
    for (size_t i = 0; i < problems->n; i++, self->counts.problems++)
        if (self->flags->json)
            problem_append_json(&problems->items[i], g_string_append(out, self->counts.problems ? ", " : ""));
        else
            problem_describe(&problems->items[i], out);
}

static bool publish(Pass *self, const Verdict *verdict, const Share *share)
{
    Spool **spool = &self->topics[share->facility->topic];
    if (!*spool) {
        *spool = spool_new(self->flags->out, self->arena);
        string_append((*spool)->pending, str_of_string(self->envelope.head));
    }
    verdict_append((*spool)->pending, verdict, share);
    self->counts.published++;
    return spool_drain(*spool, &self->error);
}

static bool route_one(const RibMessage *message, void *user)
{
    Pass *self = user;
    arena_reset(self->scratch);
    Verdict verdict = route_message(self->rules, self->reader, message,
                                    (Place){self->input->name, message->line}, self->scratch);
    for (size_t i = 0; i < verdict.shares.n; i++)
        if (!publish(self, &verdict, &verdict.shares.items[i]))
            return false;
    self->counts.refused += verdict.problems.errors > 0;
    self->counts.filtered += verdict.problems.errors == 0 && verdict.shares.n == 0;
    self->counts.dropped_lines += (int64_t)verdict.n_dropped;
    tell(self, &verdict.problems);
    progress_show(&self->progress, self->input->offset);
    return spool_drain(self->problems, &self->error);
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
    g_autoptr(Arena) scratch = arena_new();
    Pass pass = {rules,
                 flags,
                 arena,
                 scratch,
                 input,
                 progress_start(path, input->size),
                 payload_reader_new(rules, arena),
                 .topics = arena_make(arena, Spool *, rules->topics.n),
                 .problems = spool_new(flags->out, arena),
                 .counts = *counts};
    Problems refusal = {.arena = arena};
    bool sound = envelope_read(input, rules->max_message, &pass.envelope, route_one, &pass, &refusal);
    progress_end(&pass.progress);
    if (pass.error)
        return fail_with(error, pass.error);
    if (input->error && !error_is(input->error, ERROR_REFUSED))
        return fail_with(error, g_error_copy(input->error));

    if (!sound) {
        pass.counts = *counts;
        pass.counts.refused++;
        pass.problems = spool_new(flags->out, arena);
        tell(&pass, &refusal);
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
