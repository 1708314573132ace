/* `trips log` and `trips resend`. */
#include "engine/hub.h"
#include "flow/trips/hub/log.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/resend.h"
#include "flow/trips/trips.h"
#include "ops/print.h"

#define FLOW_FLAG(Struct) FIELD(Struct, flow, FIELD_TEXT, .help = "The flow, where several are of kind trips")

typedef struct {
    const char *flow;
    RecordStatus status;
    int64_t limit;
    bool json;
} LogFlags;

static void print_log(const json_t *records)
{
    if (json_array_size(records) == 0)
        say("There are no such control records.");
    EACH_IN (record, records) {
        const char *file = json_text_at(record, "file"), *cause = json_text_at(record, "cause");
        say("%s  %-10s  %s%s%s%s%s", json_text_at(record, "created"), json_text_at(record, "status"),
            json_text_at(record, "key"), file ? "  " : "", file ? file : "", cause ? "  " : "",
            cause ? cause : "");
    }
}

static ExitStatus list(const Call *call, GError **error)
{
    const LogFlags *flags = call->flags;
    const Flow *flow = config_flow_of_kind(call->hub->config, flags->flow, &trips_flow, error);
    if (!flow)
        return EXIT_WRONG;
    Work work = flow_work(flow, hub_read(call->hub, READ_QUICK, call->arena));
    Strs trips = call->n_operands > 0 ? records_find_trips(&work, call->operands[0]) : (Strs){0};
    RecordFilter filter = {flags->status, call->n_operands > 0 ? &trips : NULL, flags->limit};
    return exit_fine_if(print_report(work.tx, records_list(&work, &filter), flags->json, print_log, error));
}

const Command trips_log_command = {
    .name = "trips log",
    .operands = "[TRIP]",
    .summary = "List the control records of trips, with their files and causes",
    .details = "TRIP is an id, or SCHEDULE/ID. The latest record comes last.",
    .example = "crossdock trips log --status FAILURE\ncrossdock trips log MAN-00412",
    .flags =
        SHAPE(LogFlags, FLOW_FLAG(LogFlags),
              FIELD(LogFlags, status, FIELD_CHOICE, .choices = record_status_names, .fallback = "any",
                    .help = "Only records with this status"),
              FIELD(LogFlags, limit, FIELD_INT, .fallback = "1000", .help = "How many of the latest to list"),
              JSON_FLAG(LogFlags)),
    .opens_hub = true,
    .run = list,
};

typedef struct {
    const char *flow;
    bool all;
} ResendFlags;

static bool choose_trips(const Call *call, Work *work, Strs *trips, GError **error)
{
    if (call->n_operands == 0)
        *trips = records_trips_to_come(work);
    for (size_t i = 0; i < call->n_operands && !tx_failed(work->tx); i++) {
        const char *name = call->operands[i];
        Strs found = records_find_trips(work, name);
        if (found.n == 0)
            tx_fail(work->tx, ERROR_SETUP, "%s has no trip %s; give its id, or SCHEDULE/ID", work->flow,
                    name);
        else if (found.n > 1)
            tx_fail(work->tx, ERROR_SETUP, "%zu schedules have a trip %s; name one, such as %s", found.n,
                    name, found.items[found.n - 1].p);
        else
            list_add(call->arena, trips, found.items[0]);
    }
    return db_commit(work->tx, error);
}

static ExitStatus resend(const Call *call, GError **error)
{
    const ResendFlags *flags = call->flags;
    if (flags->all == (call->n_operands > 0))
        return exit_fine_if(fail(error, ERROR_SETUP, "trips resend needs either trips or --all"));
    const Flow *flow = config_flow_of_kind(call->hub->config, flags->flow, &trips_flow, error);
    if (!flow)
        return EXIT_WRONG;
    Work work = flow_work(flow, hub_read(call->hub, READ_QUICK, call->arena));
    Strs trips = {0};
    if (!choose_trips(call, &work, &trips, error) ||
        !resend_trips(call->hub, flow, &trips, g_get_user_name(), error))
        return EXIT_WRONG;
    if (trips.n == 0)
        say("No trip that the warehouse needs has yet to leave.");
    else
        say("Queued %zu trip%s. %s", trips.n, plural((int64_t)trips.n),
            ((const TripSettings *)flow_settings(flow))->enabled
                ? "A running `serve`, or the next `run`, makes the file."
                : "The file is made once the flow is `enabled` again.");
    return EXIT_FINE;
}

const Command trips_resend_command = {
    .name = "trips resend",
    .operands = "[TRIP...]",
    .summary = "Send trips to the warehouse again, as they are now, in a new file",
    .details = "TRIP is an id, or SCHEDULE/ID.",
    .example = "crossdock trips resend MAN-00412\ncrossdock trips resend --all",
    .flags =
        SHAPE(ResendFlags, FLOW_FLAG(ResendFlags),
              FIELD(ResendFlags, all, FIELD_BOOL, .help = "Every trip whose departure is still to come")),
    .opens_hub = true,
    .run = resend,
};
