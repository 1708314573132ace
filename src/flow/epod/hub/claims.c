#include "flow/epod/hub/claims.h"

#include "engine/flow.h"
#include "flow/epod/rules/plan_json.h"
#include "format/json/values.h"

Str claim_key(const char *load, const char *job, Arena *arena)
{
    return str_of(arena_printf(arena, "%s%s%s", load, *job ? CLAIM_KEY_JOB : CLAIM_KEY_DRIVER, job));
}

#define CLAIMS_OF_FLOW                                                                                       \
    "SELECT load_id, job, attempt, day, kind, arrival, plan FROM epod_claims WHERE flow = :flow AND "

void claims_fetch(Work *work, Workset *set, const char *load)
{
    Strs jobs = {0};
    for (size_t i = 0; i < set->jobs.n; i++)
        list_add(work->arena, &jobs, str_of(plan_key(set->jobs.items[i]->plan)));
    Rows rows = db_query(work->tx, CLAIMS_OF_FLOW "load_id = :load UNION " CLAIMS_OF_FLOW "job IN :jobs",
                         work->flow, load, db_texts(&jobs));
    for (size_t i = 0; i < rows.n; i++) {
        PlanClaim *claim = arena_make(set->arena, PlanClaim, 1);
        const char *kind;
        Str packed;
        rows_next(&rows, &claim->load, &claim->job, &claim->attempt, &claim->day, &kind, &claim->rank,
                  &packed);
        claim->kind = (ClaimKind)*kind;
        claim->plan = plan_unpack(packed, set->arena);
        list_add(set->arena, &set->claims, claim);
    }
}

static Str case_body(const PlanClaim *claim, Arena *arena)
{
    json_auto_t *body = json_pack("{ss ss}", "id", claim->load, "only", claim->job);
    if (!*claim->job)
        json_object_set_new(body, "driver", json_string(claim->plan->values[LOAD_DRIVER]));
    else
        json_object_set_new(body, "jobs",
                            claim->plan ? json_pack("[o]", plan_to_json(claim->plan)) : json_array());
    return str_of(json_indented(body, arena));
}

static void open_case(Work *work, const PlanClaim *claim, const Message *message)
{
    Message opened = {.arrival = message->arrival,
                      .origin = message->origin,
                      .key = claim_key(claim->load, claim->job, work->arena),
                      .context = UTF8_CONTEXT,
                      .body = case_body(claim, work->arena),
                      .problems = claim->problems};
    list_add(work->arena, &opened.references, str_of(claim->load));
    list_add(work->arena, &opened.references, str_of(claim->job));
    work_open_case(work, &opened);
}

static void save_claim(Work *work, const PlanClaim *claim, const Message *message)
{
    if (claim->state == CLAIM_DROPPED)
        db_exec(work->tx, "DELETE FROM epod_claims WHERE flow = :flow AND load_id = :load AND job = :job",
                work->flow, claim->load, claim->job);
    else
        db_exec(
            work->tx,
            "INSERT INTO epod_claims VALUES (:flow, :load, :job, :attempt, :day, :kind, :rank, :plan) "
            "ON CONFLICT (flow, load_id, job) DO UPDATE SET attempt = :attempt, day = :day, kind = :kind, "
            "arrival = :rank, plan = :plan",
            work->flow, claim->load, claim->job, claim->attempt, claim->day,
            PARAM(kind, arena_printf(work->arena, "%c", claim->kind)), claim->rank,
            PARAM(plan, claim->plan ? plan_pack(claim->plan, work->arena) : ""));
    if (claim->state == CLAIM_MADE && claim->kind != CLAIM_RIVAL)
        open_case(work, claim, message);
    else
        work_close_case(work, claim_key(claim->load, claim->job, work->arena),
                        "A later plan has replaced it");
}

void claims_save(Work *work, const Workset *set, const Message *message)
{
    for (size_t i = 0; i < set->claims.n; i++)
        if (set->claims.items[i]->state == CLAIM_MADE || set->claims.items[i]->state == CLAIM_DROPPED)
            save_claim(work, set->claims.items[i], message);
}

void claims_retry(Work *work, const Job *job)
{
    Rows rows = db_query(work->tx,
                         "SELECT load_id, job FROM epod_claims WHERE flow = :flow AND job = :job "
                         "AND attempt = :attempt AND kind = 'L' UNION ALL SELECT load_id, job "
                         "FROM epod_claims WHERE flow = :flow AND load_id = :load AND job = ''",
                         work->flow, PARAM(job, plan_key(job->plan)), job->attempt, job->load);
    for (const char *load, *id; rows_next(&rows, &load, &id);)
        work_retry_cases(work, claim_key(load, id, work->arena));
}

/* The range has the load's own key and its claims', since '-' is the character after the comma. */
json_t *cases_of_load(Work *work, const char *load)
{
    enum { MOST = 20 };
    KeyRange keys = {.from = str_of(load), .past = str_of(arena_printf(work->arena, "%s,-", load))};
    CaseSummaries found = work_cases_in(work, keys, MOST);
    json_t *cases = json_array();
    for (const CaseSummary *one = found.items; one < found.items + found.n; one++) {
        Str rest = str_skip(one->key, strlen(load));
        const char *job = str_starts(rest, STR(CLAIM_KEY_JOB)) ? rest.p + strlen(CLAIM_KEY_JOB) : NULL;
        if (job || rest.n == 0 || str_is(rest, CLAIM_KEY_DRIVER))
            json_array_append_new(cases, json_pack("{sI ss? ss? ss?}", "id", (json_int_t)one->id, "job", job,
                                                   "code", one->code, "cause", one->cause));
    }
    return cases;
}
