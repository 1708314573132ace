/* Tells an arrival's sender what came of it: in a report on each arrival, and one reply to each mail. */
#include "engine/process/outcome.h"
#include "engine/process/task.h"
#include "engine/tables/schema.h"
#include "engine/upkeep/alert.h"

#include <inttypes.h>

enum { OUTCOMES_A_PAGE = 1000 };

typedef struct {
    const Task *task;
    const Side *side; /* Whose `report_to` gets it. */
    Str text;
    const char *failure; /* Why there is none; or NULL. */

    Str reply;
    int64_t first; /* Of the arrivals of its mail; or 0. */
    const char *return_address;
    Arrival replied; /* The reply is named after this one of its mail. */
} Report;

/* A partner with no side of its own has the flow's `report_to`. */
static const Side *reporting_side(const Flow *flow, const ArrivalOrigin *origin)
{
    const Side *side = flow_reading_side(flow, origin);
    return side->partner ? side : &flow->own;
}

void report_owe(Tx *tx, const Flow *flow, const Message *whole)
{
    if (reporting_side(flow, &whole->origin)->endpoints[ROLE_REPORT_TO].n > 0)
        db_exec(tx, "INSERT INTO reports (flow, id) VALUES (:flow, :id) ON CONFLICT DO NOTHING",
                PARAM(flow, flow->name), PARAM(id, whole->arrival));
}

static void visit_page(Tx *tx, const Ints *ids, void (*visit)(const Outcome *outcome, void *user), void *user)
{
    Rows rows = db_query(tx,
                         "SELECT state, key, context, note, problems, partner FROM messages "
                         "WHERE id IN :ids AND by_job = 0 ORDER BY id",
                         db_ints(ids));
    const char *state;
    Str context, problems, partner;
    for (Outcome outcome;
         rows_next(&rows, &state, &outcome.key, &context, &outcome.note, &problems, &partner);) {
        outcome.state = (MessageState)choice_index(message_state_names, state);
        outcome.is_act = context_unpack(context, false, tx_arena(tx)).is_act;
        outcome.problems = (Problems){.arena = tx_arena(tx)};
        if (problems.n > 0)
            problems_from_json(&outcome.problems, problems);
        if (partner.n > 0)
            outcome_show_to_partner(&outcome);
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

static void send_letter(Work *work, const Side *side, const Arrival *arrival, Str text,
                        const char *return_address)
{
    if (text.n == 0)
        return;
    const char *name = arena_printf(work->arena, "%s.report.txt", work_name_after(work, arrival->name));
    /* One sender's refused reply must not hold another's, whose file has the same name. */
    Str key = str_of(return_address ? name : arrival->name);
    int64_t cause = arrival->id;
    work_send(work, &(Output){.name = name,
                              .keys = {&key, 1},
                              .causes = {&cause, 1},
                              .body = text,
                              .side = side,
                              .letter = {.subject = arena_printf(work->arena, "Report on %s", arrival->name),
                                         .return_address = return_address}});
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
    send_letter(&work, report->side, arrival, report->text, NULL);
    send_letter(&work, report->side, &report->replied, report->reply, report->return_address);
    if (report->reply.n > 0)
        db_exec(tx, "UPDATE arrivals SET answered = 1 WHERE came_with = :first", report->first);
}

/* An arrival, and how it stands among those of its mail. */
typedef struct {
    Arrival arrival;
    bool off_topic, is_cover;
    const char *why_filtered; /* NULL unless it was passed over for being off topic. */
} Subject;

#define SELECT_SUBJECTS                                                                                      \
    "SELECT a.id, a.name, a.received, a.partner, a.off_topic, a.is_cover, (SELECT note FROM messages "       \
    "WHERE id = a.id AND unindexed_text(state) = 'filtered' AND a.off_topic = 1) FROM arrivals a "

static bool next_subject(Rows *rows, Subject *subject)
{
    return rows_next(rows, &subject->arrival.id, &subject->arrival.name, &subject->arrival.received,
                     &subject->arrival.partner, &subject->off_topic, &subject->is_cover,
                     &subject->why_filtered);
}

static Str report_on(Work *work, const Subject *subject)
{
    GString *text = arena_string(work->arena);
    if (!subject->why_filtered)
        work->owner->kind->outputs.report(work, &subject->arrival, text);
    return str_of_string(text);
}

/* The reports on all arrivals of a mail, and then what was passed over. It is empty if none has a report on
 * something like the flow's data. */
static void write_reply(Work *work, const Subject *own, Report *report)
{
    int64_t first = report->first;
    GString *text = arena_string(work->arena), *passed_over = arena_string(work->arena);
    Rows rows = first ? db_query(work->tx, SELECT_SUBJECTS "WHERE a.came_with = :first ORDER BY a.id", first)
                      : db_query(work->tx, SELECT_SUBJECTS "WHERE a.id = :id", own->arrival.id);
    for (Subject one; next_subject(&rows, &one);) {
        if (one.why_filtered && !one.is_cover)
            g_string_append_printf(passed_over, "\n%s was not read. %s.\n",
                                   arena_visible(work->arena, str_of(one.arrival.name)), one.why_filtered);
        Str part = one.arrival.id == own->arrival.id ? report->text : report_on(work, &one);
        if (part.n == 0)
            continue;
        g_string_append(text, text->len > 0 ? "\n\n" : "");
        string_append(text, part);
        if (!report->replied.id && !one.off_topic)
            report->replied = one.arrival;
    }
    if (report->replied.id)
        report->reply = str_of_string(g_string_append(text, passed_over->str));
}

static void write_report(Work *work, int64_t arrival, Report *report)
{
    Subject own;
    Rows rows = db_query(work->tx, SELECT_SUBJECTS "WHERE a.id = :id", PARAM(id, arrival));
    if (!next_subject(&rows, &own))
        return;
    ArrivalOrigin origin = origin_fetch(work->tx, arrival);
    report->side = reporting_side(work->owner, &origin);
    report->text = report_on(work, &own);

    /* The reply goes with the last report that its mail is owed. */
    rows = db_query(work->tx,
                    "SELECT came_with, return_address FROM arrivals a WHERE id = :id AND NOT EXISTS "
                    "(SELECT 1 FROM arrivals o JOIN reports r ON r.flow = o.flow AND r.id = o.id "
                    "WHERE o.came_with = a.came_with AND o.id > a.id) AND (a.came_with IS NULL OR EXISTS "
                    "(SELECT 1 FROM arrivals o WHERE o.came_with = a.came_with AND o.answered = 0))",
                    PARAM(id, arrival));
    if (rows_next(&rows, &report->first, &report->return_address) && report->return_address)
        write_reply(work, &own, report);
}

static bool run_report(const Task *task, GError **error)
{
    Work work = task_work(task, hub_read(task->hub, READ_JOB, task->arena));
    Report report = {.task = task};
    write_report(&work, task->id, &report);
    return db_commit(work.tx, error) && hub_write(task->hub, send_report, &report, error);
}

static bool give_up(const Task *task, const ProblemDef *def G_GNUC_UNUSED, const char *cause, GError **error)
{
    return hub_write(task->hub, send_report, &(Report){.task = task, .failure = cause}, error);
}

bool report_find(Tx *tx, Task *task)
{
    static const TaskKind kind = {"reports", run_report, give_up};
    if (task->flow->endpoints[ROLE_REPORT_TO].n == 0)
        return false;
    /* A report waits until its arrival has run, and a mail's until all of its arrivals have. */
    Rows rows = db_query(
        tx,
        "SELECT r.id, a.name, a.received, r.crashes FROM reports r "
        "LEFT JOIN arrivals a ON a.id = r.id WHERE r.flow = :flow AND (SELECT id FROM messages "
        "WHERE flow = r.flow AND state = 'waiting' AND seek(arrival, r.id) ORDER BY arrival, id LIMIT 1) "
        "IS NULL AND NOT EXISTS "
        "(SELECT 1 FROM arrivals o JOIN messages m ON m.id = o.id WHERE o.came_with = a.came_with "
        "AND unindexed_text(m.state) = 'waiting') ORDER BY r.id LIMIT 1",
        PARAM(flow, task->flow->name));
    Arrival *arrival = arena_make(tx_arena(tx), Arrival, 1);
    int64_t crashes;
    if (!rows_next(&rows, &arrival->id, &arrival->name, &arrival->received, &crashes))
        return false;
    task_fill(task, &kind, arrival, 1, arrival->id, crashes);
    return true;
}
