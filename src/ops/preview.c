#include "ops/preview.h"

#include "base/file.h"
#include "engine/hospital/hospital.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/schedule/worker.h"
#include "engine/trace/browse.h"
#include "engine/trace/timeline.h"
#include "format/json/values.h"

enum { MESSAGES_A_STATE = 50, OUTPUTS = 20 };

/* The settings are read afresh, so that nothing is shared with the flow's own worker. */
static Flow *twin_of(const Flow *flow, Arena *arena, GError **error)
{
    Flow *twin = arena_make(arena, Flow, 1);
    *twin = (Flow){arena_printf(arena, "preview of %s", flow->name), flow->kind,
                   shape_fill(flow->kind->settings, flow->written, arena, error), flow->max_file,
                   .digest = flow->digest};
    for (size_t i = 0; i < flow->endpoints[ROLE_TO].n; i++) {
        Endpoint *endpoint = arena_make(arena, Endpoint, 1);
        *endpoint = *flow->endpoints[ROLE_TO].items[i];
        endpoint->flow = twin;
        list_add(arena, &twin->endpoints[ROLE_TO], endpoint);
    }
    return twin->settings ? twin : NULL;
}

typedef struct {
    Incoming incoming;
    const json_t *added;
} Trial;

static void take_in(Tx *tx, void *arg)
{
    Trial *trial = arg;
    EACH_IN (code, json_object_get(trial->added, "items"))
        db_exec(tx, "INSERT INTO codes VALUES (:flow, :table, :code, '', 0)",
                PARAM(flow, trial->incoming.flow->name), PARAM(table, json_text_at(code, "table")),
                PARAM(code, json_text_at(code, "code")));
    arrival_add(tx, &trial->incoming);
}

static json_t *outputs_of(Tx *tx)
{
    json_t *list = json_array();
    Rows rows =
        db_query(tx,
                 "SELECT d.name, e.url, d.body FROM deliveries d JOIN endpoints e ON e.id = d.endpoint "
                 "ORDER BY d.id LIMIT :n",
                 PARAM(n, OUTPUTS));
    const char *name, *to;
    for (int64_t body; rows_next(&rows, &name, &to, &body);) {
        json_t *output = json_pack("{ss ss}", "name", name, "to", to);
        hospital_add_body(tx, output, "body", body);
        json_array_append_new(list, output);
    }
    return list;
}

static json_t *outcome_of(Tx *tx, const Flow *flow, int64_t arrival)
{
    enum { MAX_REPORT = 256 * 1024 };
    Ints ids = queue_of_arrival(tx, flow->name, arrival, MESSAGES_A_STATE);
    Str report = str_head(browse_report(tx, flow, arrival), MAX_REPORT);
    g_autofree char *text = g_utf8_make_valid(report.p, (gssize)report.n);
    return json_pack("{so so sI so ss}", "counts", browse_counts(tx, flow->name, arrival, INT32_MAX),
                     "messages", timeline_messages(tx, &ids), "output_count",
                     (json_int_t)db_number(tx, "SELECT COUNT(*) FROM deliveries"), "outputs", outputs_of(tx),
                     "report", text);
}

json_t *preview_file(const Flow *flow, const char *name, Str body, const json_t *added, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Flow *twin = twin_of(flow, arena, error);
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
    Trial trial = {{twin, name, {.source = "a preview", .sender = SENDER_OPERATOR}, draft}, added};
    if (!hub_enrol(hub, false, error) || !draft_add(draft, body, error) ||
        !hub_write(hub, take_in, &trial, error) || !worker_run_alone(runner_new(hub, twin), error))
        return NULL;
    Tx *tx = hub_read(hub, READ_QUICK, arena);
    json_auto_t *outcome = outcome_of(tx, twin, trial.incoming.id);
    return db_commit(tx, error) ? json_incref(outcome) : NULL;
}
