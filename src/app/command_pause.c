/* pause and resume. */
#include "app/commands.h"
#include "engine/deliver/pause.h"

typedef struct {
    const char *partner;
    int64_t next_sequence;
} Flags;

#define PARTNER_FLAG FIELD(Flags, partner, FIELD_TEXT, .help = "Only those that go to this partner")

/* A flow and a partner's side of it are paused apart, so to resume one may not be enough. */
static ExitStatus tell_what_stays_paused(const Call *call, const Flow *flow, GError **error)
{
    const char *resumed_partner = ((const Flags *)call->flags)->partner;
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    bool flow_is_paused = pause_holds_flow(tx, flow);
    Strs partners = resumed_partner ? (Strs){0} : pause_list_partners(tx, flow);
    if (!db_commit(tx, error))
        return EXIT_WRONG;
    if (flow_is_paused)
        say("The whole flow is still paused. Free it with: crossdock resume %s", flow->name);
    for (size_t i = 0; i < partners.n; i++)
        say("Those to %s are still paused. Free them with: crossdock resume %s --partner %s",
            partners.items[i].p, flow->name, partners.items[i].p);
    return EXIT_FINE;
}

static ExitStatus switch_side(const Call *call, const Flow *flow, bool paused, GError **error)
{
    const Flags *flags = call->flags;
    const Side *side = flow_side(flow, flags->partner);
    if (!config_check_partner(call->hub->config, flags->partner, error))
        return EXIT_WRONG;
    if (!side->partner)
        return exit_fine_if(fail(error, ERROR_SETUP, "%s has no side in %s", flags->partner, flow->name));
    if (flags->next_sequence)
        return exit_fine_if(
            fail(error, ERROR_SETUP, "--next-sequence is for the whole flow; leave out --partner"));
    if (!pause_set_side(call->hub, side, paused, call_user(), error))
        return EXIT_WRONG;
    say("The destinations of %s in %s are %s.", side->partner, flow->name,
        paused ? "paused" : "no longer paused");
    return paused ? EXIT_FINE : tell_what_stays_paused(call, flow, error);
}

static ExitStatus pause_flow(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    if (flow && flags->partner)
        return switch_side(call, flow, true, error);
    if (!flow || !pause_begin(call->hub, flow, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are paused. It still takes in and processes.", flow->name);
    return EXIT_FINE;
}

static ExitStatus resume_flow(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    if (flow && flags->partner)
        return switch_side(call, flow, false, error);
    if (!flow || !pause_end(call->hub, flow, flags->next_sequence, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are free to go.", flow->name);
    return tell_what_stays_paused(call, flow, error);
}

const Command pause_command = {
    .name = "pause",
    .operands = "FLOW",
    .summary = "Hold a flow's deliveries",
    .details = "The flow goes on taking in and processing. Deliveries that are on their way still arrive.",
    .example = "crossdock pause manifests\ncrossdock pause manifests --partner lufthansa",
    .flags = SHAPE(Flags, PARTNER_FLAG),
    .opens_hub = true,
    .needs_only_store = true,
    .run = pause_flow,
};

const Command resume_command = {
    .name = "resume",
    .operands = "FLOW",
    .summary = "Free a flow's deliveries, after a pause or a restore",
    .example = "crossdock resume manifests\ncrossdock resume unison --next-sequence 4712",
    .flags = SHAPE(Flags, PARTNER_FLAG,
                   FIELD(Flags, next_sequence, FIELD_INT,
                         .help = "For a restored trips flow: a number past every file that was sent")),
    .opens_hub = true,
    .needs_only_store = true,
    .run = resume_flow,
};
