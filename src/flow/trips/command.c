/* `trips render`. */
#include "base/clock.h"
#include "flow/trips/rules/claims.h"
#include "flow/trips/rules/revise.h"
#include "flow/trips/rules/sheet.h"
#include "flow/trips/trips.h"
#include "format/archive/unpack.h"

#include <stdio.h>

static const ProblemDef ID_PASSED_ON = {"trip-id-passed-on", .warning = true};

typedef struct {
    const char *now;
} Flags;

/* What the files have said so far. */
typedef struct {
    const TripRules *rules;
    Customers *customers;
    Board board;
    GHashTable *files; /* By a trip's key, the last file that gave it. */
    Problems problems;
} Sheets;

static Renderer renderer_for(const Sheets *sheets, const char *file)
{
    return (Renderer){.rules = sheets->rules,
                      .customers = sheets->customers,
                      .file = file,
                      .arena = sheets->problems.arena};
}

static Renderer renderer_of_trip(const Sheets *sheets, const Trip *trip)
{
    return renderer_for(sheets, g_hash_table_lookup(sheets->files, trip->key));
}

static bool print_trip(const Renderer *renderer, const Claimant *claimant, Rendering rendering,
                       const char *now)
{
    const Trip *trip = claimant->trip;
    if (claimant->objections.errors > 0) {
        rendering = (Rendering){.problems = claimant->objections};
        for (size_t i = 0; i < rendering.problems.n; i++)
            rendering.problems.items[i].file = renderer->file;
    } else if (claimant->is_sound && claimant->rival) {
        rendering.text = STR("");
        problem_add(&rendering.problems, &ID_PASSED_ON,
                    (Place){renderer->file, trip->line, "trip_id", str_of(trip->heading.trip_id)},
                    "It is left out. %s", claimant_excuse(claimant, renderer->arena));
    } else if (claimant->is_sound && !claimant->goes) {
        rendering = trip_render_empty(renderer, trip, now);
    }
    printf("%.*s", STR_ARG(rendering.text));
    problems_print(&rendering.problems, stderr);
    return rendering.problems.errors == 0;
}

/* Returns whether no trip has failed. */
static bool print_trips(const Sheets *sheets, Trips trips, const char *now)
{
    Arena *arena = sheets->problems.arena;
    Claimants claimants = {0};
    Rendering *renderings = arena_make(arena, Rendering, trips.n + 1);
    for (size_t i = 0; i < trips.n; i++) {
        const char *depot = trips.items[i]->heading.owning_depot;
        if (*depot && !g_str_equal(depot, sheets->rules->depot))
            continue;
        Rendering *rendering = &renderings[claimants.n];
        Renderer renderer = renderer_of_trip(sheets, trips.items[i]);
        *rendering = trip_render(&renderer, trips.items[i]);
        Claimant *claimant = arena_make(arena, Claimant, 1);
        *claimant = (Claimant){.trip = trips.items[i],
                               .wanted = rendering->edition,
                               .is_sound = rendering->problems.errors == 0,
                               .is_due = true};
        list_add(arena, &claimants, claimant);
    }

    Renderer of_all = renderer_for(sheets, NULL);
    claims_settle(&of_all, &claimants, depart_time(now, sheets->rules->time_zone));
    bool sound = true;
    for (size_t i = 0; i < claimants.n; i++) {
        Renderer renderer = renderer_of_trip(sheets, claimants.items[i]->trip);
        sound &= print_trip(&renderer, claimants.items[i], renderings[i], now);
    }
    return sound;
}

static void check_depots(const TripRules *rules, const TripChanges *changes, const char *file,
                         Problems *problems)
{
    const char *other = NULL;
    for (size_t i = 0; i < changes->n; i++) {
        const char *depot = changes->items[i]->heading.owning_depot;
        if (g_strcmp0(depot, rules->depot) == 0)
            return;
        other = other || !depot || !*depot || changes->items[i]->refused ? other : depot;
    }
    if (other)
        sheet_warn_of_depot(rules, file, other, problems);
}

static void read_file(Sheets *sheets, Input *input, const char *inner)
{
    Arena *arena = sheets->problems.arena;
    Message sheet = {.file = arena_strdup(arena, input->name),
                     .context.inner = inner,
                     .origin.rank = 1,
                     .problems = sheets->problems};
    TripChanges changes = {0};
    if (!sheet_read_changes(sheets->rules, input, &(MessageContext){0}, &changes, &sheet.problems))
        changes.n = 0;
    check_depots(sheets->rules, &changes, sheet.file, &sheet.problems);
    Renderer renderer = renderer_for(sheets, sheet.file);
    for (size_t i = 0; i < changes.n; i++) {
        if (changes.items[i]->refused)
            continue;
        const char *key = changes.items[i]->trip;
        sheet.context.repeated_key = g_hash_table_contains(sheets->files, key) ? key : NULL;
        g_hash_table_insert(sheets->files, (void *)key, (void *)sheet.file);
        revise_board(&sheets->board, changes.items[i], &sheet);
        change_warn_of_customers(&renderer, changes.items[i], &sheet.problems);
    }
    sheets->problems = sheet.problems;
}

static ExitStatus render(const Call *call, GError **error)
{
    const TripRules *rules = call->settings;
    const Flags *flags = call->flags;
    Arena *arena = call->arena;
    const CustomerSheet *known = customer_sheet_open(rules->customers, &rules->customers_reading, arena);
    if (!customer_sheet_check(known, error))
        return EXIT_WRONG;
    const char *now = flags->now ? depart_in_zone(flags->now, rules->time_zone, arena)
                                 : depart_at(clock_now(), rules->time_zone, arena);
    if (!now)
        fail(error, ERROR_SETUP, "--now needs a date and a time, such as 2027-01-12T09:30");
    g_autoptr(Input) input = now ? input_open(call->operands[0], rules->reading.max_file, error) : NULL;
    if (!input)
        return EXIT_WRONG;

    Sheets sheets = {.rules = rules,
                     .customers = known->customers,
                     .board = board_new(arena),
                     .files = arena_table(arena),
                     .problems.arena = arena};
    g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(&rules->reading), input);
    for (Input *file; (file = unpacker_next(unpacker, &sheets.problems));)
        read_file(&sheets, file, file == input ? NULL : file->name + strlen(input->name));

    problems_print(&sheets.problems, stderr);
    bool all_printed = print_trips(&sheets, board_touched(&sheets.board), now);
    return all_printed && sheets.problems.errors == 0 ? EXIT_FINE : EXIT_REFUSED;
}

const Command trips_render_command = {
    .name = "trips render",
    .operands = "SHEET",
    .summary = "Print the warehouse's file for a sheet of trips",
    .details =
        "It gives every trip of the depot, in the sheet's order. Trips that are refused or fail are left\n"
        "out, and then it exits 1.",
    .example = "crossdock trips render examples/trips/trips-1.csv --customers examples/trips/customers.csv "
               "--depot EXELBAWT",
    .flags = SHAPE(
        Flags,
        FIELD(Flags, now, FIELD_TEXT,
              .help = "The present time, in `zone`: empty trips get it, and it tells which trips have left")),
    .settings = &trip_rules_shape,
    .kind = "trips",
    .run = render,
};
