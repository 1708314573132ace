#include "flow/ocean/hub/fact_store.h"
#include "flow/ocean/rules/intake.h"

static const Field SETTINGS[] = {
    FIELD(OceanSettings, quiet, FIELD_DURATION, .fallback = "1s",
          .help = "How long new facts gather for a run"),
    FIELD(OceanSettings, seal_after, FIELD_DURATION, .fallback = "24h",
          .help = "How long an old move must have been stored before it is sealed"),
    FIELD(OceanSettings, rules, FIELD_GROUP, .group = &ocean_rules_shape),
    {0},
};

/* The rules may have changed. */
static void enrol(Work *work)
{
    if (progress_fetch(work).version)
        work_mark_within(work, NEW_FACTS, ((const OceanSettings *)work->settings)->quiet);
}

static Unpacking unpacking(const void *settings)
{
    return intake_unpacking(&((const OceanSettings *)settings)->rules, NULL);
}

const FlowKind ocean_flow = {
    .name = "ocean",
    .settings = &(const Shape){sizeof(OceanSettings), SETTINGS},
    .commands = (const Command *const[]){&ocean_reconcile_command, NULL},
    .routes = ocean_routes,
    .split = ocean_split,
    .prepare = ocean_prepare,
    .apply = ocean_apply,
    .inputs = {.kinds = CHOICES("moves", "deltas", "schedules", "plans", "sites", "aliases"),
               .default_kinds = CHOICES("moves", "deltas", "schedules"),
               .batch_bytes = 256 * 1024,
               .unpacking = unpacking},
    .outputs = {.ownership = OWNED_BY_NOBODY},
    .job = {.compute = ocean_compute, .publish = ocean_publish},
    .tables = {.enrol = enrol, .describe = ocean_describe, .owner = ocean_owner, .needs = ocean_needs},
    .state = {.open = ocean_open_state},
};
