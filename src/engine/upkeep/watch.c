/* The worker that looks for trouble which no other meets: a file that never came, a new cause in the
 * hospital, deliveries for a destination that is gone, a disk that fills. It keeps their alerts in step with
 * what it sees, and has all alerts told. */
#include "base/clock.h"
#include "config/expect.h"
#include "engine/deliver/backlog.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/schedule/worker.h"
#include "engine/upkeep/alert.h"
#include "engine/upkeep/notice.h"

#include <inttypes.h>
#include <sys/statvfs.h>

enum {
    LEAST_REST = 500 * MILLISECOND,
    REST_PER_WORK = 50, /* However full the hospital, looking takes only a small share of the time. */
    CHANGES_A_COMMIT = 2000,
    MEGABYTE = 1 << 20,
};

typedef struct {
    const char *flow, *subject;
    const char *text; /* NULL ends the alert. */
} Change;

typedef struct {
    const Config *config;
    Tx *tx;
    Arena *arena;
    LIST_OF(Change) changes;
} Look;

/* Makes `troubles`, which maps subjects to texts, the flow's open alerts of one kind. */
static void reconcile(Look *look, const char *flow, const char *kind, GHashTable *troubles)
{
    Strs open = alerts_under(look->tx, flow, kind);
    for (size_t i = 0; i < open.n; i++)
        if (!g_hash_table_remove(troubles, open.items[i].p))
            list_add(look->arena, &look->changes, (Change){flow, open.items[i].p});
    GHashTableIter each;
    g_hash_table_iter_init(&each, troubles);
    for (void *subject, *text; g_hash_table_iter_next(&each, &subject, &text);)
        list_add(look->arena, &look->changes, (Change){flow, subject, text});
}

/* The same for a kind with one alert. `text` is NULL if all is well. */
static void reconcile_one(Look *look, const char *flow, const char *kind, const char *text)
{
    if (alert_is_open(look->tx, flow, kind) != (text != NULL))
        list_add(look->arena, &look->changes, (Change){flow, kind, text});
}

static void look_for_file(Look *look, const char *name, int64_t began)
{
    const Flow *flow = config_flow(look->config, name);
    const char *text = NULL;
    if (flow && flow->expect)
        text = expect_overdue(flow->expect, (Arrivals){began, arrival_last_file_time(look->tx, name)},
                              clock_now(), look->arena);
    reconcile_one(look, name, "overdue", text);
}

static void look_in_hospital(Look *look, const char *flow)
{
    Rows rows =
        db_query(look->tx,
                 "SELECT DISTINCT code, detail, '' FROM messages WHERE flow = :flow AND " IS_A_CASE
                 " UNION ALL SELECT '" DELIVERY_REFUSED "', '', '. The oldest: ' || note FROM deliveries "
                 "WHERE id = (SELECT id FROM deliveries WHERE flow = :flow AND seek(state, 'hospital') "
                 "ORDER BY state, id LIMIT 1)",
                 flow);
    GHashTable *groups = arena_table(look->arena);
    for (Str code, detail, example; rows_next(&rows, &code, &detail, &example);)
        g_hash_table_insert(
            groups, (void *)arena_printf(look->arena, "hospital %s %" PRIx64, code.p, str_hash(detail, 0)),
            (void *)arena_printf(look->arena, "The hospital has cases of %s%.*s",
                                 problem_title(code.p, detail.p, look->arena), STR_ARG(example)));
    reconcile(look, flow, "hospital", groups);
}

static void look_for_backlogs(Look *look, const char *flow)
{
    Rows rows =
        db_query(look->tx,
                 "SELECT id, url FROM endpoints e WHERE flow = :flow AND retired = 1 AND " HAS_BACKLOG, flow);
    GHashTable *backlogs = arena_table(look->arena);
    const char *url;
    for (int64_t id; rows_next(&rows, &id, &url);)
        g_hash_table_insert(
            backlogs, (void *)arena_printf(look->arena, "backlog %" PRId64, id),
            (void *)arena_printf(
                look->arena,
                "Deliveries wait for %s, which is no longer in the configuration. Move or discard them, "
                "on the flow's page or with `crossdock deliveries`",
                url));
    reconcile(look, flow, "backlog", backlogs);
}

static void look_for_stale_alerts(Look *look, const char *flow)
{
    Rows rows = db_query(look->tx,
                         "SELECT subject FROM alerts WHERE flow = :flow AND subject > '" ALERT_REGROWN
                         " ' AND subject < '" ALERT_REGROWN "!' "
                         "AND ended IS NULL AND raised < :then",
                         flow, PARAM(then, clock_now() - G_TIME_SPAN_DAY));
    for (const char *subject; rows_next(&rows, &subject);)
        list_add(look->arena, &look->changes, (Change){flow, subject});
}

/* The alert ends only with a tenth to spare, so that a disk at the line does not keep raising it. */
static void look_at_disk(Look *look)
{
    const char *store = look->config->store, *text = NULL;
    int64_t least = look->config->alerts.min_free;
    struct statvfs disk;
    if (!db_url_is_shared(store) && statvfs(store, &disk) == 0) {
        int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize);
        if (room - (alert_is_open(look->tx, "", "disk") ? least / 10 : 0) < least)
            text = arena_printf(look->arena,
                                "The disk of %s is down to %" PRId64 " MB; make room, or shorten `retention`",
                                store, room / MEGABYTE);
    }
    reconcile_one(look, "", "disk", text);
}

static void record(Tx *tx, void *arg)
{
    const Look *look = arg;
    for (size_t i = 0; i < MIN(look->changes.n, CHANGES_A_COMMIT); i++) {
        const Change *change = &look->changes.items[i];
        if (change->text)
            alert_raise(tx, change->flow, change->subject, change->text);
        else
            alert_end(tx, change->flow, change->subject);
        if (!change->text && g_str_has_prefix(change->subject, "backlog "))
            backlog_note_cleared(tx, change->flow);
    }
    if (look->changes.n <= CHANGES_A_COMMIT)
        notice_queue(tx, look->config);
}

static Step step(Worker *worker, GError **error)
{
    int64_t started = clock_steady();
    Look look = {worker->hub->config, worker_read(worker), worker->arena};
    Rows flows = db_query(look.tx, "SELECT name, began FROM flows");
    int64_t began;
    for (const char *name; rows_next(&flows, &name, &began);) {
        look_for_file(&look, name, began);
        look_in_hospital(&look, name);
        look_for_backlogs(&look, name);
        look_for_stale_alerts(&look, name);
    }
    look_at_disk(&look);
    bool has_news = look.changes.n > 0 || notice_is_due(look.tx, look.config);
    if (!db_commit(look.tx, error))
        return STEP_FAILED;
    if (has_news)
        return step_worked(hub_write(worker->hub, record, &look, error));
    worker->not_before =
        clock_steady() + CLAMP((clock_steady() - started) * REST_PER_WORK, LEAST_REST, 10 * SECOND);
    return STEP_IDLE;
}

Worker *watch_new(Hub *hub)
{
    static const WorkerKind kind = {step};
    return worker_new(&kind, sizeof(Worker), hub, bell_new(hub->arena), "watching");
}
