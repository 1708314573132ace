#include "flow/trips/hub/records.h"

/* A record that was to send nothing gives way to one that is. */
#define ADD_RECORD                                                                                           \
    "INSERT INTO trip_records (flow, round, id, trip, created, moved_by, again) "                            \
    "VALUES (:flow, " OPEN_ROUND ", :id, :trip, :now, :moved_by, :again) "                                   \
    "ON CONFLICT (flow, trip, round) DO UPDATE SET outcome = 0, cause = NULL"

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
    db_exec(work->tx, ADD_RECORD, work->flow, PARAM(id, db_next_id(work->tx)), trip, work->now, moved_by,
            PARAM(again, false));
}

void records_add_unsent(Work *work, const char *trip, const char *cause)
{
    db_exec(work->tx,
            "INSERT INTO trip_records (flow, round, id, trip, created, moved_by, again, outcome, cause) "
            "VALUES (:flow, " OPEN_ROUND
            ", :id, :trip, :now, 0, 0, :outcome, :cause) ON CONFLICT (flow, trip, round) DO NOTHING",
            work->flow, PARAM(id, db_next_id(work->tx)), trip, work->now,
            PARAM(outcome, (int)OUTCOME_NOTHING_TO_SEND), cause);
}

void records_requeue(Work *work, const char *trip, int64_t arrival)
{
    db_exec(work->tx,
            "UPDATE trip_records SET id = :id, moved_by = 0 "
            "WHERE flow = :flow AND trip = :trip AND round = " OPEN_ROUND " AND moved_by = :arrival",
            PARAM(id, db_next_id(work->tx)), work->flow, trip, arrival);
}

void records_add_again(Work *work, Str trip)
{
    db_exec(work->tx, ADD_RECORD ", again = 1", work->flow, PARAM(id, db_next_id(work->tx)), trip, work->now,
            PARAM(moved_by, 0), PARAM(again, true));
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
        rows = db_query(
            work->tx,
            "SELECT key FROM trips WHERE flow = :flow AND trip_id = :name ORDER BY unindexed_text(key)",
            work->flow, name);
    return rows_texts(rows, work->arena);
}

Strs records_trips_to_come(Work *work)
{
    const TripRules *rules = &trips_settings(work)->rules;
    return rows_texts(db_query(work->tx,
                               "SELECT key FROM trips WHERE flow = :flow AND depart >= :now "
                               "AND (ever_sent = 1 OR view <> '') ORDER BY depart, key",
                               work->flow, PARAM(now, depart_at(work->now, rules->time_zone, work->arena))),
                      work->arena);
}
