#include "engine/flow/work.h"

#include "config/config.h"
#include "engine/schedule/wakeup.h"
#include "engine/upkeep/alert.h"

const char *flow_name(const Flow *flow)
{
    return flow->name;
}

const void *flow_settings(const Flow *flow)
{
    return flow->own.settings;
}

bool work_has_waiting(Work *work)
{
    return db_number(
        work->tx,
        "SELECT id FROM messages WHERE flow = :flow AND state = 'waiting' ORDER BY arrival, id LIMIT 1",
        work->flow);
}

#define MARK(new_due)                                                                                        \
    "INSERT INTO marks (flow, key, id, due, started, patient) VALUES (:flow, :key, :id, :due, :now, "        \
    ":patient) "                                                                                             \
    "ON CONFLICT (flow, key) DO UPDATE SET id = :id, started = :now, patient = :patient, crashes = 0, "      \
    "due = " new_due

void work_mark(Work *work, Str key, int64_t quiet)
{
    /* What is due at once stays so if the clock steps back. 0 is for a job that is under way. */
    int64_t due = quiet > 0 ? work->now + quiet : 1;
    db_exec(work->tx, MARK(":due"), work->flow, key, PARAM(id, db_next_id(work->tx)), due, work->now,
            PARAM(patient, false));
    wake_flow(work->tx, work->flow);
}

void work_mark_within(Work *work, Str key, int64_t delay)
{
    db_exec(work->tx, MARK("CASE WHEN marks.due < :due THEN marks.due ELSE :due END"), work->flow, key,
            PARAM(id, db_next_id(work->tx)), PARAM(due, work->now + delay), work->now, PARAM(patient, false));
    wake_flow(work->tx, work->flow);
}

void work_remind(Work *work, Str key, int64_t delay)
{
    db_exec(work->tx, MARK(":due"), work->flow, key, PARAM(id, db_next_id(work->tx)),
            PARAM(due, work->now + delay), work->now, PARAM(patient, true));
    wake_flow(work->tx, work->flow);
}

void work_raise_alert(Work *work, const char *subject, const char *text)
{
    alert_raise(work->tx, work->flow, subject, text);
}

void work_end_alert(Work *work, const char *subject)
{
    alert_end(work->tx, work->flow, subject);
}
