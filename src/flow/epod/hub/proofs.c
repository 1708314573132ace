/* The office's routes for results: proofs, their photos, and conflicts. */
#include "flow/epod/hub/photos.h"
#include "flow/epod/hub/results.h"
#include "flow/epod/hub/view.h"
#include "flow/epod/rules/plan_json.h"
#include "format/json/values.h"

#include <inttypes.h>

#define RESULT_PATH EPOD_PATH "/results/*"

/* For page_newest_ids. */
static const char *results_query(Request *request, bool of_job)
{
    bool is_short = request_flag(request, "short");
    if (of_job && is_short)
        return "SELECT id FROM epod_results WHERE job = :also AND flow = :flow AND unindexed_text(goods) <> "
               "'whole' "
               "AND unindexed(id) < :before ORDER BY unindexed(id) DESC LIMIT :n";
    if (of_job)
        return "SELECT id FROM epod_results WHERE job = :also AND flow = :flow AND unindexed(id) < :before "
               "ORDER BY unindexed(id) DESC LIMIT :n";
    if (request_flag(request, "conflicts"))
        return NEWEST_OF_FLOW("epod_results", "conflict IS NOT NULL AND settled IS NULL AND");
    return is_short ? NEWEST_OF_FLOW("epod_results", "goods <> 'whole' AND")
                    : NEWEST_OF_FLOW("epod_results", "");
}

static json_t *list_results(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    Strs flow = {&(Str){work.flow, strlen(work.flow)}, 1};
    const char *job = request_argument(request, "job");
    Ints ids = page_newest_ids(tx, &page, &flow, results_query(request, job), job);
    return page_json(&page, results_with_ids(&work, &ids), "id", NULL);
}

/* Fails the transaction if there is none. */
static StoredResult need_result(Work *work, Request *request)
{
    StoredResult result = result_fetch(work, request_id(request, 1));
    if (!result.proof)
        tx_fail(work->tx, ERROR_NOT_FOUND, "the flow has no result %" PRId64, result.id);
    return result;
}

static json_t *show_result(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    StoredResult result = need_result(&work, request);
    if (!result.proof)
        return NULL;
    json_t *missing = json_array();
    EACH_IN (photo, json_object_get(result.proof, "photos"))
        if (!photo_body(tx, json_string_value(photo)))
            json_array_append(missing, photo);
    return json_pack("{sI sO ss? ss? ss so? so? sI ss so so ss?}", "id", (json_int_t)result.id, "proof",
                     result.proof, "conflict", result.conflict, "settled", result.settled, "vehicle",
                     result.vehicle, "job_then", result.job ? plan_to_json(result.job) : NULL, "job_seen",
                     result.seen ? plan_to_json(result.seen) : NULL, "attempt", (json_int_t)result.attempt,
                     "goods", goods_verdict_names[result_goods(&result, work.arena)], "now",
                     job_now(&work, json_text_at(result.proof, "job"), result.attempt), "missing_photos",
                     missing, "owner", owner_partner(result.owner));
}

static json_t *download_pdf(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    StoredResult result = need_result(&work, request);
    if (!result.proof)
        return NULL;
    if (result_outcome(result.proof) == OUTCOME_UNFINISHED) {
        tx_fail(tx, ERROR_NOT_FOUND, "that is unfinished work, which proves nothing and has no PDF");
        return NULL;
    }
    request_answer_attachment(request, arena_printf(work.arena, "%s.pdf", result_name(&result, work.arena)),
                              result_pdf(&work, &result, ((const EpodSettings *)work.settings)->company));
    return NULL;
}

static json_t *download_photo(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const char *digest = request->operands[2];
    int64_t body = 0;
    const json_t *photos = json_object_get(need_result(&work, request).proof, "photos");
    EACH_IN (photo, photos)
        if (g_str_equal(json_string_value(photo), digest))
            body = photo_body(tx, digest);
    if (body)
        request_answer_body(request, tx, digest, body);
    else
        tx_fail(tx, ERROR_NOT_FOUND, "the result has no such photo, or it has not come");
    return NULL;
}

typedef struct {
    const Request *request;
    int64_t id;
    int apply;
} Verdict;

static void store_verdict(Tx *tx, void *arg)
{
    const Verdict *verdict = arg;
    Work work = flow_work(verdict->request->flow, tx);
    result_settle(&work, verdict->id, verdict->apply, verdict->request->caller.name);
}

static void settle(Request *request)
{
    Verdict verdict = {request, request_id(request, 1)};
    if (!request_unpack(request, "{sb}", "apply", &verdict.apply))
        return;
    GError *error = NULL;
    hub_write(request->hub, store_verdict, &verdict, &error);
    request_conclude(request, error);
}

const Route results_route = {"GET", EPOD_PATH "/results", READERS, epod_admit, .read = list_results};
const Route result_route = {"GET", RESULT_PATH, READERS, epod_admit, .read = show_result};
const Route result_pdf_route = {"GET", RESULT_PATH "/pdf", READERS, epod_admit, .read = download_pdf};
const Route result_photo_route = {"GET", RESULT_PATH "/photos/*", READERS, epod_admit,
                                  .read = download_photo};
const Route settle_route = {"POST", RESULT_PATH "/settle", OPERATORS, epod_admit, .handle = settle};
