#include "base/clock.h"
#include "flow/epod/hub/photos.h"
#include "flow/epod/hub/proof_outputs.h"
#include "flow/epod/hub/versions.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/sheet.h"
#include "format/records/layout/stand_in.h"

static bool check_layout(const Reading *reading, const Node *map, Arena *arena, GError **error)
{
    Reading builtin;
    if (!reading_with_layout(reading, "loads", NULL, &builtin, arena, error))
        return false;
    for (Level level = 0; level < N_LEVELS; level++) {
        for (const PlanField *field = plan_levels[level].fields; field->member; field++) {
            const LayoutField *theirs = load_layout_field(reading->layout, field);
            if (reading->layout->n_types != 1 || !theirs ||
                !field_can_stand_in(theirs, load_layout_field(builtin.layout, field)))
                return node_fail(node_get(map, "layout"), error,
                                 "a layout for loads has one record, with the field %s as "
                                 "`crossdock layout show loads` has it; a column's `map` takes other words",
                                 field->column);
        }
    }
    return true;
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    EpodSettings *settings = value;
    if (!*settings->site)
        return node_fail(node_get(map, "site"), error, "site must be what the devices send as SITE");
    if (settings->poll < SECOND)
        return node_fail(node_get(map, "poll"), error, "poll must be 1s or more");
    static const char *const LOAD_KEY[] = {"load_id", NULL};
    settings->reading.key_fields = LOAD_KEY;
    return reading_default_layout(&settings->reading, "loads", arena, error) &&
           check_layout(&settings->reading, map, arena, error);
}

static const Field SETTINGS[] = {
    FIELD(EpodSettings, site, FIELD_TEXT, .required = true, .is_distinct = true,
          .help = "The SITE that its devices send"),
    FIELD(EpodSettings, company, FIELD_TEXT, .per_side = true,
          .help = "Your name, for the head of each proof of delivery"),
    FIELD(EpodSettings, poll, FIELD_DURATION, .fallback = "30s",
          .help = "How often a device asks for changes"),
    FIELD(EpodSettings, reasons, FIELD_LIST, .help = "What a driver may choose for a job that failed"),
    FIELD(EpodSettings, job_ids, FIELD_CHOICE, .choices = CHOICES("unique", "daily"), .fallback = "unique",
          .help = "Whether a job's id is used again for other jobs, on other days"),
    FIELD(EpodSettings, old_lock, FIELD_DURATION, .fallback = "2h",
          .help = "How long a job may be in progress before it raises an alert"),
    FIELD(EpodSettings, max_photo, FIELD_SIZE, .fallback = "20MB", .help = "The largest photo"),
    FIELD(EpodSettings, photo_quota, FIELD_SIZE, .fallback = "2GB",
          .help = "How much a driver may store in photos that no result, or only a doubtful one, names"),
    FIELD(EpodSettings, reading, FIELD_GROUP, .group = &reading_shape),
    {0},
};

static const Route *const ROUTES[] = {
    &device_route,
    &photo_route,
    &app_page_route,
    &app_route,
    &app_files_route,
    &loads_route,
    &get_load_route,
    &put_load_route,
    &delete_load_route,
    &release_load_route,
    &load_status_route,
    &release_job_route,
    &job_status_route,
    &drivers_route,
    &driver_code_route,
    &results_route,
    &result_route,
    &result_pdf_route,
    &result_photo_route,
    &settle_route,
    &day_route,
    &get_job_route,
    NULL,
};

static bool prune(Work *work, Pruning *pruning)
{
    return versions_prune(work, pruning) || photos_prune(work);
}

const FlowKind epod_flow = {
    .name = "epod",
    .settings = &(const Shape){sizeof(EpodSettings), SETTINGS, finish},
    .commands = (const Command *const[]){NULL},
    .routes = ROUTES,
    .split = epod_split,
    .prepare = epod_prepare,
    .apply = epod_apply,
    .inputs = {.kinds = CHOICES(INPUT_LOADS)},
    .job = {.compute = epod_compute, .publish = epod_publish},
    .outputs = {.ownership = OWNED_WITH_RECORD, .attributes = proof_attributes},
    .tables = {.enrol = epod_enrol,
               .describe = epod_describe,
               .owner = epod_owner,
               .needs = epod_needs,
               .prune = prune,
               .restored = epod_restored},
};
