#include "ops/preview.h"

#include "base/file.h"
#include "engine/hospital/hospital.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/schedule/worker.h"
#include "engine/trace/browse.h"
#include "engine/trace/item.h"
#include "engine/trace/stats.h"
#include "engine/trace/timeline.h"
#include "format/json/values.h"
#include "ops/arrival_report.h"

enum { MESSAGES_A_STATE = 50, OUTPUTS = 20 };

static void copy_side(Side *copy, const Side *side, Flow *twin, Arena *arena)
{
    *copy = *side;
    copy->flow = twin;
    memset(copy->endpoints, 0, sizeof copy->endpoints);
    for (size_t i = 0; i < side->endpoints[ROLE_TO].n; i++) {
        Endpoint *endpoint = arena_make(arena, Endpoint, 1);
        *endpoint = *side->endpoints[ROLE_TO].items[i];
        endpoint->flow = twin;
        endpoint->side = copy;
        list_add(arena, &copy->endpoints[ROLE_TO], endpoint);
        list_add(arena, &twin->endpoints[ROLE_TO], endpoint);
    }
    copy->feeds = (Feeds){0};
    for (size_t i = 0; i < side->feeds.n; i++) {
        Feed *feed = arena_make(arena, Feed, 1);
        *feed = *side->feeds.items[i];
        feed->flow = NULL;
        feed->side = copy;
        list_add(arena, &copy->feeds, feed);
        list_add(arena, &twin->feeds, feed);
    }
}

static bool refill_settings(Side *side, Arena *arena, GError **error)
{
    side->settings = shape_fill(side->flow->kind->settings, side->written, arena, error);
    if (side->settings)
        list_add(arena, &side->flow->all_settings, side->settings);
    return side->settings != NULL;
}

/* The settings that read the file are made afresh, so that their tables are not those of the flow's own
 * worker. */
static Flow *twin_of(const Flow *flow, const char *partner, Arena *arena, GError **error)
{
    const void *settings = shape_fill(flow->kind->settings, flow->written, arena, error);
    if (!settings)
        return NULL;
    Flow *twin = arena_make(arena, Flow, 1);
    *twin = (Flow){.name = arena_printf(arena, "preview of %s", flow->name),
                   .kind = flow->kind,
                   .runtime = flow_runtime_new(flow->kind, settings, arena),
                   .digest = flow->digest};
    copy_side(&twin->own, &flow->own, twin, arena);
    copy_side(&twin->unlisted, &flow->unlisted, twin, arena);
    twin->own.settings = settings;
    list_add(arena, &twin->all_settings, settings);
    for (size_t i = 0; i < flow->sides.n; i++) {
        Side *side = arena_make(arena, Side, 1);
        copy_side(side, flow->sides.items[i], twin, arena);
        list_add(arena, &twin->sides, side);
        if (g_strcmp0(side->partner, partner) == 0 && !refill_settings(side, arena, error))
            return NULL;
        if (side->takes)
            list_add(arena, &twin->takers, side);
    }
    return twin;
}

typedef struct {
    Incoming incoming;
    const AddedCodes *added;
} Trial;

static void take_in(Tx *tx, void *arg)
{
    Trial *trial = arg;
    added_codes_copy(tx, trial->incoming.flow->name, trial->added);
    arrival_add(tx, &trial->incoming);
}

static json_t *outputs_of(Tx *tx, const Flow *flow)
{
    json_t *list = json_array();
    json_auto_t *deliveries = browse_unfinished_deliveries(tx, flow->name, OUTPUTS);
    EACH_IN (delivery, deliveries) {
        json_t *output =
            json_pack("{ss ss ss?}", "name", json_text_at(delivery, "name"), "to",
                      json_text_at(delivery, "to"), "partner", json_text_at(delivery, "partner"));
        hospital_add_body(tx, output, "body",
                          trace_item(tx, TRACE_DELIVERY, json_number_at(delivery, "id")).body);
        json_array_append_new(list, output);
    }
    return list;
}

static json_t *outcome_of(Tx *tx, const Flow *flow, int64_t arrival)
{
    enum { MAX_REPORT = 256 * 1024 };
    Ints ids = queue_of_arrival(tx, flow->name, arrival, MESSAGES_A_STATE);
    Str report = str_head(arrival_report_text(tx, flow, arrival), MAX_REPORT);
    g_autofree char *text = g_utf8_make_valid(report.p, (gssize)report.n);
    return json_pack("{so so sI so ss}", "counts",
                     browse_counts(tx, flow->name, arrival, BROWSE_AS_STAFF, INT32_MAX), "messages",
                     timeline_messages(tx, &ids), "output_count",
                     (json_int_t)stats_count(tx, STATS_DELIVERIES, flow->name, "waiting"), "outputs",
                     outputs_of(tx, flow), "report", text);
}

json_t *preview_file(const Incoming *incoming, Str body, const AddedCodes *added, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Flow *flow = incoming->flow;
    Flow *twin = twin_of(flow, incoming->origin.partner, arena, error);
    const char *folder = twin ? folder_scratch("crossdock-preview-XXXXXX", arena, error) : NULL;
    if (!folder)
        return NULL;
    Config config = {.store = arena_printf(arena, "%s/store.db", folder),
                     .kinds = (const FlowKind *const[]){flow->kind, NULL},
                     .own = {.name = "", .digest = ""},
                     .store_connections = LEAST_STORE_CONNECTIONS,
                     .digest = flow->digest};
    list_add(arena, &config.flows, twin);

    g_autoptr(Hub) hub = hub_new(&config);
    g_autoptr(Draft) draft = draft_new(hub);
    ArrivalOrigin origin = {
        .source = "a preview", .sender = incoming->origin.sender, .partner = incoming->origin.partner};
    Trial trial = {.incoming = {.flow = twin, .name = incoming->name, .origin = origin, .body = draft},
                   .added = added};
    if (!hub_enrol(hub, false, error) || !draft_add(draft, body, error) ||
        !hub_write(hub, take_in, &trial, error) || !worker_run_alone(runner_new(hub, twin), error))
        return NULL;
    Tx *tx = hub_read(hub, READ_QUICK, arena);
    json_auto_t *outcome = outcome_of(tx, twin, trial.incoming.id);
    return db_commit(tx, error) ? json_incref(outcome) : NULL;
}
