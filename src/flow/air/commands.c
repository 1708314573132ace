#include "flow/air/commands.h"

#include "base/file.h"
#include "flow/air/intake.h"
#include "ops/json.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    bool json;
    const char *out;
} Flags;

/* What a command found in its files. */
typedef struct {
    Intake *intake;
    Problems problems;
    Tally tally;
    Strs written;
} Findings;

static bool read_files(const Call *call, IntakeMode mode, Findings *findings, GError **error)
{
    const AirRules *rules = call->settings;
    findings->problems.arena = call->arena;
    findings->intake = intake_new(rules, mode, call->arena, &findings->problems);
    for (size_t i = 0; i < call->n_operands; i++) {
        g_autoptr(Input) input = input_open(call->operands[i], rules->reading.max_file, error);
        if (!input)
            return false;
        Progress progress = progress_start(input->name, input->size);
        intake_read(findings->intake, input, &progress);
        progress_end(&progress);
        if (input->error && !error_is(input->error, ERROR_REFUSED))
            return fail_with(error, g_error_copy(input->error));
    }
    findings->tally = intake_tally(findings->intake);
    return true;
}

/* Reporting */

static int compare_places(const void *a, const void *b, void *file_ranks)
{
    const Problem *left = a;
    const Problem *right = b;
    if (!g_str_equal(left->file, right->file))
        return GPOINTER_TO_INT(g_hash_table_lookup(file_ranks, left->file)) -
               GPOINTER_TO_INT(g_hash_table_lookup(file_ranks, right->file));
    return (left->line > right->line) - (left->line < right->line);
}

/* By file and line. The sort is stable, so a line's problems stay in the order of its fields. */
static void sort_problems(const Call *call, Problems *problems)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < call->n_operands; i++)
        g_hash_table_insert(ranks, (char *)call->operands[i], GINT_TO_POINTER(i + 1));
    g_qsort_with_data(problems->items, (int)problems->n, sizeof(Problem), compare_places, ranks);
}

static json_t *replies_to_json(Replies replies)
{
    json_t *array = json_array();
    for (const Reply *reply = replies.items; reply < replies.items + replies.n; reply++)
        json_array_append_new(array,
                              json_pack("{ss ss ss}", "key", reply->key.text, "status",
                                        reply->rejected ? "rejected" : "received", "text", reply->reason));
    return array;
}

static void print_member(const char *name, json_t *value)
{
    printf(", \"%s\": ", name);
    json_dumpf(value, stdout, 0);
    json_decref(value);
}

/* There may be a million problems, so they are not made into a tree first. */
static void print_json(const Findings *findings, const Flags *flags)
{
    const Tally *tally = &findings->tally;
    printf("{\"records\": %" PRId64 ", \"houses\": {\"complete\": %" PRId64 ", \"incomplete\": %" PRId64
           ", \"rejected\": %" PRId64 "}, \"problems\": [",
           tally->records, tally->complete, tally->incomplete, tally->rejected);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < findings->problems.n; i++) {
        problem_append_json(&findings->problems.items[i], g_string_assign(text, i > 0 ? ", " : ""));
        fputs(text->str, stdout);
    }
    putchar(']');
    Replies replies = intake_replies(findings->intake);
    if (replies.n > 0)
        print_member("replies", replies_to_json(replies));
    if (flags->out)
        print_member("written", json_texts(findings->written));
    puts("}");
}

static void print_text(const Findings *findings, const Flags *flags)
{
    const Problems *problems = &findings->problems;
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < problems->n; i++) {
        problem_describe(&problems->items[i], g_string_truncate(line, 0));
        fputs(line->str, stdout);
    }

    Replies replies = intake_replies(findings->intake);
    for (size_t i = 0; i < replies.n; i++)
        printf("The airline %s %s: %s\n", replies.items[i].rejected ? "rejected" : "received",
               replies.items[i].key.text, replies.items[i].reason);

    const Tally *tally = &findings->tally;
    int64_t errors = (int64_t)problems->errors;
    int64_t warnings = (int64_t)problems->n - errors;
    printf("%" PRId64 " record%s. Houses: %" PRId64 " complete, %" PRId64 " incomplete, %" PRId64
           " rejected. "
           "%" PRId64 " error%s, %" PRId64 " warning%s.\n",
           tally->records, plural(tally->records), tally->complete, tally->incomplete, tally->rejected,
           errors, plural(errors), warnings, plural(warnings));
    if (flags->out)
        printf("Wrote %zu FHL%s to %s.\n", findings->written.n, plural((int64_t)findings->written.n),
               flags->out);
}

static void print_findings(const Call *call, Findings *findings)
{
    const Flags *flags = call->flags;
    sort_problems(call, &findings->problems);
    if (flags->json)
        print_json(findings, flags);
    else
        print_text(findings, flags);
}

/* air check */

static ExitStatus run_check(const Call *call, GError **error)
{
    Findings findings = {0};
    if (!read_files(call, INTAKE_COUNT, &findings, error))
        return EXIT_WRONG;
    print_findings(call, &findings);
    return findings.problems.errors > 0 ? EXIT_REFUSED : EXIT_FINE;
}

#define JSON_FLAG FIELD(Flags, json, FIELD_BOOL, .help = "Report as JSON")

const Command air_check_command = {
    .name = "air check",
    .operands = "FILE...",
    .summary = "Check air manifests, FHL messages and airlines' replies",
    .details = "Reports every problem, and counts the complete, incomplete and rejected houses.\n"
               "A house's records may be spread over the files. Warnings alone exit 0.",
    .example = "crossdock air check examples/air/mistakes.txt",
    .flags = &(const Shape){sizeof(Flags), (const Field[]){JSON_FLAG, {0}}},
    .settings = &air_rules_shape,
    .kind = "air",
    .run = run_check,
};

/* air fhl */

static bool write_master(const Call *call, const House *houses, size_t n, Findings *findings, GError **error)
{
    const AirRules *rules = call->settings;
    const Flags *flags = call->flags;
    g_autoptr(Arena) scratch = arena_new();
    Master master = master_add_up(houses, n);
    bool master_fits = fhl_check_master(&master, &findings->problems);

    for (const House *house = houses; house < houses + n; house++, arena_reset(scratch)) {
        if (house_lacks(house, rules->required))
            continue;
        Str fhl = fhl_write(house, &master, rules->fhl_version, scratch, &findings->problems);
        if (fhl.n == 0 || !master_fits)
            continue;
        const char *name = arena_printf(call->arena, "%s.fhl", house->key.text);
        if (!file_write(arena_printf(scratch, "%s/%s", flags->out, name), fhl, false, error))
            return false;
        list_add(call->arena, &findings->written, str_of(name));
    }
    return true;
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *user)
{
    return strcmp(((const House *)a)->key.text, ((const House *)b)->key.text);
}

static ExitStatus run_fhl(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Findings findings = {0};
    if (!read_files(call, INTAKE_KEEP, &findings, error) || !folder_make(flags->out, true, error))
        return EXIT_WRONG;

    Houses houses = intake_houses(findings.intake);
    g_qsort_with_data(houses.items, (int)houses.n, sizeof(House), compare_keys, NULL);
    for (size_t first = 0, end = 0; first < houses.n; first = end) {
        Str master = key_master(&houses.items[first].key);
        while (end < houses.n && str_equal(key_master(&houses.items[end].key), master))
            end++;
        if (!write_master(call, houses.items + first, end - first, &findings, error))
            return EXIT_WRONG;
    }
    print_findings(call, &findings);
    return findings.problems.errors > 0 || findings.written.n < houses.n ? EXIT_REFUSED : EXIT_FINE;
}

static const Field FHL_FLAGS[] = {
    FIELD(Flags, out, FIELD_PATH, .required = true, .help = "The folder to write PREFIX-SERIAL_HOUSE.fhl to"),
    JSON_FLAG,
    {0},
};

const Command air_fhl_command = {
    .name = "air fhl",
    .operands = "FILE...",
    .summary = "Write an FHL message for each complete house",
    .details = "A master's totals are the sum over its houses in these files, so name all of them.\n"
               "Exits 1 if any house gets no FHL.",
    .example = "crossdock air fhl examples/air/manifest.txt --out fhl --fhl-version 5",
    .flags = &(const Shape){sizeof(Flags), FHL_FLAGS},
    .settings = &air_rules_shape,
    .kind = "air",
    .run = run_fhl,
};
