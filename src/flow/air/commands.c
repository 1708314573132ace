#include "flow/air/commands.h"

#include "base/clock.h"
#include "base/file.h"
#include "flow/air/findings.h"
#include "format/archive/unpack.h"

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
        g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(&rules->reading), input);
        for (Input *file; (file = unpacker_next(unpacker, &findings->problems));) {
            Progress progress = progress_start(file->name, file->size);
            intake_read(findings->intake, file, &progress);
            progress_end(&progress);
        }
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

static const ProblemDef SHORT_MASTER = {"short-master",
                                        "Mend that, or set `short_masters: send` to write them as they are."};

/* Whether no house is missing from the master's totals, or that is allowed. If not, adds an error. */
static bool check_missing(const AirRules *rules, const Houses *houses, const Strs *refused,
                          const House *waiting, Problems *problems)
{
    Arena *arena = problems->arena;
    MissingHouses missing = missing_find(houses, &(Strs){0}, refused, arena);
    if (missing.n == 0 || rules->short_masters == SHORT_MASTERS_SEND)
        return true;
    const HouseOrigin *origin = &waiting->records.items[0].origin;
    problem_add(problems, &SHORT_MASTER, (Place){.file = origin->file, .line = origin->line},
                "Master %.*s gets no FHLs, since its totals lack %s.", STR_ARG(key_master(&waiting->key)),
                missing_describe(&missing, arena));
    return false;
}

/* Whether FHLs can tell of the master. Nothing is asked of one that no FHL would tell of. */
static bool check_master(const AirRules *rules, const Master *master, const Houses *houses,
                         const Strs *refused, Problems *problems)
{
    for (const House *house = houses->items; house < houses->items + houses->n; house++) {
        if (house_lacks(house, rules->required) || !fhl_needs_master(house))
            continue;
        bool has_route = master_check_route(master, houses->items, houses->n, problems);
        bool fits = fhl_check_master(master, problems);
        return check_missing(rules, houses, refused, house, problems) && has_route && fits;
    }
    return true;
}

/* `refused` are the numbers of the master's houses that did not load. */
static bool write_master(const Call *call, const Houses *houses, const Strs *refused, Findings *findings,
                         GError **error)
{
    const AirRules *rules = call->settings;
    const Flags *flags = call->flags;
    g_autoptr(Arena) scratch = arena_new();
    Master master = master_add_up(houses->items, houses->n);
    bool master_is_sound = check_master(rules, &master, houses, refused, &findings->problems);

    for (const House *house = houses->items; house < houses->items + houses->n;
         house++, arena_reset(scratch)) {
        if (house_lacks(house, rules->required))
            continue;
        Str fhl = fhl_write(house, &master, rules->fhl_version, scratch, &findings->problems);
        if (fhl.n == 0 || (!master_is_sound && fhl_needs_master(house)))
            continue;
        const char *name = arena_printf(call->arena, "%s.fhl", house->key.text);
        fhl = type_b_wrap(type_b_header(&rules->type_b, clock_now(), scratch), fhl, scratch);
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
    RefusedNumbers *refused = missing_refused_by_master(intake_refusals(findings.intake), call->arena);
    for (size_t first = 0, end = 0; first < houses.n; first = end) {
        Str master = key_master(&houses.items[first].key);
        while (end < houses.n && str_equal(key_master(&houses.items[end].key), master))
            end++;
        Houses own = {.items = houses.items + first, .n = end - first};
        if (!write_master(call, &own, missing_refused_of(refused, master), &findings, error))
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
