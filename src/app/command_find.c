/* find. */
#include "app/commands.h"
#include "engine/trace/search.h"

typedef struct {
    int64_t limit;
    bool partial, json;
} FindFlags;

static void print_delivery(const json_t *delivery, const char *indent)
{
    const char *state = json_text_at(delivery, "state"), *note = json_text_at(delivery, "note");
    const char *name = json_text_at(delivery, "name"), *to = json_text_at(delivery, "to");
    if (g_str_equal(state, "delivered"))
        say("%sdelivered to %s as %s, %s", indent, to, name, json_text_at(delivery, "changed"));
    else if (g_str_equal(state, "waiting"))
        say("%swaiting to go to %s as %s%s%s", indent, to, name, note ? ": " : "", note ? note : "");
    else
        say("%snot delivered to %s as %s (case %" PRId64 "): %s", indent, to, name,
            json_number_at(delivery, "id"), note);
}

static void print_warning(const json_t *problem)
{
    const char *field = json_text_at(problem, "field"), *value = json_text_at(problem, "value");
    if (*field && *value)
        say("    %s \"%s\": %s", field, value, json_text_at(problem, "message"));
    else
        say("    %s%s%s", field, *field ? ": " : "", json_text_at(problem, "message"));
}

static void print_message(const json_t *message)
{
    const char *state = json_text_at(message, "state"), *note = json_text_at(message, "note");
    const char *key = *json_text_at(message, "key") ? json_text_at(message, "key") : "the whole file";
    if (g_str_equal(state, "hospital"))
        say("  %s: in the hospital as case %" PRId64 ". %s", key, json_number_at(message, "id"), note);
    else if (g_str_equal(state, "held"))
        say("  %s: held, behind an earlier one in the hospital", key);
    else
        say("  %s: %s%s%s", key, state, note ? ". " : "", note ? note : "");
    if (g_str_equal(state, "done") || g_str_equal(state, "filtered"))
        EACH_IN (problem, json_object_get(message, "problems"))
            print_warning(problem);
    EACH_IN (delivery, json_object_get(message, "deliveries"))
        print_delivery(delivery, "    ");
    EACH_IN (handover, json_object_get(message, "handovers"))
        say("    handed to the flow %s as %s", json_text_at(handover, "flow"),
            json_text_at(handover, "name"));
}

static void print_finding(const json_t *report)
{
    if (json_is_true(json_object_get(report, "partial")))
        puts("These have a reference that contains it.\n");
    const json_t *subjects = json_object_get(report, "subjects");
    EACH_IN (subject, subjects)
        say("%s: %s", json_text_at(subject, "key"), json_text_at(subject, "summary"));

    bool first = json_array_size(subjects) == 0;
    EACH_IN (arrival, json_object_get(report, "arrivals")) {
        fputs(first ? "" : "\n", stdout);
        first = false;
        const char *partner = json_text_at(arrival, "partner");
        say("%s%s%s came to %s from %s, %s", json_text_at(arrival, "name"), partner ? " of " : "",
            partner ? partner : "", json_text_at(arrival, "flow"), json_text_at(arrival, "source"),
            json_text_at(arrival, "received"));
        EACH_IN (message, json_object_get(arrival, "messages"))
            print_message(message);
        EACH_IN (delivery, json_object_get(arrival, "reports"))
            print_delivery(delivery, "  the sender's report: ");
    }
    if (json_is_true(json_object_get(report, "more")))
        puts("\nThere is more. Narrow the reference, or raise --limit.");
}

static ExitStatus find(const Call *call, GError **error)
{
    const FindFlags *flags = call->flags;
    Hub *hub = call->hub;
    Search search = {.reference = call->operands[0],
                     .partial = flags->partial,
                     .page = {.after = "", .limit = MAX(flags->limit, 1)}};
    Tx *tx = hub_read(hub, READ_QUICK, call->arena);
    json_t *report = search_all(tx, hub->config, &search);
    bool found = json_array_size(json_object_get(report, "arrivals")) > 0;
    return exit_fine_if(
        print_report(tx, report, flags->json, print_finding, error) &&
        (found || fail(error, ERROR_REFUSED, "nothing has come with the reference %s", call->operands[0])));
}

const Command find_command = {
    .name = "find",
    .operands = "REF",
    .summary = "Trace a waybill, order, message id or file, from arrival to delivery",
    .details = "Case, spaces and punctuation do not matter, and part of a reference will do.\n"
               "It exits 1 if it finds nothing.",
    .example = "crossdock find 020-41736520\ncrossdock find manifest.txt --json",
    .flags = SHAPE(FindFlags,
                   FIELD(FindFlags, limit, FIELD_INT, .fallback = "200", .help = "The most messages to show"),
                   FIELD(FindFlags, partial, FIELD_BOOL,
                         .help = "Look for references that contain it, even if one equals it"),
                   JSON_FLAG(FindFlags)),
    .opens_hub = true,
    .needs_only_store = true,
    .run = find,
};
