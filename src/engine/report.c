/* Tells an arrival's sender what came of it. */
#include "engine/alert.h"
#include "engine/delivery.h"
#include "engine/schema.h"
#include "engine/task.h"

#include <inttypes.h>

enum { OUTCOMES_A_PAGE = 1000 };

typedef struct {
    const Task *task;
    Str text;
    const char *failure; /* Why there is none; or NULL. */
} Report;

void report_owe(Tx *tx, const Flow *flow, int64_t arrival)
{
    if (flow->endpoints[ROLE_REPORT_TO].n > 0)
        db_exec(tx, "INSERT INTO reports (flow, id) VALUES (:flow, :id) ON CONFLICT DO NOTHING", flow->name,
                arrival);
}

static void visit_page(Tx *tx, const Ints *ids, void (*visit)(const Outcome *outcome, void *user), void *user)
{
    Rows rows = db_query(tx,
                         "SELECT state, key, context, note, problems FROM messages "
                         "WHERE id IN :ids AND by_job = 0 ORDER BY id",
                         db_ints(ids));
    const char *state;
    Str problems;
    for (Outcome outcome;
         rows_next(&rows, &state, &outcome.key, &outcome.context, &outcome.note, &problems);) {
        outcome.state = (MessageState)choice_index(message_state_names, state);
        outcome.problems = (Problems){.arena = tx_arena(tx)};
        if (problems.n > 0)
            problems_from_json(&outcome.problems, problems);
        visit(&outcome, user);
    }
}

void work_visit_outcomes(Work *work, int64_t arrival, void (*visit)(const Outcome *outcome, void *user),
                         void *user)
{
    Ints ids = queue_of_arrival(work->tx, work->flow, arrival, INT64_MAX);
    g_autoptr(Arena) scratch = arena_new();
    Arena *lasting = tx_swap_arena(work->tx, scratch);
    for (size_t at = 0; at < ids.n; at += OUTCOMES_A_PAGE, arena_reset(scratch))
        visit_page(work->tx, &(Ints){ids.items + at, MIN(OUTCOMES_A_PAGE, ids.n - at)}, visit, user);
    tx_swap_arena(work->tx, lasting);
}

static void queue_report(Work *work, const Arrival *arrival, Str text)
{
    Tx *tx = work->tx;
    const char *return_address = NULL;
    Rows rows = db_query(tx, "SELECT return_address FROM arrivals WHERE id = :id", arrival->id);
    rows_next(&rows, &return_address);

    Letter letter = {.name = arena_printf(work->arena, "%s.report.txt", work_name_after(work, arrival->name)),
                     .subject = arena_printf(work->arena, "Report on %s", arrival->name),
                     .cause = arrival->id};
    const Endpoints *to = &work->owner->endpoints[ROLE_REPORT_TO];
    for (size_t i = 0; i < to->n; i++) {
        bool replies = endpoint_only_replies(to->items[i]);
        if (replies && !return_address)
            continue;
        letter.body = letter.body ? letter.body : body_put(tx, text);
        letter.return_address = replies ? return_address : NULL;
        /* One sender's refused reply must not hold another's, whose file has the same name. */
        letter.key = str_of(replies ? letter.name : arrival->name);
        delivery_queue_letter(tx, to->items[i], &letter);
    }
}

static void send_report(Tx *tx, void *arg)
{
    const Report *report = arg;
    const Arrival *arrival = report->task->items;
    Work work = task_work(report->task, tx);
    if (!db_number(tx, "DELETE FROM reports WHERE flow = :flow AND id = :id RETURNING id", work.flow,
                   arrival->id))
        return;
    if (report->failure)
        alert_raise(
            tx, work.flow, arena_printf(work.arena, "report %" PRId64, arrival->id),
            arena_printf(work.arena, "No report was sent for %s. %s", arrival->name, report->failure));
    if (report->text.n > 0)
        queue_report(&work, arrival, report->text);
}

static bool run_report(const Task *task, GError **error)
{
    Work work = task_work(task, db_begin(task->db, TX_READ, task->arena));
    GString *text = arena_string(task->arena);
    task->flow->kind->report(&work, task->items, text);
    return db_commit(work.tx, error) &&
           hub_write(task->hub, send_report, &(Report){task, str_of_string(text)}, error);
}

static bool give_up(const Task *task, const ProblemDef *def G_GNUC_UNUSED, const char *cause, GError **error)
{
    return hub_write(task->hub, send_report, &(Report){task, .failure = cause}, error);
}

bool report_find(Tx *tx, Task *task)
{
    static const TaskKind kind = {"reports", run_report, give_up};
    if (task->flow->endpoints[ROLE_REPORT_TO].n == 0)
        return false;
    Rows rows = db_query(tx,
                         "SELECT r.id, a.name, a.received, r.crashes FROM reports r "
                         "LEFT JOIN arrivals a ON a.id = r.id WHERE r.flow = :flow ORDER BY r.id LIMIT 1",
                         task->flow->name);
    Arrival *arrival = arena_make(tx_arena(tx), Arrival, 1);
    int64_t crashes;
    if (!rows_next(&rows, &arrival->id, &arrival->name, &arrival->received, &crashes))
        return false;
    task_fill(task, &kind, arrival, 1, arrival->id, crashes);
    return true;
}
