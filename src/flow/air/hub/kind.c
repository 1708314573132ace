#include "flow/air/air.h"

#include "flow/air/commands.h"
#include "flow/air/hub/act.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/routing.h"

static const Field SETTINGS[] = {
    FIELD(AirSettings, quiet, FIELD_DURATION, .fallback = "5s",
          .help = "How long a master must be left alone before its FHLs are sent"),
    FIELD(AirSettings, incomplete_after, FIELD_DURATION, .fallback = "1h",
          .help = "How long a house may stay incomplete before it raises an alert"),
    FIELD(AirSettings, house_reuse, FIELD_CHOICE, .choices = CHOICES("alert", "allow"), .fallback = "alert",
          .per_side = true,
          .help = "What to do when a sender's house number turns up on a second master within 30 days"),
    FIELD(AirSettings, rules, FIELD_GROUP, .group = &air_rules_shape),
    {0},
};

static bool prune(Work *work, Pruning *pruning)
{
    bool more = replaced_prune(work, pruning->before);
    return refusals_prune(work, &pruning->place[0]) || more;
}

/* A house's key starts with its master's number. A key of another form names no mark, which does no harm. */
static Str master_of(Str key)
{
    return str_head(key, MASTER_LENGTH);
}

const FlowKind air_flow = {
    .name = "air",
    .settings = &(const Shape){sizeof(AirSettings), SETTINGS},
    .commands = (const Command *const[]){&air_check_command, &air_fhl_command, NULL},
    .routes = air_routes,
    .split = air_split,
    .prepare = air_prepare,
    .apply = air_apply,
    .inputs = {.kinds = CHOICES(SENDS_MANIFESTS, SENDS_REPLIES), .acts = air_acts},
    .cases = {.opened = refusals_note, .discarded = refusals_discard},
    .job = {.compute = air_compute, .publish = air_publish, .mark_of = master_of},
    .outputs = {.ownership = OWNED_WITH_RECORD, .attributes = routing_attribute_names, .report = air_report},
    .tables = {.enrol = air_enrol,
               .describe = air_describe,
               .owner = stored_owner,
               .needs = stored_needs,
               .prune = prune},
};
