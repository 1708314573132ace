#include "engine/flow/message.h"

#include "config/config.h"
#include "engine/tables/schema.h"
#include "engine/trace/reference.h"

void message_set_sender(Message *message, const Flow *flow)
{
    message->side = flow_side(flow, message->origin.partner);
    const Side *reader = message->by_job ? message->side : flow_reading_side(flow, &message->origin);
    message->settings = reader->settings;
}

Str message_fit_key(Str key, Arena *arena)
{
    return schema_fit_key(key, arena);
}

StoredMessages messages_fetch(Tx *tx, const Ints *ids)
{
    StoredMessages messages = {0};
    if (ids->n == 0)
        return messages;
    Rows rows = db_query(
        tx, "SELECT id, arrival, flow, key, state, by_job FROM messages WHERE id IN :ids ORDER BY id",
        db_ints(ids));
    const char *state;
    for (StoredMessage one;
         rows_next(&rows, &one.id, &one.arrival, &one.flow, &one.key, &state, &one.by_job);) {
        one.state = (MessageState)choice_index(message_state_names, state);
        list_add(tx_arena(tx), &messages, one);
    }
    return messages;
}

Ints messages_known_by(Tx *tx, Str reference)
{
    Str ref = reference_fold(reference, tx_arena(tx));
    return rows_numbers(db_query(tx, "SELECT owner FROM refs WHERE ref = :ref", ref), tx_arena(tx));
}
