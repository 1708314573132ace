/* What a flow may ask of the engine inside a transaction. */
#include "engine/deliver/delivery.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/tables/schema.h"
#include "engine/trace/reference.h"
#include "engine/upkeep/alert.h"

#include <inttypes.h>

void work_send(Work *work, const Output *output)
{
    work_send_for(work, output, &(Ints){&(int64_t){output->message}, 1});
}

void work_send_for(Work *work, const Output *output, const Ints *messages)
{
    const Endpoints *to = &work->owner->endpoints[ROLE_TO];
    if (to->n == 0)
        return;
    delivery_queue_for(work->tx, to, output->key, output->name, body_put(work->tx, output->body), messages);
    reference_add(work->tx, str_of(output->name), messages->items[0]);
}

void work_forward(Work *work, const Message *message, const char *name)
{
    const Entry *entry = entry_of(message);
    int64_t body = entry->product ? draft_save(work->tx, entry->product) : entry->body;
    delivery_queue(work->tx, &work->owner->endpoints[ROLE_TO], message->key, name, body, message->id);
}

void work_hand_over(Work *work, const Output *output)
{
    ArrivalOrigin origin = {.source = arena_printf(work->arena, "the flow %s", work->flow),
                            .sender = SENDER_FLOW,
                            .format = FORMAT_JSON,
                            .cause = output->message};
    arrival_add(work->tx, &(Incoming){work->owner->next, output->name, origin, .bytes = output->body});
}

void work_send_bundle(Work *work, const Bundle *bundle)
{
    const Endpoints *to = &work->owner->endpoints[ROLE_TO];
    int64_t body = body_put(work->tx, bundle->body);
    for (size_t i = 0; i < to->n; i++)
        if (!to->items[i]->topic || g_str_equal(to->items[i]->topic, bundle->topic))
            delivery_queue_bundle(work->tx, to->items[i], bundle, body);
}

const char *sequence_text(int64_t id, Arena *arena)
{
    /* A restore moves ids up to the time in microseconds, which has 16 digits until the year 2286. */
    return arena_printf(arena, "%016" PRId64, id);
}

const char *work_sequence(Work *work)
{
    return sequence_text(db_next_id(work->tx), work->arena);
}

const char *work_name_after(Work *work, const char *arrival_name)
{
    enum { MAX_CHARACTERS = 50 };
    g_autofree char *stem =
        g_utf8_substring(arrival_name, 0, MIN(g_utf8_strlen(arrival_name, -1), MAX_CHARACTERS));
    return arena_printf(work->arena, "%s_%s", work_sequence(work), stem);
}

int64_t work_take_number(Work *work, int64_t least)
{
    return db_number(work->tx,
                     "UPDATE flows SET last_number = CASE WHEN last_number < :least THEN :least "
                     "ELSE last_number + 1 END WHERE name = :flow RETURNING last_number",
                     least, work->flow);
}

bool work_may_take_number(Work *work)
{
    return !db_number(work->tx, "SELECT number_in_doubt FROM flows WHERE name = :flow", work->flow);
}

#define MARK(new_due)                                                                                        \
    "INSERT INTO marks (flow, key, id, due, patient) VALUES (:flow, :key, :id, :due, :patient) "             \
    "ON CONFLICT (flow, key) DO UPDATE SET id = :id, patient = :patient, crashes = 0, due = " new_due

void work_mark(Work *work, Str key, int64_t quiet)
{
    /* What is due at once stays so if the clock steps back. 0 is for a job that is under way. */
    int64_t due = quiet > 0 ? work->now + quiet : 1;
    db_exec(work->tx, MARK(":due"), work->flow, key, PARAM(id, db_next_id(work->tx)), due,
            PARAM(patient, false));
}

void work_mark_within(Work *work, Str key, int64_t delay)
{
    db_exec(work->tx, MARK("CASE WHEN marks.due < :due THEN marks.due ELSE :due END"), work->flow, key,
            PARAM(id, db_next_id(work->tx)), PARAM(due, work->now + delay), PARAM(patient, false));
}

void work_remind(Work *work, Str key, int64_t delay)
{
    db_exec(work->tx, MARK(":due"), work->flow, key, PARAM(id, db_next_id(work->tx)),
            PARAM(due, work->now + delay), PARAM(patient, true));
}

/* A flow's tables may remember an arrival for longer than `retention` does. */
static void revive_arrival(Work *work, int64_t id)
{
    db_exec(work->tx,
            "INSERT INTO arrivals (id, flow, name, source, received, size, body, digest) "
            "VALUES (:id, :flow, 'stored data', 'an arrival that has since been removed', :now, 0, 0, "
            ":digest) ON CONFLICT DO NOTHING",
            id, work->flow, work->now, PARAM(digest, db_blob(STR(""))));
}

void work_open_case(Work *work, const Message *message)
{
    revive_arrival(work, message->arrival);
    work_close_case(work, message->key, "Replaced by a newer case");
    Message opened = *message;
    opened.id = queue_add(work->tx, work->flow, message->arrival,
                          &(Part){message->key, message->context, message->body});
    opened.state = MESSAGE_HOSPITAL;
    db_exec(work->tx, "UPDATE messages SET by_job = 1 WHERE id = :id", opened.id);
    queue_record(work->tx, &opened);
}

void work_close_case(Work *work, Str key, const char *reason)
{
    db_exec(work->tx,
            "UPDATE messages SET state = 'filtered', note = :reason, changed = :now WHERE id IN "
            "(SELECT id FROM messages WHERE flow = :flow AND key = :key AND " IS_STUCK
            " AND by_job = 1 ORDER BY arrival, id LIMIT 10000)",
            reason, work->now, work->flow, PARAM(key, schema_fit_key(key, work->arena)));
}

void work_retry_cases(Work *work, Str key)
{
    db_exec(work->tx,
            "UPDATE messages SET state = 'waiting', note = NULL, consent = 0, changed = :now WHERE id IN "
            "(SELECT id FROM messages WHERE flow = :flow AND key = :key AND " IS_STUCK " AND " IS_A_CASE
            " ORDER BY arrival, id LIMIT 10000)",
            work->now, work->flow, PARAM(key, schema_fit_key(key, work->arena)));
}

void work_raise_alert(Work *work, const char *subject, const char *text)
{
    alert_raise(work->tx, work->flow, subject, text);
}

void work_end_alert(Work *work, const char *subject)
{
    alert_end(work->tx, work->flow, subject);
}
