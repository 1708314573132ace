#include "engine/process/overtaking.h"

#include "engine/flow/rights.h"
#include "engine/intake/origin.h"
#include "engine/trace/reference.h"

#include <inttypes.h>

static const ProblemDef OVERTAKEN = {
    "overtaken", "Discard this case, or retry it by its number (Apply anyway) to send it out of order.",
    .overridable = true, .partner_advice = "Tell us if it should go all the same."};

static void refuse(Message *message, int64_t later, const char *file)
{
    problem_add(&message->problems, &OVERTAKEN, (Place){message->file},
                "A later message about %.*s has gone ahead of it: message %" PRId64 ", from %s.",
                STR_ARG(message->key), later, file);
}

/* Messages run in the order of their arrivals, so only a replay can come after one that outranks it. */
static const Message *later_in_batch(Message *const *messages, size_t i)
{
    const Message *replay = messages[i];
    for (size_t j = 0; replay->origin.rank != replay->arrival && j < i; j++)
        if (messages[j]->problems.errors == 0 && messages[j]->origin.rank > replay->origin.rank &&
            str_equal(messages[j]->key, replay->key) &&
            g_str_equal(message_owner(messages[j]), message_owner(replay)))
            return messages[j];
    return NULL;
}

/* A message's key is one of its references, and those have an index. */
static void check_stored(Work *work, Message *message)
{
    Rows rows = db_query(
        work->tx,
        "SELECT m.id, a.name FROM refs r CROSS JOIN messages m CROSS JOIN arrivals a "
        "WHERE r.ref = :ref AND m.id = r.owner AND a.id = m.arrival AND unindexed_text(m.flow) = :flow "
        "AND m.partner = :partner AND unindexed_text(m.key) = :key AND unindexed_text(m.state) = 'done' AND "
        "(" ARRIVAL_RANK " > :rank "
        "OR (unindexed(m.arrival) = :arrival AND m.id > :id)) LIMIT 1",
        PARAM(ref, reference_fold(message->key, work->arena)), work->flow,
        PARAM(partner, message_owner(message)), message->key, message->origin.rank, message->arrival,
        message->id);
    int64_t later;
    const char *file;
    if (rows_next(&rows, &later, &file))
        refuse(message, later, file);
}

void overtaking_check(Work *work, Message *const *messages, size_t n)
{
    int64_t last_arrival = 0, last_id = 0;
    Rows rows = db_query(work->tx,
                         "SELECT arrival, id FROM messages WHERE flow = :flow AND state = 'done' "
                         "ORDER BY arrival DESC, id DESC LIMIT 1",
                         work->flow);
    rows_next(&rows, &last_arrival, &last_id);

    for (size_t i = 0; i < n; i++) {
        Message *message = messages[i];
        int64_t rank = message->origin.rank;
        bool is_in_turn = rank > last_arrival || (rank == last_arrival && message->id > last_id);
        if (message->apply_anyway || message->key.n == 0)
            continue;
        const Message *later = later_in_batch(messages, i);
        if (later)
            refuse(message, later->id, later->file);
        else if (!is_in_turn)
            check_stored(work, message);
    }
}
