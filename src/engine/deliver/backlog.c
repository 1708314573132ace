#include "engine/deliver/backlog.h"

#include "base/clock.h"
#include "engine/deliver/discards.h"
#include "engine/tables/endpoint.h"

#define IS_UNFINISHED "unindexed_text(state) IN ('waiting', 'hospital')"

Ints backlog_head(Tx *tx, int64_t endpoint, int64_t most)
{
    return rows_numbers(db_query(tx,
                                 "SELECT id FROM deliveries WHERE endpoint = :endpoint AND " IS_OPEN
                                 " ORDER BY key, id LIMIT :n",
                                 endpoint, PARAM(n, most)),
                        tx_arena(tx));
}

/* So that its sender lets go of the deliveries that it has read and not begun. */
static void rouse(Tx *tx, int64_t endpoint)
{
    db_exec(tx, "UPDATE endpoints SET n_changes = n_changes + 1 WHERE id = :id", PARAM(id, endpoint));
}

/* With nothing left to try, no success would ever end the endpoint's alert. */
static void end_trouble_if_idle(Tx *tx, int64_t endpoint)
{
    Rows rows = db_query(tx,
                         "SELECT flow FROM endpoints WHERE id = :id AND error IS NOT NULL AND NOT EXISTS "
                         "(SELECT 1 FROM deliveries WHERE endpoint = :id AND due IS NOT NULL)",
                         PARAM(id, endpoint));
    const char *flow;
    if (rows_next(&rows, &flow))
        endpoint_end_trouble_by_id(tx, flow, endpoint);
}

static void join_key(Tx *tx, const Turn *moved)
{
    db_exec(tx,
            "UPDATE deliveries SET due = NULL WHERE due IS NOT NULL AND id IN (SELECT id FROM deliveries "
            "WHERE endpoint = :endpoint AND seek(key, :key) AND " IS_OPEN
            " AND id > :id ORDER BY key, id LIMIT 1)",
            moved->endpoint, moved->key, moved->id);
    delivery_advance(tx, moved);
}

static void join_bundles(Tx *tx, const Turn *moved, const Strs *keys)
{
    db_exec(tx,
            "UPDATE deliveries SET due = NULL WHERE id IN (SELECT delivery FROM bundle_keys "
            "WHERE endpoint = :endpoint AND key IN :keys AND delivery > :id)",
            moved->endpoint, db_texts(keys), moved->id);
    delivery_enter_bundle(tx, moved, keys);
}

void backlog_move(Tx *tx, int64_t delivery, int64_t to)
{
    Turn turn = {delivery};
    Rows rows =
        db_query(tx, "SELECT endpoint, key, bundled FROM deliveries WHERE id = :id AND " IS_UNFINISHED,
                 PARAM(id, delivery));
    if (!rows_next(&rows, &turn.endpoint, &turn.key, &turn.bundled))
        return;
    Strs keys = rows_texts(
        db_query(tx, "SELECT key FROM bundle_keys WHERE delivery = :id", PARAM(id, delivery)), tx_arena(tx));
    /* Its failures were the former receiver's, and so was any file that it had staged. */
    db_exec(
        tx,
        "UPDATE deliveries SET endpoint = :to, state = 'waiting', due = NULL, attempts = 0, staged = NULL, "
        "note = NULL, refused_since = 0, changed = :now WHERE id = :id",
        to, PARAM(now, clock_now()), PARAM(id, delivery));
    delivery_advance(tx, &turn);
    end_trouble_if_idle(tx, turn.endpoint);

    rouse(tx, turn.endpoint);
    rouse(tx, to);
    turn.endpoint = to;
    if (turn.bundled)
        join_bundles(tx, &turn, &keys);
    else
        join_key(tx, &turn);
}

bool backlog_retry(Tx *tx, int64_t delivery)
{
    return db_number(tx,
                     "UPDATE deliveries SET state = 'waiting', due = 0, note = NULL, changed = :now "
                     "WHERE id = :id AND unindexed_text(state) = 'hospital' RETURNING id",
                     PARAM(now, clock_now()), PARAM(id, delivery));
}

bool backlog_discard(Tx *tx, int64_t delivery, const char *who)
{
    Rows rows =
        db_query(tx,
                 "UPDATE deliveries SET state = 'discarded', due = NULL, note = :note, changed = :now "
                 "WHERE id = :id AND " IS_UNFINISHED " RETURNING endpoint, key, bundled",
                 PARAM(note, discard_note(who, tx_arena(tx))), PARAM(now, clock_now()), PARAM(id, delivery));
    Turn turn = {delivery};
    if (!rows_next(&rows, &turn.endpoint, &turn.key, &turn.bundled))
        return false;
    rouse(tx, turn.endpoint);
    discards_add(tx, delivery);
    delivery_advance(tx, &turn);
    end_trouble_if_idle(tx, turn.endpoint);
    return true;
}

void backlog_follow(Tx *tx, int64_t endpoint, int64_t gone)
{
    if (!db_number(
            tx, "SELECT id FROM endpoints e WHERE id = :gone AND (changeover IS NOT NULL OR " HAS_BACKLOG ")",
            gone))
        return;
    db_exec(tx,
            "UPDATE endpoints SET changeover = :new WHERE id IN (:endpoint, :gone) OR changeover IN "
            "(SELECT changeover FROM endpoints WHERE id IN (:endpoint, :gone))",
            PARAM(new, db_next_id(tx)), endpoint, gone);
}

void backlog_note_cleared(Tx *tx, const char *flow)
{
    db_exec(tx,
            "UPDATE endpoints SET changeover = NULL WHERE flow = :flow AND changeover NOT IN "
            "(SELECT changeover FROM endpoints e WHERE flow = :flow AND changeover IS NOT NULL AND retired = "
            "1 AND " HAS_BACKLOG ")",
            flow);
}
