#include "engine/hospital/repair.h"

#include "base/clock.h"
#include "engine/deliver/backlog.h"
#include "engine/hospital/hospital.h"
#include "engine/process/queue.h"
#include "engine/schedule/bulk.h"
#include "engine/schedule/wakeup.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

/* For rows that are found by id. With IS_A_CASE a planner may read all cases in search of each. */
#define IS_STILL_A_CASE "CASE WHEN state = 'hospital' THEN 1 ELSE 0 END = 1"

/* The cases of one flow and code that a repair has done, which share a line of the audit trail. */
typedef struct {
    const char *flow, *code;
    int64_t line, n;
} RepairCount;

typedef LIST_OF(RepairCount) RepairCounts;

typedef struct {
    Repair repair;
    const char *who;
    int64_t id;           /* For an edit, */
    const Draft *body;    /* with its new body. */
    const Config *config; /* For a discard, which the flow may want to hear of. */

    Arena *arena;
    RepairCounts counts;         /* Of the transactions that have committed. */
    RepairCounts pending_counts; /* With the latest too. */
} Repairing;

static void remember(Tx *tx, int64_t owner, const char *who, const char *action, int64_t body)
{
    db_exec(tx, "INSERT INTO history VALUES (:owner, :id, :now, :who, :action, :body)", owner,
            PARAM(id, db_next_id(tx)), PARAM(now, clock_now()), who, action, body);
}

static const char *state_after(const Repairing *self)
{
    return self->repair == REPAIR_DISCARD ? "discarded" : "waiting";
}

static const char *verb_of(const Repairing *self)
{
    return self->repair == REPAIR_DISCARD ? "discarded" : "retried";
}

static void announce_discard(Tx *tx, const Flow *flow, int64_t id)
{
    if (!flow || !flow->kind->cases.discarded)
        return;
    Work work = flow_work(flow, tx);
    flow->kind->cases.discarded(&work, id);
}

static bool repair_message(Tx *tx, const Repairing *self, int64_t id)
{
    const char *note = self->repair == REPAIR_DISCARD ? discard_note(self->who, tx_arena(tx)) : NULL;
    bool consents = self->repair == REPAIR_RETRY && !self->body;
    Rows rows = db_query(
        tx,
        "UPDATE messages SET state = :state, note = :note, changed = :now, consent = CASE "
        "WHEN consent = " CONSENT_ASKED " AND :consents = 1 THEN " CONSENT_GIVEN " ELSE 0 END, "
        "given = CASE WHEN :gives = 1 THEN 1 ELSE given END WHERE id = :id AND " IS_STILL_A_CASE
        " AND (:gives = 0 OR unindexed_text(code) = '" CODE_NOT_YOURS "') RETURNING flow, partner, key",
        PARAM(state, state_after(self)), note, PARAM(now, clock_now()), consents,
        PARAM(gives, self->repair == REPAIR_GIVE), id);
    const char *flow, *partner;
    Str key;
    if (!rows_next(&rows, &flow, &partner, &key))
        return false;
    wake_flow(tx, flow);
    if (self->repair == REPAIR_DISCARD) {
        queue_release(tx, flow, partner, key);
        announce_discard(tx, config_flow(self->config, flow), id);
    }
    return true;
}

static bool repair_delivery(Tx *tx, const Repairing *self, int64_t id)
{
    if (self->repair == REPAIR_RETRY)
        return backlog_retry(tx, id);
    return self->repair == REPAIR_DISCARD &&
           db_number(tx, "SELECT id FROM deliveries WHERE id = :id AND " IS_STILL_A_CASE, id) &&
           backlog_discard(tx, id, self->who);
}

/* For each flow and code among these cases, open or just repaired: the two, their number and the first. */
static Rows tally_cases(Tx *tx, const Ints *ids)
{
    return db_query(tx,
                    "SELECT flow, code, COUNT(*), MIN(id) FROM ("
                    "SELECT flow, code, id FROM messages WHERE id IN :ids UNION ALL "
                    "SELECT flow, '" DELIVERY_REFUSED
                    "', id FROM deliveries WHERE id IN :ids) c GROUP BY flow, code",
                    db_ints(ids));
}

static RepairCount *count_for(Tx *tx, Repairing *self, const char *flow, const char *code)
{
    RepairCounts *counts = &self->pending_counts;
    for (RepairCount *count = counts->items; count < counts->items + counts->n; count++)
        if (g_str_equal(count->flow, flow) && g_strcmp0(count->code, code) == 0)
            return count;
    RepairCount added = {.flow = arena_strdup(self->arena, flow),
                         .code = arena_strdup(self->arena, code),
                         .line = db_next_id(tx)};
    list_add(self->arena, counts, added);
    return &counts->items[counts->n - 1];
}

/* Each transaction brings the lines up to date, so they say what was done wherever the repair stops. */
static void audit_repairs(Tx *tx, void *arg, const Ints *repaired)
{
    Repairing *self = arg;
    self->pending_counts.n = 0;
    for (size_t i = 0; i < self->counts.n; i++)
        list_add(self->arena, &self->pending_counts, self->counts.items[i]);

    Rows rows = tally_cases(tx, repaired);
    const char *verb = verb_of(self), *flow, *code;
    for (int64_t n, first; rows_next(&rows, &flow, &code, &n, &first);) {
        RepairCount *count = count_for(tx, self, flow, code);
        count->n += n;
        const char *action =
            count->n == 1 ? arena_printf(tx_arena(tx), "%s case %" PRId64 " (%s)", verb, first, code)
                          : arena_printf(tx_arena(tx), "%s %" PRId64 " cases (%s)", verb, count->n, code);
        db_exec(tx,
                "INSERT INTO audit VALUES (:line, :flow, :now, :who, :action) "
                "ON CONFLICT (id) DO UPDATE SET action = :action",
                count->line, flow, PARAM(now, clock_now()), self->who, action);
    }
}

static void keep_counts(void *arg)
{
    Repairing *self = arg;
    RepairCounts spare = self->counts;
    self->counts = self->pending_counts;
    self->pending_counts = spare;
}

/* Each has a line of its own in the audit trail, since that is where to learn how a record changed hands. */
static void record_giving(Tx *tx, int64_t id, const char *who)
{
    Rows rows = db_query(tx, "SELECT flow, partner, key FROM messages WHERE id = :id", id);
    for (const char *flow, *partner, *key; rows_next(&rows, &flow, &partner, &key);) {
        remember(tx, id, who, arena_printf(tx_arena(tx), "given to %s", partner), 0);
        audit_add(tx, who, flow, "gave %s the records of case %" PRId64 "%s%s", partner, id, *key ? ", " : "",
                  key);
    }
}

static bool repair_case(Tx *tx, void *arg, int64_t id)
{
    const Repairing *self = arg;
    if (!repair_message(tx, self, id) && !repair_delivery(tx, self, id))
        return false;
    if (self->repair == REPAIR_GIVE)
        record_giving(tx, id, self->who);
    else
        remember(tx, id, self->who, verb_of(self), 0);
    return true;
}

int64_t repair_spare_overridable(Tx *tx, Ints *ids)
{
    Ints spared = rows_numbers(
        db_query(tx, "SELECT id FROM messages WHERE id IN :ids AND consent = " CONSENT_ASKED, db_ints(ids)),
        tx_arena(tx));
    g_autoptr(GHashTable) is_spared = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < spared.n; i++)
        g_hash_table_add(is_spared, &spared.items[i]);
    size_t n_kept = 0;
    for (size_t i = 0; i < ids->n; i++)
        if (!g_hash_table_contains(is_spared, &ids->items[i]))
            ids->items[n_kept++] = ids->items[i];
    ids->n = n_kept;
    return (int64_t)spared.n;
}

/* A flow may have to hear of a discard, and a broken one cannot. */
static bool check_flows_are_sound(Hub *hub, const Ints *ids, Arena *arena, GError **error)
{
    if (config_is_whole(hub->config))
        return true;
    Tx *tx = hub_read(hub, READ_JOB, arena);
    Rows tally = tally_cases(tx, ids);
    if (!db_commit(tx, error))
        return false;
    const char *flow, *code;
    for (int64_t n, first; rows_next(&tally, &flow, &code, &n, &first);)
        if (config_fault(hub->config, flow) && !config_need_flow(hub->config, flow, error))
            return false;
    return true;
}

bool repair_cases(Hub *hub, Repair repair, const Ints *ids, const char *who, int64_t *count, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    if (repair == REPAIR_DISCARD && !check_flows_are_sound(hub, ids, arena, error))
        return false;
    Repairing self = {.repair = repair, .who = who, .config = hub->config, .arena = arena};
    Bulk bulk = {.ids = ids, .act = repair_case, .arg = &self};
    if (repair != REPAIR_GIVE) {
        bulk.end = audit_repairs;
        bulk.committed = keep_counts;
    }
    return bulk_write(hub, &bulk, count, error);
}

void repair_edit_in(Tx *tx, int64_t id, const Draft *draft, const char *who, const char *changes)
{
    const Repairing *self = &(Repairing){REPAIR_RETRY, .who = who, .body = draft};
    if (db_number(tx, "SELECT id FROM deliveries WHERE id = :id", id))
        tx_fail(tx, ERROR_REQUEST, "%" PRId64 " is a delivery, whose bytes never change; retry or discard it",
                id);
    if (!repair_message(tx, self, id))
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
    const Repairing *self = arg;
    repair_edit_in(tx, self->id, self->body, self->who, NULL);
}

bool repair_edit(Hub *hub, int64_t id, const Draft *body, const char *who, GError **error)
{
    return hub_write(hub, edit, &(Repairing){.id = id, .who = who, .body = body}, error);
}
