#include "flow/epod/hub/results.h"

#include "engine/flow.h"
#include "flow/epod/hub/photos.h"
#include "flow/epod/hub/versions.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/plan_json.h"
#include "flow/epod/rules/proof_pdf.h"
#include "format/json/values.h"

#include <inttypes.h>

static const char *conflict_subject(int64_t id, Arena *arena)
{
    return arena_printf(arena, "conflict %" PRId64, id);
}

JobOutcome result_outcome(const json_t *proof)
{
    return (JobOutcome)*json_text_at(proof, "outcome");
}

static int64_t plan_stamp_of(const json_t *proof)
{
    return stamp_parse(json_text_at(proof, "plan_stamp"));
}

GoodsVerdict result_goods(const StoredResult *result, Arena *arena)
{
    if (result_outcome(result->proof) != OUTCOME_COMPLETE)
        return GOODS_WHOLE;
    GoodsLines lines = goods_compare(result->seen ? result->seen : result->job,
                                     json_object_get(result->proof, "items"), arena);
    return goods_verdict(&lines);
}

static const char *proof_text(const Work *work, const StoredResult *result)
{
    json_auto_t *proof = json_copy((json_t *)result->proof);
    json_object_set_new(proof, "conflict", json_boolean(result->conflict));
    json_object_set_new(proof, "received", json_string(stamp_text(work->now, work->arena)));
    if (result->attempt > 1)
        json_object_set_new(proof, "attempt", json_integer(result->attempt));
    return json_indented(proof, work->arena);
}

static const char *note_of(const StoredResult *result, GoodsVerdict goods, Arena *arena)
{
    static const char *const completions[] = {[GOODS_WHOLE] = "complete",
                                              [GOODS_SHORT] = "complete, with goods short",
                                              [GOODS_REFUSED] = "refused"};
    JobOutcome outcome = result_outcome(result->proof);
    const char *words = outcome == OUTCOME_COMPLETE ? completions[goods]
                        : outcome == OUTCOME_FAILED ? "failed"
                                                    : "unfinished";
    return arena_printf(arena, "%s reports the job %s as %s%s%s", json_text_at(result->proof, "driver"),
                        json_text_at(result->proof, "job"), words, result->conflict ? ", but " : "",
                        result->conflict ? result->conflict : "");
}

/* The arrival is the proof, since the request has a password in it. */
static int64_t record_arrival(Work *work, const JobReference *reference, const char *driver,
                              const char *proof, const char *note)
{
    ArrivalOrigin origin = {.source = arena_printf(work->arena, "the phone of %s", driver),
                            .sender = SENDER_DRIVER,
                            .actor = driver,
                            .format = FORMAT_JSON};
    Incoming incoming = {work->owner, "result.json", origin, .incidental = true, .bytes = str_of(proof)};
    Message message = {.key = str_of(arena_printf(work->arena, RESULT_KEY "%s", reference->job)),
                       .state = MESSAGE_DONE,
                       .note = note};
    list_add(work->arena, &message.references, str_of(reference->job));
    list_add(work->arena, &message.references, str_of(reference->load));
    arrival_add(work->tx, &incoming);
    arrival_conclude(work->tx, &incoming, &message, EARLIER_CASES_CLOSE);
    return incoming.id;
}

/* The vehicle that the load had on the job's day. */
static const char *vehicle_of(Work *work, Workset *set, const Job *job, const char *load)
{
    const Load *now = workset_load(set, load);
    if (!job || !*job->day || g_str_equal(job->day, now->plan->values[LOAD_DATE]))
        return now->plan->values[LOAD_VEHICLE];
    Rows rows =
        db_query(work->tx, "SELECT vehicle FROM epod_days WHERE flow = :flow AND day = :day AND id = :load",
                 work->flow, job->day, load);
    const char *vehicle;
    return rows_next(&rows, &vehicle) ? vehicle : "";
}

/* Gives it its id. */
static void store(Work *work, StoredResult *result, const JobReference *reference)
{
    Arena *arena = work->arena;
    GoodsVerdict goods = result_goods(result, arena);
    const char *driver = json_text_at(result->proof, "driver"), *proof = proof_text(work, result);
    const char *note = note_of(result, goods, arena);
    result->id = record_arrival(work, reference, driver, proof, note);
    db_exec(work->tx,
            "INSERT INTO epod_results VALUES (:id, :flow, :driver, :result, :load, :job, :outcome, :now, "
            ":vehicle, :conflict, NULL, :plan, :proof, :attempt, :seen, :goods)",
            result->id, work->flow, driver, PARAM(result, json_text_at(result->proof, "id")), reference->load,
            reference->job, PARAM(outcome, json_text_at(result->proof, "outcome")), work->now,
            result->vehicle, result->conflict, PARAM(plan, result->job ? plan_pack(result->job, arena) : ""),
            proof, result->attempt,
            PARAM(seen, result->seen && result->seen != result->job ? plan_pack(result->seen, arena) : ""),
            PARAM(goods, goods_verdict_names[goods]));
    if (result->conflict)
        work_raise_alert(work, conflict_subject(result->id, arena), arena_printf(arena, "%s.", note));
}

/* A driver can send any number of results, about any job. So beside one that ends its job, only the first few
 * about a job that the driver has had are beyond doubt. */
static bool is_doubtful(Work *work, const JobEnding *ending)
{
    enum { RESULTS_A_JOB = 2 }; /* Unfinished work, and then a proof that comes too late. */
    const Job *job = ending->job;
    if (!job || !load_was_ever_with(work, ending->load, ending->driver))
        return true;
    if (!ending->seen && g_strcmp0(job->load, ending->load) != 0)
        return true;
    return db_number(
               work->tx,
               "SELECT COUNT(*) FROM epod_results WHERE job = :job AND attempt = :attempt AND flow = :flow "
               "AND unindexed_text(driver) = :driver",
               PARAM(job, plan_key(job->plan)), job->attempt, work->flow, ending->driver) >= RESULTS_A_JOB;
}

void result_mark_to_send(Work *work, int64_t id)
{
    work_mark(work, str_of(arena_printf(work->arena, RESULT_MARK "%" PRId64, id)), 0);
}

void result_take(Work *work, const json_t *proof, int64_t attempt)
{
    const char *driver = json_text_at(proof, "driver");
    if (db_number(work->tx,
                  "SELECT id FROM epod_results WHERE flow = :flow AND driver = :driver AND result_id = :id",
                  work->flow, driver, PARAM(id, json_text_at(proof, "id"))))
        return;

    JobReference reference = {.load = json_text_at(proof, "load"),
                              .job = json_text_at(proof, "job"),
                              .attempt = attempt,
                              .stamp = plan_stamp_of(proof)};
    Workset set;
    Job *job = version_fetch_job(work, &reference, &set);
    StoredResult result = {.proof = proof,
                           .job = job ? job->plan : NULL,
                           .seen = job ? version_of(work, job, reference.stamp) : NULL,
                           .attempt = job ? job->attempt : MAX(attempt, 1),
                           .vehicle = vehicle_of(work, &set, job, reference.load)};
    JobEnding ending = {.driver = driver,
                        .load = reference.load,
                        .outcome = result_outcome(proof),
                        .job = job,
                        .seen = result.seen};
    bool ended;
    result.conflict = workset_end(&set, &ending, &ended);
    if (!ended && is_doubtful(work, &ending))
        photos_hold_for(work->tx, proof);
    else
        photos_keep_for(work->tx, proof);
    store(work, &result, &reference);
    if (job && ended)
        job->result = result.id;
    workset_save(work, &set, NULL);
    if (ending.outcome != OUTCOME_UNFINISHED && work_has_destination(work))
        result_mark_to_send(work, result.id);
}

/* For a query that has `epod_results r` and its `epod_attempts j`. */
#define IS_ITS_JOB "r.flow = j.flow AND r.job = j.id AND r.attempt = j.attempt"
#define ITS_OWNER "CASE WHEN r.plan <> '' THEN j.owner END"

StoredResult result_fetch(Work *work, int64_t id)
{
    StoredResult result = {id};
    Str proof, plan, seen;
    Rows rows =
        db_query(work->tx,
                 "SELECT r.proof, r.plan, r.seen, r.attempt, r.vehicle, r.conflict, r.settled, " ITS_OWNER
                 " FROM epod_results r LEFT JOIN epod_attempts j ON " IS_ITS_JOB
                 " WHERE r.id = :id AND unindexed_text(r.flow) = :flow",
                 id, work->flow);
    if (!rows_next(&rows, &proof, &plan, &seen, &result.attempt, &result.vehicle, &result.conflict,
                   &result.settled, &result.owner))
        return result;
    result.proof = arena_own(work->arena, json_loadb(proof.p, proof.n, 0, NULL), (GDestroyNotify)json_decref);
    result.job = plan_unpack(plan, work->arena);
    bool saw_job = result.job && plan_last_changed(result.job) == plan_stamp_of(result.proof);
    result.seen = saw_job ? result.job : plan_unpack(seen, work->arena);
    return result;
}

const char *result_name(const StoredResult *result, Arena *arena)
{
    char *job = (char *)arena_strdup(arena, json_text_at(result->proof, "job"));
    return arena_printf(arena, "%s_%s", sequence_text(result->id, arena),
                        g_strcanon(job, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_'));
}

static Str read_photo(void *tx, const char *digest, Arena *arena)
{
    Arena *lasting = tx_swap_arena(tx, arena);
    int64_t body = photo_body(tx, digest);
    Str bytes = body ? body_get(tx, body) : STR("");
    tx_swap_arena(tx, lasting);
    return bytes;
}

Str result_pdf(Work *work, const StoredResult *result, const char *company)
{
    return proof_pdf_render(&(ProofPdf){.result = result->proof,
                                        .job = result->job,
                                        .seen = result->seen,
                                        .vehicle = result->vehicle,
                                        .company = company,
                                        .photo = read_photo,
                                        .user = work->tx},
                            work->arena);
}

/* For a query that has `epod_results r` and its `epod_attempts j`. */
#define SUMMARIES                                                                                            \
    "SELECT r.id, r.load_id, r.job, r.driver, r.outcome, r.received, r.conflict, r.settled, r.attempt, "     \
    "r.goods, j.result = r.id, " ITS_OWNER " FROM "

static json_t *summaries(Rows rows, Arena *arena)
{
    json_t *list = json_array();
    const char *load, *job, *driver, *outcome, *conflict, *settled, *goods, *owner;
    bool stands;
    for (int64_t id, received, attempt; rows_next(&rows, &id, &load, &job, &driver, &outcome, &received,
                                                  &conflict, &settled, &attempt, &goods, &stands, &owner);)
        json_array_append_new(list,
                              json_pack("{sI ss ss ss ss so ss? ss? sI ss? sb ss?}", "id", (json_int_t)id,
                                        "load", load, "job", job, "driver", driver, "outcome", outcome,
                                        "received", json_time(received, arena), "conflict", conflict,
                                        "settled", settled, "attempt", (json_int_t)attempt, "goods", goods,
                                        "stands", stands, "owner", owner_partner(owner)));
    return list;
}

json_t *results_of_load(Work *work, const Load *load)
{
    return summaries(db_query(work->tx,
                              SUMMARIES
                              "epod_attempts j CROSS JOIN epod_results r WHERE j.flow = :flow "
                              "AND j.load_id = :load AND j.past = :past AND (j.past = 0 OR j.day = :day) "
                              "AND " IS_ITS_JOB " ORDER BY unindexed(r.id)",
                              work->flow, PARAM(load, plan_key(load->plan)), load->past,
                              PARAM(day, load->plan->values[LOAD_DATE])),
                     work->arena);
}

json_t *results_with_ids(Work *work, const Ints *ids)
{
    return summaries(db_query(work->tx,
                              SUMMARIES "epod_results r LEFT JOIN epod_attempts j ON " IS_ITS_JOB
                                        " WHERE r.id IN :ids ORDER BY r.id DESC",
                              db_ints(ids)),
                     work->arena);
}

void result_settle(Work *work, int64_t id, bool apply, const char *who)
{
    StoredResult result = result_fetch(work, id);
    if (!result.conflict || result.settled) {
        tx_fail(work->tx, result.proof ? ERROR_REQUEST : ERROR_NOT_FOUND, "%" PRId64 " is no open conflict",
                id);
        return;
    }
    const char *job_id = json_text_at(result.proof, "job");
    Workset set;
    Job *job = workset_fetch_job(work, job_id, result.attempt, &set);
    if (apply && !job)
        tx_fail(work->tx, ERROR_REQUEST, "there is no job %s to apply the outcome to", job_id);
    else if (apply)
        workset_set_status(&set, job, (JobStatus)result_outcome(result.proof), id);
    workset_save(work, &set, NULL);
    photos_keep_for(work->tx, result.proof);

    const char *verdict = apply ? "applied the driver's outcome" : "kept the job as it was";
    db_exec(work->tx, "UPDATE epod_results SET settled = :text WHERE id = :id",
            PARAM(text, arena_printf(work->arena, "%s %s", who, verdict)), id);
    work_end_alert(work, conflict_subject(id, work->arena));
    audit_add(work->tx, who, work->flow, "settled the conflict over the job %s, and %s", job_id, verdict);
}
