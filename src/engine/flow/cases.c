#include "engine/flow/cases.h"

#include "engine/hospital/hospital.h"
#include "engine/process/queue.h"
#include "engine/tables/schema.h"

/* A flow's tables may remember an arrival for longer than `retention` does. */
static void revive_arrival(Work *work, int64_t id)
{
    db_exec(work->tx,
            "INSERT INTO arrivals (id, flow, name, source, received, size, body, digest) "
            "VALUES (:id, :flow, 'stored data', 'an arrival that has since been removed', :now, 0, 0, "
            ":digest) ON CONFLICT DO NOTHING",
            id, work->flow, work->now, PARAM(digest, db_blob(STR(""))));
}

int64_t work_add_case(Work *work, const Message *message)
{
    revive_arrival(work, message->arrival);
    Message added = *message;
    GString *context = arena_string(work->arena);
    context_pack(&message->context, context);
    PackedPart part = {.key = message->key, .context = str_of_string(context), .body = message->body};
    added.id = queue_add(work->tx, work->flow, message, &part);
    added.state = MESSAGE_HOSPITAL;
    queue_record(work->tx, &added);
    return added.id;
}

void work_open_case(Work *work, const Message *message)
{
    work_close_case(work, message->key, "Replaced by a newer case");
    int64_t id = work_add_case(work, message);
    db_exec(work->tx, "UPDATE messages SET by_job = 1 WHERE id = :id", id);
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

CaseSummaries work_cases_in(Work *work, KeyRange keys, int64_t most)
{
    Rows rows = db_query(
        work->tx,
        "SELECT id, key, code, note, by_job, partner FROM messages WHERE flow = :flow AND key >= :from "
        "AND key < :past AND " IS_STUCK " AND " IS_ABOUT_DATA " ORDER BY key, arrival, id LIMIT :most",
        work->flow, keys.from, keys.past, most);
    CaseSummaries cases = {0};
    for (CaseSummary one;
         rows_next(&rows, &one.id, &one.key, &one.code, &one.cause, &one.by_job, &one.partner);)
        list_add(work->arena, &cases, one);
    return cases;
}

Ints work_latest_cases(Work *work, int64_t most)
{
    Rows rows = db_query(work->tx,
                         "SELECT id FROM messages WHERE flow = :flow AND state = 'hospital' "
                         "ORDER BY arrival DESC, id DESC LIMIT :most",
                         work->flow, most);
    return rows_numbers(rows, work->arena);
}

int64_t work_count_cases(Work *work)
{
    return db_number(work->tx, "SELECT COUNT(*) FROM messages WHERE flow = :flow AND state = 'hospital'",
                     work->flow);
}

json_t *work_cases_to_json(Work *work, const Ints *ids)
{
    return hospital_cases(work->tx, ids);
}
