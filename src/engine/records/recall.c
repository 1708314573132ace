#include "engine/records/recall.h"

#include "engine/process/queue.h"
#include "engine/trace/reference.h"

const Message *work_recall_file(Work *work, const char *key)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT m.id, m.arrival, m.context, m.body, m.original IS NOT NULL, "
                 "CASE WHEN a.sender <> 'flow' THEN a.partner END FROM refs r "
                 "CROSS JOIN messages m CROSS JOIN arrivals a WHERE r.ref = :ref AND m.id = r.owner "
                 "AND a.id = m.arrival AND unindexed_text(m.flow) = :flow AND unindexed_text(m.key) = :key "
                 "AND unindexed_text(m.state) = 'done' AND m.by_job = 0 AND a.format <> 'edit' "
                 "ORDER BY unindexed(m.arrival) DESC, unindexed(m.id) LIMIT 1",
                 PARAM(ref, reference_fold(str_of(key), work->arena)), work->flow, key);
    Message *message = arena_make(work->arena, Message, 1);
    *message = (Message){.file = "", .problems.arena = work->arena};
    int64_t body;
    Str context;
    const char *partner;
    if (!rows_next(&rows, &message->id, &message->arrival, &context, &body, &message->edited, &partner))
        return NULL;
    const FlowKind *kind = work->owner->kind;
    message->origin.partner = partner;
    message_set_sender(message, work->owner);
    message->context = context_unpack(context, message->edited, work->arena);
    message->body = body_get(work->tx, body);
    queue_settle_format(work->owner, message, work->arena);
    kind->prepare(message->settings, message, work->arena);
    return message->problems.errors == 0 ? message : NULL;
}

Ints work_recall_edits(Work *work)
{
    Rows rows = db_query(
        work->tx, "SELECT id FROM arrivals WHERE flow = :flow AND format = 'edit' ORDER BY id", work->flow);
    return rows_numbers(rows, work->arena);
}
