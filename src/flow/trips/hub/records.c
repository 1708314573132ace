#include "flow/trips/hub/records.h"

#include "engine/audit.h"
#include "ops/json.h"

enum { TRIPS_A_COMMIT = 2000 };

const char *const record_status_names[] = {"NEW", "PROCESSING", "SUCCESS", "FAILURE", "any", NULL};

#define OPEN_ROUND "(SELECT open FROM trip_flows WHERE flow = :flow)"

#define ADD_RECORD                                                                                           \
    "INSERT INTO trip_records (flow, round, id, trip, created, moved_by, again) "                            \
    "VALUES (:flow, " OPEN_ROUND ", :id, :trip, :now, :moved_by, :again) ON CONFLICT (flow, trip, round) "

Rounds records_rounds(Work *work)
{
    Rounds rounds = {0};
    Rows rows = db_query(work->tx, "SELECT open, closed FROM trip_flows WHERE flow = :flow", work->flow);
    rows_next(&rows, &rounds.open, &rounds.closed);
    return rounds;
}

bool records_are_waiting(Work *work)
{
    return db_number(work->tx,
                     "SELECT id FROM trip_records WHERE flow = :flow AND round = " OPEN_ROUND
                     " ORDER BY round, id LIMIT 1",
                     work->flow);
}

void trips_ask_for_file(Work *work)
{
    const TripSettings *settings = work->settings;
    if (settings->enabled)
        work_mark_within(work, NEXT_FILE, settings->interval);
}

void records_add(Work *work, const char *trip, int64_t moved_by)
{
    db_exec(work->tx, ADD_RECORD "DO NOTHING", work->flow, db_next_id(work->tx), trip, work->now, moved_by,
            false);
}

void records_requeue(Work *work, const char *trip, int64_t arrival)
{
    db_exec(work->tx,
            "UPDATE trip_records SET id = :id, moved_by = 0 "
            "WHERE flow = :flow AND trip = :trip AND round = " OPEN_ROUND " AND moved_by = :arrival",
            db_next_id(work->tx), work->flow, trip, arrival);
}

typedef struct {
    const Flow *flow;
    const Strs *trips;
    const char *who;
    size_t from;
} Resend;

static void resend_some(Tx *tx, void *arg)
{
    const Resend *resend = arg;
    const Strs *trips = resend->trips;
    Work work = flow_work(resend->flow, tx);
    if (trips->n == 1)
        audit_add(tx, resend->who, work.flow, "sent trip %.*s again", STR_ARG(trips->items[0]));
    else if (resend->from == 0)
        audit_add(tx, resend->who, work.flow, "sent %zu trips again", trips->n);
    for (size_t i = resend->from; i < MIN(trips->n, resend->from + TRIPS_A_COMMIT); i++)
        db_exec(tx, ADD_RECORD "DO UPDATE SET again = 1", work.flow, db_next_id(tx), trips->items[i],
                work.now, 0, true);
    work_mark_within(&work, NEXT_FILE, 0);
}

bool records_send_again(Hub *hub, const Flow *flow, const Strs *trips, const char *who, GError **error)
{
    for (size_t from = 0; from < trips->n; from += TRIPS_A_COMMIT)
        if (!hub_write(hub, resend_some, &(Resend){flow, trips, who, from}, error))
            return false;
    return true;
}

void records_doubt(Work *work)
{
    db_exec(work->tx,
            "UPDATE trips SET ever_sent = 1 WHERE flow = :flow AND ever_sent = 0 AND key IN "
            "(SELECT trip FROM trip_records WHERE flow = :flow AND outcome = 0)",
            work->flow);
}

Strs records_find_trips(Work *work, const char *name)
{
    Rows rows =
        db_query(work->tx, "SELECT key FROM trips WHERE flow = :flow AND key = :name", work->flow, name);
    if (rows.n == 0)
        rows = db_query(work->tx,
                        "SELECT key FROM trips WHERE flow = :flow AND trip_id = :name ORDER BY key || ''",
                        work->flow, name);
    return rows_texts(rows, work->arena);
}

Strs records_trips_to_come(Work *work)
{
    const TripRules *rules = &trips_settings(work)->rules;
    return rows_texts(db_query(work->tx,
                               "SELECT key FROM trips WHERE flow = :flow AND depart >= :now "
                               "AND (ever_sent = 1 OR view <> '') ORDER BY depart, key",
                               work->flow, depart_at(work->now, rules->time_zone, work->arena)),
                      work->arena);
}

#define SELECT_RECORDS(condition)                                                                            \
    "SELECT r.id, r.round, r.outcome, r.created, r.cause, r.trip, t.schedule, t.trip_id, f.name, f.queued, " \
    "f.delivery, (SELECT state FROM deliveries d WHERE d.id = f.delivery) "                                  \
    "FROM trip_records r LEFT JOIN trips t ON t.flow = r.flow AND t.key = r.trip "                           \
    "LEFT JOIN trip_files f ON f.flow = r.flow AND f.round = r.round AND r.outcome = 1 "                     \
    "WHERE r.flow = :flow AND " condition

#define LATEST_FIRST " AND (r.round, r.id) < (:before, :id) ORDER BY r.round DESC, r.id DESC LIMIT :n"

/* At least those that the filter wants. */
static Rows select_records(Work *work, const RecordFilter *filter, Rounds rounds)
{
    Tx *tx = work->tx;
    const char *flow = work->flow;
    int64_t n = filter->limit, before = filter->before_round ? filter->before_round : INT64_MAX,
            id = filter->before_id;
    if (filter->trips)
        return db_query(tx, SELECT_RECORDS("r.trip IN :trips ORDER BY r.round + 0 DESC, r.id DESC"), flow,
                        db_texts(filter->trips));
    switch (filter->status) {
    case RECORD_NEW:
        return db_query(tx, SELECT_RECORDS("r.round = :round" LATEST_FIRST), flow, rounds.open, before, id,
                        n);
    case RECORD_PROCESSING:
        return db_query(tx, SELECT_RECORDS("r.round = :round AND r.outcome + 0 < 2" LATEST_FIRST), flow,
                        rounds.closed, before, id, n);
    case RECORD_SUCCESS:
        return db_query(tx, SELECT_RECORDS("(r.outcome + 0 = 2 OR f.name IS NOT NULL)" LATEST_FIRST), flow,
                        before, id, n);
    case RECORD_FAILURE:
        return db_query(tx, SELECT_RECORDS("r.outcome = 3" LATEST_FIRST), flow, before, id, n);
    default:
        return db_query(tx, SELECT_RECORDS("1 = 1" LATEST_FIRST), flow, before, id, n);
    }
}

static RecordStatus status_of(int64_t round, RecordOutcome outcome, Rounds rounds)
{
    if (outcome == OUTCOME_FAILED)
        return RECORD_FAILURE;
    if (round == rounds.open)
        return RECORD_NEW;
    return round == rounds.closed && outcome != OUTCOME_NOTHING_TO_SEND ? RECORD_PROCESSING : RECORD_SUCCESS;
}

json_t *records_list(Work *work, const RecordFilter *filter)
{
    Rounds rounds = records_rounds(work);
    Rows rows = select_records(work, filter, rounds);
    LIST_OF(json_t *) latest = {0};
    int64_t id, round, created, queued, delivery;
    int outcome;
    for (const char *cause, *trip, *schedule, *trip_id, *file, *delivery_state;
         (int64_t)latest.n < filter->limit &&
         rows_next(&rows, &id, &round, &outcome, &created, &cause, &trip, &schedule, &trip_id, &file, &queued,
                   &delivery, &delivery_state);) {
        RecordStatus status = status_of(round, (RecordOutcome)outcome, rounds);
        if (filter->status != RECORD_ANY && filter->status != status)
            continue;
        list_add(work->arena, &latest,
                 json_pack("{sI sI ss ss ss? ss? ss so ss? so ss? so ss?}", "id", (json_int_t)id, "round",
                           (json_int_t)round, "flow", work->flow, "key", trip, "schedule", schedule,
                           "trip_id", trip_id, "status", record_status_names[status], "created",
                           json_time(created, work->arena), "file", file, "queued",
                           json_time(queued, work->arena), "cause", cause, "delivery",
                           delivery ? json_integer(delivery) : json_null(), "delivery_state",
                           delivery_state));
    }
    json_t *list = json_array();
    while (latest.n > 0)
        json_array_append_new(list, latest.items[--latest.n]);
    return list;
}
