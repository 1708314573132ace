/* `trips render`. */
#include "base/clock.h"
#include "flow/trips/render.h"
#include "flow/trips/sheet.h"
#include "flow/trips/trips.h"

#include <stdio.h>

typedef struct {
    const char *now;
} Flags;

static bool print_trip(Renderer renderer, const Trip *trip, const char *now)
{
    const char *depot = trip->heading.owning_depot;
    if (*depot && !g_str_equal(depot, renderer.rules->depot))
        return true;
    g_autoptr(Arena) scratch = arena_new();
    renderer.arena = scratch;
    Rendering rendering = trip_render(&renderer, trip);
    if (rendering.text.n == 0 && rendering.problems.errors == 0)
        rendering = trip_render_empty(&renderer, trip, now);
    printf("%.*s", STR_ARG(rendering.text));
    problems_print(&rendering.problems, stderr);
    return rendering.problems.errors == 0;
}

static void check_depots(const TripRules *rules, const Changes *changes, const char *file, Problems *problems)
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

static ExitStatus render(const Call *call, GError **error)
{
    const TripRules *rules = call->settings;
    const Flags *flags = call->flags;
    Arena *arena = call->arena;
    if (!customer_sheet_check(rules->customer_sheet, error))
        return EXIT_WRONG;
    const char *now = flags->now ? depart_in_zone(flags->now, rules->time_zone, arena)
                                 : depart_at(clock_now(), rules->time_zone, arena);
    if (!now)
        fail(error, ERROR_SETUP, "--now needs a date and a time, such as 2027-01-12T09:30");
    g_autoptr(Input) input = now ? input_open(call->operands[0], rules->reading.max_file, error) : NULL;
    if (!input)
        return EXIT_WRONG;

    Problems problems = {.arena = arena};
    Changes changes = {0};
    if (!sheet_read_changes(rules, input, &(ExcerptContext){0}, &changes, &problems))
        changes.n = 0;
    check_depots(rules, &changes, input->name, &problems);
    Renderer renderer = {rules, rules->customer_sheet->customers, input->name, arena};
    Board board = board_new(arena);
    for (size_t i = 0; i < changes.n; i++) {
        if (changes.items[i]->refused)
            continue;
        board_apply(&board, changes.items[i], &(Origin){1, (int64_t)i + 1, input->name}, &problems);
        change_warn_of_customers(&renderer, changes.items[i], &problems);
    }

    problems_print(&problems, stderr);
    bool sound = problems.errors == 0;
    Trips trips = board_touched(&board);
    for (size_t i = 0; i < trips.n; i++)
        sound &= print_trip(renderer, trips.items[i], now);
    return sound ? EXIT_FINE : EXIT_REFUSED;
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
        Flags, FIELD(Flags, now, FIELD_TEXT,
                     .help = "The time to give a trip with no orders, in `zone`; by default the present")),
    .settings = &trip_rules_shape,
    .kind = "trips",
    .run = render,
};
