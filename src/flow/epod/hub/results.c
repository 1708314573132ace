#include "flow/epod/hub/results.h"

#include "engine/audit.h"
#include "flow/epod/hub/stored.h"
#include "flow/epod/paper.h"
#include "flow/epod/plan_json.h"
#include "ops/json.h"

#include <inttypes.h>

static const char *conflict_subject(int64_t id, Arena *arena)
{
    return arena_printf(arena, "conflict %" PRId64, id);
}

static Ending ending_of(const json_t *result)
{
    return (Ending){json_text_at(result, "driver"), json_text_at(result, "load"), json_text_at(result, "job"),
                    stamp_parse(json_text_at(result, "plan_stamp")),
                    (Status)*json_text_at(result, "outcome")};
}

static const char *proof_text(const Work *work, const json_t *result, bool conflict)
{
    json_auto_t *proof = json_copy((json_t *)result);
    json_object_set_new(proof, "conflict", json_boolean(conflict));
    json_object_set_new(proof, "received", json_string(stamp_text(work->now, work->arena)));
    return json_indented(proof, work->arena);
}

/* The arrival is the proof, since the request has a password in it. */
static int64_t record_arrival(Work *work, const Ending *ending, const char *proof, const char *note)
{
    ArrivalOrigin origin = {.source = arena_printf(work->arena, "the phone of %s", ending->driver),
                            .sender = SENDER_DRIVER,
                            .actor = ending->driver,
                            .format = FORMAT_JSON};
    Incoming incoming = {work->owner, "result.json", origin, .incidental = true, .bytes = str_of(proof)};
    Message message = {.key = str_of(arena_printf(work->arena, RESULT_KEY "%s", ending->job)),
                       .state = MESSAGE_DONE,
                       .note = note};
    list_add(work->arena, &message.references, str_of(ending->job));
    list_add(work->arena, &message.references, str_of(ending->load));
    arrival_add(work->tx, &incoming);
    arrival_conclude(work->tx, &incoming, &message);
    return incoming.id;
}

void result_take(Work *work, const json_t *result)
{
    Arena *arena = work->arena;
    Ending ending = ending_of(result);
    const char *result_id = json_text_at(result, "id");
    if (db_number(work->tx,
                  "SELECT id FROM epod_results WHERE flow = :flow AND driver = :driver AND result_id = :id",
                  work->flow, ending.driver, result_id))
        return;

    Desk desk = desk_fetch_one(work, NULL, ending.job);
    const char *conflict = desk_end(&desk, &ending), *proof = proof_text(work, result, conflict != NULL);
    desk_save(work, &desk);
    const char *note = arena_printf(arena, "%s reports the job %s as %s%s%s", ending.driver, ending.job,
                                    ending.outcome == COMPLETE     ? "complete"
                                    : ending.outcome == UNFINISHED ? "unfinished"
                                                                   : "failed",
                                    conflict ? ", but " : "", conflict ? conflict : "");
    int64_t id = record_arrival(work, &ending, proof, note);

    const Job *job = desk_job(&desk, ending.job);
    db_exec(work->tx,
            "INSERT INTO epod_results VALUES (:id, :flow, :driver, :result, :load, :job, :outcome, :now, "
            ":vehicle, "
            ":conflict, NULL, :plan, :proof)",
            id, work->flow, ending.driver, result_id, ending.load, ending.job,
            json_text_at(result, "outcome"), work->now,
            desk_load(&desk, ending.load)->plan->values[LOAD_VEHICLE], conflict,
            job ? plan_pack(job->plan, arena) : "", proof);
    if (conflict)
        work_raise_alert(work, conflict_subject(id, arena), arena_printf(arena, "%s.", note));
    if (ending.outcome != UNFINISHED && work->owner->endpoints[ROLE_TO].n > 0)
        work_mark(work, str_of(arena_printf(arena, RESULT_MARK "%" PRId64, id)), 0);
}

StoredResult result_fetch(Work *work, int64_t id)
{
    StoredResult result = {id};
    Str proof, plan;
    Rows rows = db_query(work->tx,
                         "SELECT proof, plan, vehicle, conflict, settled FROM epod_results WHERE id = :id "
                         "AND flow || '' = :flow",
                         id, work->flow);
    if (!rows_next(&rows, &proof, &plan, &result.vehicle, &result.conflict, &result.settled))
        return result;
    result.proof = arena_own(work->arena, json_loadb(proof.p, proof.n, 0, NULL), (GDestroyNotify)json_decref);
    result.job = plan_unpack(plan, work->arena);
    return result;
}

int64_t photo_body(Tx *tx, const char *digest)
{
    return db_number(tx, "SELECT body FROM epod_photos WHERE digest = :digest", digest);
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

Str result_pdf(Work *work, const StoredResult *result)
{
    const char *company = ((const EpodSettings *)work->settings)->company;
    return paper_render(&(Paper){result->proof, result->job, result->vehicle, company, read_photo, work->tx},
                        work->arena);
}

#define SUMMARIES "SELECT id, load_id, job, driver, outcome, received, conflict, settled FROM epod_results "

static json_t *summaries(Rows rows, Arena *arena)
{
    json_t *list = json_array();
    const char *load, *job, *driver, *outcome, *conflict, *settled;
    for (int64_t id, received;
         rows_next(&rows, &id, &load, &job, &driver, &outcome, &received, &conflict, &settled);)
        json_array_append_new(list, json_pack("{sI ss ss ss ss so ss? ss?}", "id", (json_int_t)id, "load",
                                              load, "job", job, "driver", driver, "outcome", outcome,
                                              "received", json_time(received, arena), "conflict", conflict,
                                              "settled", settled));
    return list;
}

json_t *results_of_jobs(Work *work, const Strs *jobs)
{
    return summaries(db_query(work->tx, SUMMARIES "WHERE flow = :flow AND job IN :jobs ORDER BY id + 0",
                              work->flow, db_texts(jobs)),
                     work->arena);
}

json_t *results_with_ids(Work *work, const Ints *ids)
{
    return summaries(db_query(work->tx, SUMMARIES "WHERE id IN :ids ORDER BY id DESC", db_ints(ids)),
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
    Ending ending = ending_of(result.proof);
    Desk desk = desk_fetch_one(work, NULL, ending.job);
    Job *job = desk_job(&desk, ending.job);
    if (apply && !job)
        tx_fail(work->tx, ERROR_REQUEST, "there is no job %s to apply the outcome to", ending.job);
    else if (apply)
        desk_set_status(&desk, job, ending.outcome);
    desk_save(work, &desk);

    const char *verdict = apply ? "applied the driver's outcome" : "kept the job as it was";
    db_exec(work->tx, "UPDATE epod_results SET settled = :text WHERE id = :id",
            arena_printf(work->arena, "%s %s", who, verdict), id);
    work_end_alert(work, conflict_subject(id, work->arena));
    audit_add(work->tx, who, work->flow, "settled the conflict over the job %s, and %s", ending.job, verdict);
}
