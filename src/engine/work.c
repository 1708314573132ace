/* What a flow may ask of the engine inside a transaction. */
#include "engine/alert.h"
#include "engine/delivery.h"
#include "engine/queue.h"
#include "engine/reference.h"
#include "engine/schema.h"

#include <inttypes.h>

void work_send(Work *work, const Output *output)
{
    const Endpoints *to = &work->owner->endpoints[ROLE_TO];
    if (to->n == 0)
        return;
    delivery_queue(work->tx, to, output->key, output->name, body_put(work->tx, output->body),
                   output->message);
    reference_add(work->tx, str_of(output->name), output->message);
}

void work_forward(Work *work, const Message *message, const char *name)
{
    const Entry *entry = entry_of(message);
    int64_t body = entry->product ? draft_save(work->tx, entry->product) : entry->body;
    delivery_queue(work->tx, &work->owner->endpoints[ROLE_TO], message->key, name, body, message->id);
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

static void set_mark(Work *work, Str key, int64_t delay, bool patient)
{
    db_exec(work->tx,
            "INSERT INTO marks (flow, key, id, due, patient) VALUES (:flow, :key, :id, :due, :patient) "
            "ON CONFLICT (flow, key) DO UPDATE SET id = :id, due = :due, patient = :patient, crashes = 0",
            work->flow, key, db_next_id(work->tx), work->now + delay, patient);
}

void work_mark(Work *work, Str key, int64_t quiet)
{
    set_mark(work, key, quiet, false);
}

void work_remind(Work *work, Str key, int64_t delay)
{
    set_mark(work, key, delay, true);
}

void work_open_case(Work *work, const Message *message)
{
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
            reason, work->now, work->flow, schema_fit_key(key, work->arena));
}

void work_raise_alert(Work *work, const char *subject, const char *text)
{
    alert_raise(work->tx, work->flow, subject, text);
}

void work_end_alert(Work *work, const char *subject)
{
    alert_end(work->tx, work->flow, subject);
}
