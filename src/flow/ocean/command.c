/* `ocean reconcile`. */
#include "base/clock.h"
#include "base/file.h"
#include "flow/ocean/ocean.h"
#include "flow/ocean/rules/load.h"
#include "flow/ocean/save.h"

#include <stdio.h>

typedef struct {
    Strs schedules, plans, sites, aliases, pins;
    const char *out;
    bool xlsx;
} Flags;

static bool read_all(const Call *call, Ledger *ledger, Problems *problems, GError **error)
{
    const Flags *flags = call->flags;
    const Strs *named[N_SHEET_KINDS] = {[FACT_CALL] = &flags->schedules,
                                        [FACT_PLAN] = &flags->plans,
                                        [FACT_SITE] = &flags->sites,
                                        [FACT_ALIAS] = &flags->aliases,
                                        [FACT_PIN] = &flags->pins};
    for (FactKind kind = 0; kind < N_SHEET_KINDS; kind++)
        for (size_t i = 0; named[kind] && i < named[kind]->n; i++)
            if (!ledger_load(call->settings, named[kind]->items[i].p, &kind, ledger, problems, error))
                return false;
    for (size_t i = 0; i < call->n_operands; i++)
        if (!ledger_load(call->settings, call->operands[i], NULL, ledger, problems, error))
            return false;
    return true;
}

static void summarise(const Reconciliation *result, const Problems *problems)
{
    int64_t loaded = 0, discharged = 0, unplanned = 0;
    for (size_t v = 0; v < result->world->vessels.n; v++) {
        const Otts *otts = &result->world->vessels.items[v]->otts;
        for (size_t o = 0; o < otts->n; o++) {
            for (size_t i = 0; i < otts->items[o]->lines.n; i++) {
                const Line *line = otts->items[o]->lines.items[i];
                loaded += line->loaded;
                discharged += line->discharged;
                unplanned += line->plan ? 0 : line->loaded;
            }
        }
    }
    problems_print(problems, stderr);
    printf("%" G_GINT64_FORMAT " loaded, %" G_GINT64_FORMAT " of them unplanned; %" G_GINT64_FORMAT
           " discharged; %zu exception%s\n",
           loaded, unplanned, discharged, result->n_exceptions + problems->errors,
           plural((int64_t)(result->n_exceptions + problems->errors)));
}

static ExitStatus run(const Call *call, GError **error)
{
    const OceanRules *rules = call->settings;
    const Flags *flags = call->flags;
    Ledger ledger = {0};
    Problems problems = {.arena = call->arena};
    if (!read_all(call, &ledger, &problems, error) || !folder_make(flags->out, true, error))
        return EXIT_WRONG;
    Reconciliation result = reconcile(rules, &ledger, rules_as_of(rules, clock_now()), 0, call->arena);
    for (size_t i = 0; i < result.legs.unapplied.n; i++)
        unapplied_report(&result.legs.unapplied.items[i], &problems);
    if (!tables_save(&result, &problems, flags->out, flags->xlsx, error))
        return EXIT_WRONG;
    summarise(&result, &problems);
    return problems.errors > 0 ? EXIT_REFUSED : EXIT_FINE;
}

#define FILES(name, ...) FIELD(Flags, name, FIELD_LIST, .repeats = true, __VA_ARGS__)

const Command ocean_reconcile_command = {
    .name = "ocean reconcile",
    .operands = "MOVES...",
    .summary = "Match containers' moves to vessels' calls, and count them onto plans",
    .details =
        "MOVES are sheets of moves or deltas, EDIFACT COARRI or DCSA events. It writes otts.csv, legs.csv,\n"
        "baseline.csv and exceptions.csv. Exceptions are normal; a row that cannot be read is listed with\n"
        "them, and then it exits 1. The options that name input may be repeated.",
    .example = "cd examples/ocean/story && crossdock ocean reconcile moves.csv --schedules schedules.csv \\\n"
               "    --plans plans.csv --sites sites.csv --as-of 2026-04-15 --out /tmp/ocean",
    .flags =
        SHAPE(Flags, FILES(schedules, .required = true, .help = "Vessels' calls, as a sheet or DCSA JSON"),
              FILES(plans, .required = true, .help = "A sheet of OTT lines"),
              FILES(sites, .help = "A sheet of sites, with their pools and time zones"),
              FILES(aliases, .help = "A sheet of other names for vessels, sites, operators and types"),
              FILES(pins, .help = "A sheet of calls that people have chosen for legs"),
              FIELD(Flags, out, FIELD_PATH, .required = true, .help = "The folder to write to"),
              FIELD(Flags, xlsx, FIELD_BOOL, .help = "Write one workbook, ocean.xlsx, in place of the four")),
    .settings = &ocean_rules_shape,
    .kind = "ocean",
    .run = run,
};
