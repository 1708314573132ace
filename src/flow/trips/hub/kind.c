#include "flow/trips/trips.h"

#include "flow/trips/hub/hub.h"

enum { MAX_FILENAME = 200, MAX_SEQUENCE_WIDTH = 18 };

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    TripSettings *settings = value;
    const Node *depot = node_get(map, "depot"), *given = node_get(map, "filename");
    GString *name = g_string_assign(arena_string(arena), settings->filename);
    g_string_replace(name, "{depot}", arena_copy(arena, str_trim(str_of(depot->text))).p, 0);
    settings->filename = name->str;
    if (name->len > MAX_FILENAME || strchr(".", *name->str) || strpbrk(name->str, "/\\{}\t\r\n"))
        return node_fail(
            given ? given : depot, error,
            "\"%s\" cannot start a file's name; `filename` takes {depot}, and no folder or leading dot",
            name->str);
    if (settings->sequence_width > MAX_SEQUENCE_WIDTH)
        return node_fail(node_get(map, "sequence_width"), error, "sequence_width may be %d at most",
                         MAX_SEQUENCE_WIDTH);
    return true;
}

static const Field SETTINGS[] = {
    FIELD(TripSettings, enabled, FIELD_BOOL, .fallback = "true", .help = "Whether files are made"),
    FIELD(TripSettings, interval, FIELD_DURATION, .fallback = "60s",
          .help = "How long changes gather for a file"),
    FIELD(TripSettings, filename, FIELD_TEXT, .fallback = "CTMS_{depot}_TRIP_DTL", .per_side = true,
          .help = "What stands before the sequence number in a file's name"),
    FIELD(TripSettings, first_sequence, FIELD_INT, .fallback = "1",
          .help = "The least sequence number to use"),
    FIELD(TripSettings, sequence_width, FIELD_INT, .fallback = "8", .per_side = true,
          .help = "How many digits it is padded to"),
    FIELD(TripSettings, loads_to, FIELD_TEXT, .names_flow_of = "epod",
          .help = "An epod flow that gets each trip with a driver as a load"),
    FIELD(TripSettings, rules, FIELD_GROUP, .group = &trip_rules_shape),
    {0},
};

static void *open_customers(const void *settings, Arena *arena)
{
    const TripRules *rules = &((const TripSettings *)settings)->rules;
    return customer_sheet_open(rules->customers, &rules->customers_reading, arena);
}

static bool renew_customers(void *sheet)
{
    return customer_sheet_renew(sheet);
}

static bool check_customers(const void *sheet, GError **error)
{
    return customer_sheet_check(sheet, error);
}

const FlowKind trips_flow = {
    .name = "trips",
    .settings = &(const Shape){sizeof(TripSettings), SETTINGS, finish},
    .commands =
        (const Command *const[]){&trips_render_command, &trips_log_command, &trips_resend_command, NULL},
    .routes = trips_routes,
    .split = trips_split,
    .prepare = trips_prepare,
    .apply = trips_apply,
    .inputs = {.kinds = CHOICES("trips")},
    .job = {.compute = trips_compute, .publish = trips_publish},
    .outputs = {.ownership = OWNED_BY_NOBODY, .need_destination = true, .numbered = true},
    .tables = {.enrol = trips_enrol,
               .describe = trips_describe,
               .owner = trips_owner,
               .needs = trips_needs,
               .prune = trips_prune},
    .state = {.open = open_customers, .renew = renew_customers, .check = check_customers},
};
