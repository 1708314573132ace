/* What `retention` leaves of a trip, and takes. */
#include "flow/trips/hub/records.h"
#include "flow/trips/rules/change.h"

enum { RECORDS_A_STEP = 500 };

/* For a record `r` and a later one `l` of the same trip. */
#define L_REPLACES_R "(" IS_IN_FILE("l") " OR NOT " IS_IN_FILE("r") ")"

/* Besides a trip's last change, those that placed its orders are needed, since `find` knows an order by them.
 */
Ints trips_needs(Tx *tx, const Ints *messages)
{
    Arena *arena = tx_arena(tx);
    Ints needed = rows_numbers(db_query(tx,
                                        "SELECT message FROM trips WHERE message IN :ids "
                                        "UNION ALL SELECT message FROM trip_entries WHERE message IN :ids",
                                        PARAM(ids, db_ints(messages))),
                               arena);
    StoredMessages old = messages_fetch(tx, messages);
    for (const StoredMessage *one = old.items; one < old.items + old.n; one++)
        if (db_number(tx,
                      "SELECT 1 FROM trip_orders WHERE flow = :flow AND trip = :trip AND arrival = :arrival "
                      "LIMIT 1",
                      one->flow, PARAM(trip, trip_key_in(one->key, arena)), one->arrival))
            list_add(arena, &needed, one->id);
    return needed;
}

/* Removes the files of these rounds that have no record left. */
static void prune_files(Work *work, int64_t first, int64_t last)
{
    db_exec(work->tx,
            "DELETE FROM trip_files WHERE flow = :flow AND round >= :first AND round <= :last AND NOT EXISTS "
            "(SELECT 1 FROM trip_records r WHERE r.flow = :flow AND r.round = trip_files.round "
            "AND " IS_IN_FILE("r") ")",
            work->flow, first, last);
    db_exec(work->tx,
            "DELETE FROM trip_file_names WHERE flow = :flow AND round >= :first AND round <= :last "
            "AND NOT EXISTS (SELECT 1 FROM trip_files f WHERE f.flow = :flow AND f.round = "
            "trip_file_names.round)",
            work->flow, first, last);
}

/* A trip keeps its latest settled record, and its latest that went into a file. */
bool trips_prune(Work *work, Pruning *pruning)
{
    Rounds rounds = records_rounds(work);
    int64_t *round = &pruning->place[0], *id = &pruning->place[1], first_round = *round;
    Rows rows =
        db_query(work->tx,
                 "SELECT round, id, created, EXISTS (SELECT 1 FROM trip_records l WHERE l.flow = r.flow "
                 "AND l.trip = r.trip AND l.round > r.round AND unindexed(l.round) < :unsettled "
                 "AND " L_REPLACES_R ") FROM trip_records r "
                 "WHERE flow = :flow AND (round, id) > (:round, :id) ORDER BY round, id LIMIT :n",
                 PARAM(unsettled, rounds.closed ? rounds.closed : rounds.open), work->flow,
                 PARAM(round, *round), PARAM(id, *id), PARAM(n, RECORDS_A_STEP));
    bool any_old = false, replaced;
    for (int64_t created; rows_next(&rows, round, id, &created, &replaced);) {
        any_old |= created < pruning->before;
        if (created < pruning->before && replaced)
            db_exec(work->tx, "DELETE FROM trip_records WHERE flow = :flow AND round = :round AND id = :id",
                    work->flow, PARAM(round, *round), PARAM(id, *id));
    }
    if (any_old)
        prune_files(work, first_round, *round);
    return any_old;
}
