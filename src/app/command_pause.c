/* pause and resume. */
#include "app/commands.h"
#include "engine/deliver/pause.h"

static ExitStatus pause_flow(const Call *call, GError **error)
{
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    if (!flow || !pause_begin(call->hub, flow, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are paused. It still takes in and processes.", flow->name);
    return EXIT_FINE;
}

typedef struct {
    int64_t next_sequence;
} ResumeFlags;

static ExitStatus resume_flow(const Call *call, GError **error)
{
    const Flow *flow = config_need_flow(call->hub->config, call->operands[0], error);
    int64_t next = ((const ResumeFlags *)call->flags)->next_sequence;
    if (!flow || !pause_end(call->hub, flow, next, call_user(), error))
        return EXIT_WRONG;
    say("The deliveries of %s are free to go.", flow->name);
    return EXIT_FINE;
}

const Command pause_command = {
    .name = "pause",
    .operands = "FLOW",
    .summary = "Hold a flow's deliveries",
    .details = "The flow goes on taking in and processing. Deliveries that are on their way still arrive.",
    .example = "crossdock pause manifests",
    .opens_hub = true,
    .needs_only_store = true,
    .run = pause_flow,
};

const Command resume_command = {
    .name = "resume",
    .operands = "FLOW",
    .summary = "Free a flow's deliveries, after a pause or a restore",
    .example = "crossdock resume manifests\ncrossdock resume unison --next-sequence 4712",
    .flags = SHAPE(ResumeFlags,
                   FIELD(ResumeFlags, next_sequence, FIELD_INT,
                         .help = "For a restored trips flow: a number past every file that was sent")),
    .opens_hub = true,
    .needs_only_store = true,
    .run = resume_flow,
};
