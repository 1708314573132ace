/* `route` and `rules show`. */
#include "base/builtin.h"
#include "base/file.h"
#include "base/input.h"
#include "flow/route/pass.h"
#include "flow/route/route.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const char *out;
    bool json;
} Flags;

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
static bool check_files(const Call *call, PassRun *run, GError **error)
{
    for (size_t i = 0; i < call->n_operands; i++) {
        const char *path = call->operands[i];
        if (!pass_claim_output_name(run, path, error) || !check_readable(path, error))
            return false;
        for (size_t topic = 0; topic < run->rules->topics.n; topic++)
            if (is_same_file(path, pass_output_path(run, path, topic, call->arena)))
                return fail(error, ERROR_SETUP, "%s would be replaced by its output; choose another --out",
                            path);
    }
    return true;
}

static ExitStatus route(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    PassRun run = {.rules = call->settings,
                   .out = flags->out,
                   .json = flags->json,
                   .arena = call->arena,
                   .inputs = arena_table(call->arena)};
    if (!check_files(call, &run, error) || !folder_make(flags->out, true, error))
        return EXIT_WRONG;
    fputs(flags->json ? "{\"problems\": [" : "", stdout);
    for (size_t i = 0; i < call->n_operands; i++)
        if (!pass_over_file(&run, call->operands[i], error))
            return EXIT_WRONG;
    PassCounts counts = run.counts;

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
    .run = route,
};

static ExitStatus show_rules(const Call *call, GError **error)
{
    return exit_fine_if(builtin_yaml_print("rules", call->operands[0], error));
}

const Command rules_show_command = {
    .name = "rules show",
    .operands = "NAME",
    .summary = "Print a built-in rule file for routing, to start your own from",
    .example = "crossdock rules show order > transfers.yaml",
    .run = show_rules,
};
