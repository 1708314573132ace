#include "ops/repair.h"

#include "base/clock.h"
#include "engine/delivery.h"
#include "engine/queue.h"
#include "ops/audit.h"
#include "ops/hospital.h"

#include <inttypes.h>

enum { CASES_A_COMMIT = 100 };

typedef struct {
    Repair repair;
    Ints ids;
    const char *who;
    const Draft *body;
    const Ints *all; /* For the first part of an act: the cases of all its parts. */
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

static void audit_repair(Tx *tx, const Act *act)
{
    Rows rows =
        db_query(tx,
                 "SELECT flow, code, COUNT(*), MIN(id) FROM (SELECT flow, code, id FROM messages "
                 "WHERE id IN :ids AND state || '' = 'hospital' UNION ALL SELECT flow, '" DELIVERY_REFUSED
                 "', id FROM deliveries WHERE id IN :ids AND state || '' = 'hospital') c GROUP BY flow, code",
                 db_ints(act->all));
    const char *verb = act->repair == REPAIR_RETRY ? "retried" : "discarded", *flow, *code;
    for (int64_t n, first; rows_next(&rows, &flow, &code, &n, &first);) {
        if (n == 1)
            audit_add(tx, act->who, flow, "%s case %" PRId64 " (%s)", verb, first, code);
        else
            audit_add(tx, act->who, flow, "%s %" PRId64 " cases (%s)", verb, n, code);
    }
}

static void repair_some(Tx *tx, void *arg)
{
    Act *act = arg;
    if (act->all)
        audit_repair(tx, act);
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
        Act act = {
            repair, {ids->items + at, MIN(CASES_A_COMMIT, ids->n - at)}, who, .all = at == 0 ? ids : NULL};
        if (!hub_write(hub, repair_some, &act, error))
            return false;
        *count += act.count;
    }
    return true;
}

void repair_edit_in(Tx *tx, int64_t id, const Draft *draft, const char *who, const char *changes)
{
    const Act *act = &(Act){REPAIR_RETRY, .who = who};
    if (db_number(tx, "SELECT id FROM deliveries WHERE id = :id", id))
        tx_fail(tx, ERROR_REQUEST, "%" PRId64 " is a delivery, whose bytes never change; retry or discard it",
                id);
    if (!repair_message(tx, act, id))
        tx_fail(tx, ERROR_REQUEST, "%" PRId64 " is not in the hospital", id);
    int64_t body = draft_save(tx, draft);
    Rows rows = db_query(tx,
                         "UPDATE messages SET original = COALESCE(original, body), body = :body WHERE id = "
                         ":id RETURNING flow, key",
                         body, id);
    const char *detail = changes ? arena_printf(tx_arena(tx), ": %s", changes) : "";
    remember(tx, id, who, arena_printf(tx_arena(tx), "edited%s", detail), body);
    for (const char *flow, *key; rows_next(&rows, &flow, &key);)
        audit_add(tx, who, flow, "edited case %" PRId64 "%s%s%s", id, *key ? ", " : "", key, detail);
}

static void edit(Tx *tx, void *arg)
{
    const Act *act = arg;
    repair_edit_in(tx, act->ids.items[0], act->body, act->who, NULL);
}

bool repair_edit(Hub *hub, int64_t id, const Draft *body, const char *who, GError **error)
{
    return hub_write(hub, edit, &(Act){REPAIR_RETRY, {&id, 1}, who, body}, error);
}
