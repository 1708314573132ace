#include "flow/air/commands.h"

#include "base/file.h"
#include "flow/air/findings.h"

typedef struct {
    bool json;
    const char *out;
} Flags;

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

/* air check */

static ExitStatus run_check(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Findings findings = {0};
    if (!read_files(call, INTAKE_COUNT, &findings, error))
        return EXIT_WRONG;
    findings_print(&findings, call, flags->json, NULL);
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
    .flags = SHAPE(Flags, JSON_FLAG),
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

static int compare_keys(const void *a, const void *b)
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
    list_sort(&houses, compare_keys);
    for (size_t first = 0, end = 0; first < houses.n; first = end) {
        Str master = key_master(&houses.items[first].key);
        while (end < houses.n && str_equal(key_master(&houses.items[end].key), master))
            end++;
        if (!write_master(call, houses.items + first, end - first, &findings, error))
            return EXIT_WRONG;
    }
    findings_print(&findings, call, flags->json, flags->out);
    return findings.problems.errors > 0 || findings.written.n < houses.n ? EXIT_REFUSED : EXIT_FINE;
}

const Command air_fhl_command = {
    .name = "air fhl",
    .operands = "FILE...",
    .summary = "Write an FHL message for each complete house",
    .details = "A master's totals are the sum over its houses in these files, so name all of them.\n"
               "Exits 1 if any house gets no FHL.",
    .example = "crossdock air fhl examples/air/manifest.txt --out fhl --fhl-version 5",
    .flags = SHAPE(Flags,
                   FIELD(Flags, out, FIELD_PATH, .required = true,
                         .help = "The folder to write PREFIX-SERIAL_HOUSE.fhl to"),
                   JSON_FLAG),
    .settings = &air_rules_shape,
    .kind = "air",
    .run = run_fhl,
};
