#include "ops/repair.h"

#include "base/clock.h"
#include "engine/delivery.h"
#include "engine/queue.h"

#include <inttypes.h>

enum { CASES_A_COMMIT = 100 };

typedef struct {
    Repair repair;
    Ints ids;
    const char *who;
    const Draft *body;
    int64_t count;
} Act;

static void remember(Tx *tx, int64_t owner, const char *who, const char *action, int64_t body)
{
    db_exec(tx, "INSERT INTO history VALUES (:owner, :id, :now, :who, :action, :body)", owner, db_next_id(tx),
            clock_now(), who, action, body);
}

static const char *discard_note(Tx *tx, const Act *act)
{
    return act->repair == REPAIR_DISCARD ? arena_printf(tx_arena(tx), "Discarded by %s", act->who) : NULL;
}

static bool repair_message(Tx *tx, const Act *act, int64_t id)
{
    Rows rows = db_query(tx,
                         "UPDATE messages SET state = :state, note = :note, changed = :now "
                         "WHERE id = :id AND state || '' = 'hospital' RETURNING flow, key",
                         act->repair == REPAIR_RETRY ? "waiting" : "discarded", discard_note(tx, act),
                         clock_now(), id);
    const char *flow;
    Str key;
    if (!rows_next(&rows, &flow, &key))
        return false;
    if (act->repair == REPAIR_DISCARD)
        queue_release(tx, flow, key);
    return true;
}

static bool repair_delivery(Tx *tx, const Act *act, int64_t id)
{
    Rows rows = db_query(tx,
                         "UPDATE deliveries SET state = :state, note = :note, changed = :now "
                         "WHERE id = :id AND state || '' = 'hospital' RETURNING endpoint, key, bundled",
                         act->repair == REPAIR_RETRY ? "waiting" : "discarded", discard_note(tx, act),
                         clock_now(), id);
    Turn turn = {id};
    if (!rows_next(&rows, &turn.endpoint, &turn.key, &turn.bundled))
        return false;
    if (act->repair == REPAIR_RETRY)
        db_exec(tx, "UPDATE deliveries SET due = 0 WHERE id = :id", id);
    else
        delivery_advance(tx, &turn);
    return true;
}

static void repair_some(Tx *tx, void *arg)
{
    Act *act = arg;
    act->count = 0;
    for (size_t i = 0; i < act->ids.n; i++) {
        int64_t id = act->ids.items[i];
        if (!repair_message(tx, act, id) && !repair_delivery(tx, act, id))
            continue;
        remember(tx, id, act->who, act->repair == REPAIR_RETRY ? "retried" : "discarded", 0);
        act->count++;
    }
}

bool repair_cases(Hub *hub, Repair repair, const Ints *ids, const char *who, int64_t *count, GError **error)
{
    *count = 0;
    for (size_t at = 0; at < ids->n; at += CASES_A_COMMIT) {
        Act act = {repair, {ids->items + at, MIN(CASES_A_COMMIT, ids->n - at)}, who};
        if (!hub_write(hub, repair_some, &act, error))
            return false;
        *count += act.count;
    }
    return true;
}

static void edit(Tx *tx, void *arg)
{
    const Act *act = arg;
    int64_t id = act->ids.items[0];
    if (db_number(tx, "SELECT id FROM deliveries WHERE id = :id", id))
        tx_fail(tx, ERROR_SETUP, "%" PRId64 " is a delivery, whose bytes never change; retry or discard it",
                id);
    if (!repair_message(tx, act, id))
        tx_fail(tx, ERROR_SETUP, "%" PRId64 " is not in the hospital", id);
    int64_t body = draft_save(tx, act->body);
    db_exec(tx, "UPDATE messages SET original = COALESCE(original, body), body = :body WHERE id = :id", body,
            id);
    remember(tx, id, act->who, "edited", body);
}

bool repair_edit(Hub *hub, int64_t id, const Draft *body, const char *who, GError **error)
{
    return hub_write(hub, edit, &(Act){REPAIR_RETRY, {&id, 1}, who, body}, error);
}

typedef struct {
    const Flow *flow;
    const char *who;
    bool paused;
    int64_t next_number;
} Pause;

static void set_paused(Tx *tx, void *arg)
{
    const Pause *pause = arg;
    db_exec(tx,
            "INSERT INTO flows (name, kind, paused) VALUES (:flow, :kind, :paused) "
            "ON CONFLICT (name) DO UPDATE SET paused = :paused",
            pause->flow->name, pause->flow->kind->name, pause->paused);
    remember(tx, 0, pause->who,
             arena_printf(tx_arena(tx), "%s %s", pause->paused ? "paused" : "resumed", pause->flow->name), 0);
}

bool repair_pause(Hub *hub, const Flow *flow, const char *who, GError **error)
{
    return hub_write(hub, set_paused, &(Pause){flow, who, true}, error);
}

static void resume(Tx *tx, void *arg)
{
    const Pause *pause = arg;
    const Flow *flow = pause->flow;
    set_paused(tx, arg);
    Work work = flow_work(flow, tx);
    if (!flow->kind->numbers_files && pause->next_number)
        tx_fail(tx, ERROR_SETUP, "a flow of kind %s has no sequence number to set", flow->kind->name);
    if (!flow->kind->numbers_files || (!pause->next_number && work_may_take_number(&work)))
        return;

    int64_t last = MAX(db_number(tx, "SELECT last_number FROM flows WHERE name = :flow", flow->name), 0);
    if (pause->next_number <= last)
        tx_fail(tx, ERROR_SETUP,
                "the store knows of %s's files up to number %" PRId64
                ", but after a restore its partner may have "
                "later ones; give --next-sequence, with a number past all of them",
                flow->name, last);
    /* enrol comes first, so that it sees the doubt that is ending. */
    flow->kind->enrol(&work);
    db_exec(tx, "UPDATE flows SET last_number = :last, number_in_doubt = 0 WHERE name = :flow",
            pause->next_number - 1, flow->name);
}

bool repair_resume(Hub *hub, const Flow *flow, int64_t next_number, const char *who, GError **error)
{
    return hub_write(hub, resume, &(Pause){flow, who, false, next_number}, error);
}

void repair_after_restore(Tx *tx)
{
    db_exec(tx, "UPDATE flows SET paused = 1, busy = 0, number_in_doubt = 1");
    /* On another machine, a hidden file that is missing proves nothing. */
    db_exec(tx, "UPDATE deliveries SET staged = NULL WHERE due IS NOT NULL AND staged IS NOT NULL");
}
