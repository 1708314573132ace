/* The worker that looks for trouble which no other meets: a file that never came, a new cause in the
 * hospital, deliveries for a destination that is gone, a disk that fills. It keeps their alerts in step with
 * what it sees, and has all alerts told. */
#include "base/clock.h"
#include "config/expect.h"
#include "engine/deliver/backlog.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/schedule/node.h"
#include "engine/schedule/worker.h"
#include "engine/tables/configuration.h"
#include "engine/tables/sides.h"
#include "engine/upkeep/alert.h"
#include "engine/upkeep/notice.h"

#include <inttypes.h>
#include <sys/statvfs.h>

enum {
    LEAST_REST = 500 * MILLISECOND,
    REST_PER_WORK = 100, /* However full the hospital, looking takes only a small share of the time. */
    CHANGES_A_COMMIT = 2000,
    MEGABYTE = 1 << 20,
};

typedef struct {
    const char *flow, *subject;
    const char *text; /* NULL ends the alert. */
} AlertChange;

typedef struct {
    const Config *config;
    Tx *tx;
    Arena *arena;
    GHashTable *troubles; /* Those found, as AlertChange by trouble_key. */
    GHashTable *current;  /* The digests of the current flows, by name. */
    LIST_OF(AlertChange) changes;
} Look;

static const char *trouble_key(const Look *look, const char *flow, const char *subject)
{
    return arena_printf(look->arena, "%s/%s", flow, subject);
}

static void note_trouble(Look *look, const char *flow, const char *subject, const char *text)
{
    AlertChange *trouble = arena_make(look->arena, AlertChange, 1);
    *trouble = (AlertChange){.flow = flow, .subject = subject, .text = text};
    g_hash_table_insert(look->troubles, (void *)trouble_key(look, flow, subject), trouble);
}

/* Whether this node can tell what the flow expects. Of one that has left the configuration, any can. */
static bool knows_flow(const Look *look, const char *name)
{
    const Flow *flow = config_flow(look->config, name);
    const char *digest = g_hash_table_lookup(look->current, name);
    return !digest || (flow && g_str_equal(flow->digest, digest));
}

static void look_for_file(Look *look, const Side *side, Arrivals arrivals)
{
    Arena *arena = look->arena;
    const char *due = expect_overdue(side->expect, arrivals, clock_now(), arena);
    if (!due)
        return;
    const char *subject = side->partner ? arena_printf(arena, "overdue %s", side->partner) : "overdue";
    const char *from = !side->partner ? ""
                       : side->title  ? arena_printf(arena, " from %s (%s)", side->title, side->partner)
                                      : arena_printf(arena, " from %s", side->partner);
    note_trouble(look, side->flow->name, subject,
                 arena_printf(arena, "The file%s that was due by %s has not come", from, due));
}

static void look_for_files(Look *look, const Flow *flow)
{
    if (g_strcmp0(g_hash_table_lookup(look->current, flow->name), flow->digest) != 0)
        return;
    if (flow->own.expect) {
        Arrivals ours = {.began =
                             db_number(look->tx, "SELECT began FROM flows WHERE name = :name", flow->name),
                         .last = arrival_last_file_time(look->tx, flow->name)};
        look_for_file(look, &flow->own, ours);
    }

    GHashTable *by_partner = NULL;
    for (size_t i = 0; i < flow->sides.n; i++) {
        const Side *side = flow->sides.items[i];
        if (!side->expect)
            continue;
        if (!by_partner)
            by_partner = sides_arrivals(look->tx, flow);
        const Arrivals *theirs = g_hash_table_lookup(by_partner, side->partner);
        if (theirs)
            look_for_file(look, side, *theirs);
    }
}

#define OLDEST_REFUSED(flow)                                                                                 \
    "(SELECT id FROM deliveries WHERE flow = " flow " AND seek(state, 'hospital') ORDER BY state, id LIMIT " \
    "1)"

static void look_at_cases(Look *look, const char *flow)
{
    Rows rows =
        db_query(look->tx,
                 "SELECT DISTINCT code, detail, '' FROM messages WHERE flow = :flow AND " IS_A_CASE
                 " UNION ALL SELECT '" DELIVERY_REFUSED "', '', '. The oldest: ' || note FROM deliveries "
                 "WHERE id = " OLDEST_REFUSED(":flow"),
                 flow);
    for (Str code, detail, example; rows_next(&rows, &code, &detail, &example);)
        note_trouble(look, flow,
                     arena_printf(look->arena, "hospital %s %" PRIx64, code.p, str_hash(detail, 0)),
                     arena_printf(look->arena, "The hospital has cases of %s%.*s",
                                  problem_title(code.p, detail.p, look->arena), STR_ARG(example)));
}

static void look_in_hospital(Look *look)
{
    Rows flows = db_query(
        look->tx, "SELECT name FROM flows f WHERE COALESCE((SELECT id FROM messages "
                  "WHERE flow = f.name AND state = 'hospital' ORDER BY arrival, id LIMIT 1), " OLDEST_REFUSED(
                      "f.name") ") IS NOT NULL");
    for (const char *flow; rows_next(&flows, &flow);)
        look_at_cases(look, flow);
}

static void look_for_backlogs(Look *look)
{
    Rows rows = db_query(
        look->tx, "SELECT id, flow, url FROM endpoints e WHERE retired = 1 AND flow <> '' AND " HAS_BACKLOG);
    const char *flow, *url;
    for (int64_t id; rows_next(&rows, &id, &flow, &url);)
        note_trouble(
            look, flow, arena_printf(look->arena, "backlog %" PRId64, id),
            arena_printf(
                look->arena,
                "Deliveries wait for %s, which is no longer in the configuration. Move or discard them, "
                "on the flow's page or with `crossdock deliveries`",
                url));
}

/* The alert ends only with a tenth to spare, so that a disk at the line does not keep raising it. */
static void look_at_disk(Look *look)
{
    const char *store = look->config->store;
    int64_t least = look->config->alerts.min_free;
    struct statvfs disk;
    if (db_url_is_shared(store) || statvfs(store, &disk) != 0)
        return;
    int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize);
    if (room - (alert_is_open(look->tx, "", "disk") ? least / 10 : 0) < least)
        note_trouble(look, "", "disk",
                     arena_printf(look->arena,
                                  "The disk of %s is down to %" PRId64
                                  " MB; make room, or shorten `retention`",
                                  store, room / MEGABYTE));
}

/* Of an open alert whose trouble this look has not found. Others' alerts are theirs to end. */
static bool is_over(const Look *look, const char *flow, const char *subject, int64_t raised)
{
    Str rest = str_of(subject), kind = str_cut(&rest, ' ');
    if (str_is(kind, "overdue"))
        return knows_flow(look, flow);
    if (str_is(kind, ALERT_REGROWN))
        return raised < clock_now() - G_TIME_SPAN_DAY;
    if (str_is(kind, "hospital") || str_is(kind, "backlog") || str_is(kind, "disk"))
        return true;
    return !*flow && node_alert_is_orphaned(look->tx, subject);
}

static void compare_with_alerts(Look *look)
{
    Rows rows = db_query(look->tx, "SELECT flow, subject, raised FROM alerts WHERE ended IS NULL "
                                   "AND subject NOT LIKE 'endpoint %' ORDER BY flow, subject");
    int64_t raised;
    for (const char *flow, *subject; rows_next(&rows, &flow, &subject, &raised);)
        if (!g_hash_table_remove(look->troubles, trouble_key(look, flow, subject)) &&
            is_over(look, flow, subject, raised))
            list_add(look->arena, &look->changes, (AlertChange){.flow = flow, .subject = subject});

    GHashTableIter each;
    g_hash_table_iter_init(&each, look->troubles);
    for (void *trouble; g_hash_table_iter_next(&each, NULL, &trouble);)
        list_add(look->arena, &look->changes, *(AlertChange *)trouble);
}

static void record(Tx *tx, void *arg)
{
    const Look *look = arg;
    configuration_require(tx, &look->config->own);
    for (size_t i = 0; i < MIN(look->changes.n, CHANGES_A_COMMIT); i++) {
        const AlertChange *change = &look->changes.items[i];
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
    Look look = {.config = worker->on.hub->config,
                 .tx = worker_read(worker),
                 .arena = worker->arena,
                 .troubles = arena_table(worker->arena)};
    look.current = configuration_digests(look.tx);
    for (size_t i = 0; i < look.config->flows.n; i++)
        look_for_files(&look, look.config->flows.items[i]);
    look_in_hospital(&look);
    look_for_backlogs(&look);
    look_at_disk(&look);
    compare_with_alerts(&look);
    bool has_news = look.changes.n > 0 || notice_is_due(look.tx, look.config);
    if (!db_commit(look.tx, error))
        return STEP_FAILED;
    if (has_news)
        return step_worked(hub_write(worker->on.hub, record, &look, error));
    int64_t cost = clock_steady() - started;
    worker_rest(worker, CLAMP(cost * REST_PER_WORK, LEAST_REST, 10 * SECOND));
    return STEP_IDLE;
}

Worker *watch_new(Hub *hub)
{
    static const WorkerKind kind = {.step = step};
    return worker_for_chore(&kind, sizeof(Worker), hub, "watching");
}
