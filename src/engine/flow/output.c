#include "engine/flow/output.h"

#include "engine/deliver/delivery.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/trace/reference.h"

#include <inttypes.h>

bool work_has_destination(const Work *work)
{
    return work->owner->endpoints[ROLE_TO].n > 0;
}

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
