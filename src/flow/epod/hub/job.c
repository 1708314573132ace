/* The flow's job: it sends each proof, raises an alert for each lock that has grown old, and judges
 * the goods of results that were stored without a verdict. */
#include "base/clock.h"
#include "flow/epod/hub/proof_outputs.h"

/* A write transaction must stay short, so marks past this wait for the next. */
enum { BYTES_A_JOB = 2 << 20, VERDICTS_A_JOB = 200 };

typedef struct {
    int64_t result;
    GoodsVerdict goods;
} ResultVerdict;

typedef struct {
    ProofOutputs outputs;
    LIST_OF(StoredResult) unrouted;
    Strs locks;
    LIST_OF(ResultVerdict) judged;
    size_t bytes;
} PendingWrites;

static void add_result(Work *work, PendingWrites *pending, int64_t id)
{
    StoredResult result = result_fetch(work, id);
    if (!result.proof)
        return;
    if (proof_lacks_receiver(work, &result))
        list_add(work->arena, &pending->unrouted, result);
    else
        pending->bytes += proof_add_outputs(work, &result, &pending->outputs);
}

static Ints unjudged_results(Work *work, int64_t most)
{
    return rows_numbers(db_query(work->tx,
                                 "SELECT id FROM epod_results WHERE flow = :flow AND goods IS NULL "
                                 "ORDER BY flow DESC, id DESC LIMIT :n",
                                 work->flow, PARAM(n, most)),
                        work->arena);
}

void epod_enrol(Work *work)
{
    if (unjudged_results(work, 1).n > 0)
        work_mark(work, STR(GOODS_MARK), 0);
}

static void judge_goods(Work *work, PendingWrites *pending)
{
    Ints ids = unjudged_results(work, VERDICTS_A_JOB);
    for (size_t i = 0; i < ids.n; i++) {
        StoredResult result = result_fetch(work, ids.items[i]);
        GoodsVerdict goods = result.proof ? result_goods(&result, work->arena) : GOODS_WHOLE;
        list_add(work->arena, &pending->judged, (ResultVerdict){result.id, goods});
    }
}

void *epod_compute(Work *work, Mark *marks, size_t n)
{
    PendingWrites *pending = arena_make(work->arena, PendingWrites, 1);
    for (Mark *mark = marks; mark < marks + n; mark++) {
        if (str_starts(mark->key, STR(LOCK_MARK)))
            list_add(work->arena, &pending->locks, str_skip(mark->key, strlen(LOCK_MARK)));
        else if (str_is(mark->key, GOODS_MARK))
            judge_goods(work, pending);
        else if (!(mark->unfinished = pending->bytes > BYTES_A_JOB))
            add_result(work, pending, g_ascii_strtoll(mark->key.p + strlen(RESULT_MARK), NULL, 10));
    }
    return pending;
}

/* Read here and not in compute, so that a lock that ends meanwhile raises nothing. */
static void raise_old_locks(Work *work, const Strs *ids)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT id, load_id, holder, locked FROM epod_attempts WHERE flow = :flow AND id IN :ids "
                 "AND status = 'I'",
                 work->flow, db_texts(ids));
    const char *id, *load, *holder;
    for (int64_t locked; rows_next(&rows, &id, &load, &holder, &locked);)
        work_raise_alert(
            work, arena_printf(work->arena, LOCK_MARK "%s", id),
            arena_printf(
                work->arena,
                "%s has had the job %s of the load %s locked since %s. Ask the driver, or release it.",
                holder, id, load, clock_iso(locked, work->arena)));
}

void epod_publish(Work *work, const void *plan)
{
    const PendingWrites *pending = plan;
    for (size_t i = 0; i < pending->outputs.n; i++)
        work_send(work, &pending->outputs.items[i]);
    for (size_t i = 0; i < pending->unrouted.n; i++)
        proof_open_case(work, &pending->unrouted.items[i]);
    if (pending->locks.n > 0)
        raise_old_locks(work, &pending->locks);
    for (size_t i = 0; i < pending->judged.n; i++)
        db_exec(work->tx, "UPDATE epod_results SET goods = :goods WHERE id = :id",
                PARAM(goods, goods_verdict_names[pending->judged.items[i].goods]),
                PARAM(id, pending->judged.items[i].result));
    /* Marked anew, and not left unfinished, so that a long history keeps no plan waiting. */
    if (pending->judged.n == VERDICTS_A_JOB)
        work_mark(work, STR(GOODS_MARK), 0);
}
