/* From a message, which is JSON or the rows of one load, to the load that it sets. */
#include "engine/flow.h"
#include "flow/epod/hub/claims.h"
#include "flow/epod/hub/proof_outputs.h"
#include "flow/epod/hub/recall.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/plan_json.h"
#include "flow/epod/rules/put.h"
#include "flow/epod/rules/sheet.h"
#include "format/json/text.h"
#include "format/json/values.h"

static const ProblemDef RESERVED_ID = {"reserved-id", "Give the load another id."};

/* A load's id is its key, and a message that is done closes the cases of its key. */
static void check_id(Message *message, const char *id)
{
    bool is_like_a_case =
        strstr(id, CLAIM_KEY_JOB) || strstr(id, PROOF_KEY) || g_str_has_suffix(id, CLAIM_KEY_DRIVER);
    if (message->origin.partner && is_like_a_case)
        problem_add(&message->problems, &RESERVED_ID,
                    (Place){message->file, .field = "load", .value = str_of(id)},
                    "A comma before \"job\", \"proof\" or \"driver\" is kept for the hub's own use.");
}

static GHashTable *read_job_owners(const json_t *load, Arena *arena)
{
    GHashTable *owners = arena_table(arena);
    EACH_IN (job, json_object_get(load, "jobs")) {
        const char *id = json_text_at(job, "id"), *owner = json_text_at(job, "owner");
        if (id && owner)
            g_hash_table_insert(owners, (void *)arena_strdup(arena, id), (void *)arena_strdup(arena, owner));
    }
    return owners;
}

static void read_json(const Reading *reading, Message *message, PlanRequest *request, Arena *arena)
{
    json_auto_t *object =
        json_from_text(message->body, reading->max_record, message->file, &message->problems);
    if (!object)
        return;
    if (json_text_at(object, "only")) {
        request->only = arena_strdup(arena, json_text_at(object, "only"));
        json_object_del(object, "only");
    }
    const Plan *load = load_from_json(reading, object, message);
    request->load = load;
    /* Only a trips flow may say whose a job is. */
    if (message->origin.is_addressed)
        request->job_owners = read_job_owners(object, arena);
    if (load && request->only && load->children.n > (plan_child(load, LEVEL_JOB, request->only) ? 1U : 0U))
        problem_add(&message->problems, &BAD_JSON, (Place){message->file, .field = "jobs"},
                    "It can have only the job that `only` names.");
}

void epod_prepare(const void *settings, Message *message, Arena *arena)
{
    if (message_is_proof_case(message))
        return;
    const Reading *reading = &((const EpodSettings *)settings)->reading;
    PlanRequest *request = arena_make(arena, PlanRequest, 1);
    if (message_is_json(message))
        read_json(reading, message, request, arena);
    else
        request->load = load_from_rows(reading, message, &message->problems);
    message->value = request;
    if (!request->load || !*plan_key(request->load))
        return;
    const char *id = plan_key(request->load);
    check_id(message, id);
    message->key = request->only ? claim_key(id, request->only, arena) : str_of(id);
    message->references = plan_references(request->load, arena);
    list_add(arena, &message->references, str_of(id));
}

static bool is_changed(const Workset *set, const Load *load, const char *own, int64_t stamp)
{
    for (size_t i = 0; i < set->claims.n && g_str_equal(plan_key(load->plan), own); i++)
        if (set->claims.items[i]->state == CLAIM_MADE || set->claims.items[i]->state == CLAIM_DROPPED)
            return true;
    return load->planned >= stamp;
}

/* Notes the file's time in each load that it has changed, under `stamp` or by a claim. Returns false if it is
 * too old for one of them. */
static bool note_file_time(Workset *set, Message *message, int64_t stamp)
{
    const char *own = plan_key(((const PlanRequest *)message->value)->load);
    for (size_t i = 0; i < set->loads.n; i++) {
        Load *load = set->loads.items[i];
        if (!is_changed(set, load, own, stamp))
            continue;
        const char *words = message_may_tell_of(message, load->owner)
                                ? arena_printf(set->arena, "the load %s", plan_key(load->plan))
                                : "a load that it would change";
        if (revision_refuse_older(load->file_times, message, words))
            return false;
        load->file_times = revision_file_times(load->file_times, message, set->arena);
    }
    return true;
}

/* An old file that changes nothing must not pass for what files last said, or their next repeat would be
 * news. */
static bool is_old_and_idle(Workset *set, const Message *message, int64_t stamp)
{
    const char *own = plan_key(((const PlanRequest *)message->value)->load);
    const Load *load = workset_load(set, own);
    return !is_changed(set, load, own, stamp) && revision_is_older(load->file_times, message);
}

void epod_put(Work *work, Message *message, bool at_once)
{
    const PlanRequest *request = message->value;
    const EpodSettings *settings = work->settings;
    bool is_whole_file = !request->only && !message_is_edit(message);
    Workset set = workset_fetch_for_plan(work, request);
    if (is_whole_file)
        recall_last_file(work, &set, request->load);

    int64_t stamp = workset_next_stamp(&set);
    PutResult result = workset_put(
        &set, message, (PutRules){.daily_ids = settings->job_ids == JOB_IDS_DAILY, .at_once = at_once});
    if (result == PUT_OUTDATED) {
        message->state = MESSAGE_FILTERED;
    } else if (result == PUT_REFUSED || (is_whole_file && !note_file_time(&set, message, stamp))) {
        message->state = MESSAGE_HOSPITAL;
    } else {
        message->state = MESSAGE_DONE;
        if (!is_whole_file || message->is_given || !is_old_and_idle(&set, message, stamp))
            workset_save(work, &set, message);
    }
}

/* A claim's case is the rest of a file, so it has the rights of that file's sender. */
static void put_as_sender(Work *work, Message *message)
{
    bool by_job = message->by_job;
    message->by_job = false;
    epod_put(work, message, false);
    message->by_job = by_job;
}

void epod_apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        if (message_is_proof_case(messages[i]))
            proof_route_again(work, messages[i]);
        else
            put_as_sender(work, messages[i]);
    }
}
