/* deliveries list, discard and move. */
#include "app/commands.h"
#include "engine/deliver/clear.h"
#include "engine/trace/browse.h"
#include "engine/trace/stats.h"
#include "format/json/values.h"

typedef struct {
    const char *flow, *from, *to, *partner, *to_partner;
    bool json;
} Flags;

static void print_list(const json_t *deliveries)
{
    EACH_IN (one, deliveries) {
        const char *note = json_text_at(one, "note"), *receivers = json_text_at(one, "receivers");
        const char *partner = json_text_at(one, "partner");
        say("%" PRId64 "  %s  %s  to %s%s%s%s%s", json_number_at(one, "id"), json_text_at(one, "flow"),
            json_text_at(one, "name"), json_text_at(one, "to"), partner ? " of " : "", partner ? partner : "",
            receivers ? " for " : "", receivers ? receivers : "");
        say("    %s%s%s", g_str_equal(json_text_at(one, "state"), "hospital") ? "Refused" : "Waiting",
            note ? ": " : "", note ? note : "");
    }
    if (json_array_size(deliveries) == 0)
        puts("No delivery is waiting.");
}

static ExitStatus list(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    json_t *deliveries = json_array();
    Strs flows = stats_flows(tx);
    for (size_t i = 0; i < flows.n; i++) {
        if (flags->flow && !str_is(flows.items[i], flags->flow))
            continue;
        json_auto_t *all = browse_unfinished_deliveries(tx, flows.items[i].p, INT32_MAX);
        json_auto_t *its = select_by_partner(all, flags->partner);
        json_array_extend(deliveries, its);
    }
    g_autoptr(GError) unknown = NULL;
    if (flags->flow && json_array_size(deliveries) == 0 &&
        !config_check_flow_name(call->hub->config, flags->flow, &unknown))
        tx_fail(tx, ERROR_SETUP, "%s", unknown->message);
    return exit_fine_if(print_report(tx, deliveries, flags->json, print_list, error));
}

const Command deliveries_list_command = {
    .name = "deliveries list",
    .summary = "List the deliveries that have yet to get through, and why",
    .example = "crossdock deliveries list\ncrossdock deliveries list --flow orders --json",
    .flags =
        SHAPE(Flags, FIELD(Flags, flow, FIELD_TEXT, .help = "Those of this flow"),
              FIELD(Flags, partner, FIELD_TEXT, .help = "Those that go to this partner"), JSON_FLAG(Flags)),
    .opens_hub = true,
    .needs_only_store = true,
    .run = list,
};

static void say_cleared(const char *verb, int64_t count)
{
    say("%s %" PRId64 " %s.", verb, count, count == 1 ? "delivery" : "deliveries");
}

static ExitStatus clear_endpoint(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    BacklogOrder order = {.flow = flags->flow,
                          .from = flags->from,
                          .to = flags->to,
                          .to_partner = flags->to_partner,
                          .who = call_user()};
    int64_t count;
    if (!clear_backlog(call->hub, &order, &count, error))
        return EXIT_WRONG;
    say_cleared(flags->to ? "Moved" : "Discarded", count);
    return EXIT_FINE;
}

static ExitStatus discard(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    if (call->n_operands == 0 && flags->flow && flags->from)
        return clear_endpoint(call, error);
    if (call->n_operands == 0 || flags->flow || flags->from)
        return exit_fine_if(
            fail(error, ERROR_SETUP, "name the deliveries by their numbers, or with --flow and --from"));

    Ints ids;
    int64_t count;
    if (!call_ids(call, "delivery", "deliveries list", &ids, error) ||
        !clear_deliveries(call->hub, &ids, call_user(), &count, error))
        return EXIT_WRONG;
    say_cleared("Discarded", count);
    return EXIT_FINE;
}

const Command deliveries_discard_command = {
    .name = "deliveries discard",
    .operands = "[ID...]",
    .summary = "Give deliveries up; they stay on record, and free what they held",
    .details = "Those that are on their way at that moment may still arrive.",
    .example = "crossdock deliveries discard 17\ncrossdock deliveries discard --flow orders --from out/old",
    .flags = SHAPE(
        Flags, FIELD(Flags, flow, FIELD_TEXT, .help = "The flow"),
        FIELD(Flags, from, FIELD_TEXT, .help = "All that wait for this destination: its URL, or its id")),
    .opens_hub = true,
    .needs_only_store = true,
    .run = discard,
};

const Command deliveries_move_command = {
    .name = "deliveries move",
    .summary = "Send what waits for one destination to another, as after a change of its URL",
    .example = "crossdock deliveries move --flow orders --from out/old --to out/new",
    .flags = SHAPE(Flags, FIELD(Flags, flow, FIELD_TEXT, .required = true, .help = "The flow"),
                   FIELD(Flags, from, FIELD_TEXT, .required = true,
                         .help = "The destination that they wait for: its URL, or its id"),
                   FIELD(Flags, to, FIELD_TEXT, .required = true, .help = "One that is in the configuration"),
                   FIELD(Flags, to_partner, FIELD_TEXT,
                         .help = "The partner who has that one, if the deliveries were not meant for it")),
    .opens_hub = true,
    .run = clear_endpoint,
};
