/* Loads and jobs by the API. Each change is made at once, on the writer, and answered after its commit. */
#include "flow/epod/hub/view.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/plan_json.h"
#include "flow/epod/rules/put.h"
#include "format/json/values.h"
#include "http/submit.h"

void epod_admit(Request *request)
{
    if (!request_admit_flow(request, &epod_flow))
        return;
    const Side *side = flow_side(request->flow, request->caller.partner);
    request->max_body = ((const EpodSettings *)side_settings(side))->reading.max_record;
}

/* Only the office's changes alter it, so a driver's progress does not spoil a dispatcher's edit. */
static const char *entity_tag(const Load *load, Arena *arena)
{
    return arena_printf(arena, "\"%s\"", stamp_text(load->planned, arena));
}

static json_t *get_load(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const char *id = request->operands[1], *day = request_argument(request, "date");
    Workset set = day ? workset_fetch_past(&work, &(Strs){&(Str){id, strlen(id)}, 1}, day) : (Workset){0};
    const Load *load = set.loads.n > 0 ? set.loads.items[0] : workset_need_load(&work, id, &set);
    request_set_header(request, MHD_HTTP_HEADER_ETAG, entity_tag(load, work.arena));
    return request_flag(request, "detail") ? load_in_detail(&work, &set, load, known_drivers(&work))
                                           : load_as_sent(&set, load);
}

static json_t *get_job(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    json_t *job = job_now(&work, request->operands[1], request_number(request, "attempt"));
    if (json_is_null(job))
        tx_fail(tx, ERROR_NOT_FOUND, "there is no job %s", request->operands[1]);
    return job;
}

typedef struct {
    Request *request;
    Message prepared, outcome;
    Incoming incoming;
    bool precondition_failed;
    bool was_refused; /* Its Idempotency-Key came before, and that request was beyond its sender's rights. */
} Setting;

/* A job that moves is sent whole, so a change to it on the load that it leaves would be lost. */
static bool source_is_unchanged(Work *work, const Request *request)
{
    const char *id = request_argument(request, "from"), *version = request_argument(request, "from_version");
    if (!id)
        return true;
    Workset set = workset_fetch_load(work, id);
    return g_strcmp0(version, stamp_text(workset_load(&set, id)->planned, work->arena)) == 0;
}

static bool meets_precondition(Work *work, const Request *request)
{
    if (!source_is_unchanged(work, request))
        return false;
    const char *match = request_header(request, MHD_HTTP_HEADER_IF_MATCH);
    bool must_be_new = request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH) != NULL;
    if (!match && !must_be_new)
        return true;
    Workset set = workset_fetch_load(work, request->operands[1]);
    const Load *load = workset_load(&set, request->operands[1]);
    return load->plan->deleted ? !match : match && g_str_equal(match, entity_tag(load, work->arena));
}

/* This comes before any condition, since a 404 or a 412 would tell of another's load. */
static bool check_rights(Work *work, const Request *request, Message *message)
{
    if (!message->origin.partner)
        return true;
    const char *id = request->operands[1], *source = request_argument(request, "from");
    Strs ids = {(Str[]){str_of(id), str_of(source)}, source ? 2 : 1};
    Workset set = workset_fetch_loads(work, &ids);
    bool deletes = ((const PlanRequest *)message->value)->load->deleted;
    return message_check_sends(message, INPUT_LOADS) &&
           load_check_rights(workset_load(&set, id), message, deletes) &&
           (!source || load_check_rights(workset_load(&set, source), message, true));
}

/* It becomes a case as a file would, so that an operator hears of it, and can give the records away. */
static void keep_refusal(Tx *tx, Setting *self)
{
    request_store_arrival(tx, self->request, &self->incoming, "sent load.json");
    arrival_conclude(tx, &self->incoming, &self->outcome, EARLIER_CASES_STAY);
}

/* No other request that is refused is stored. */
static bool stands_refused(Tx *tx, int64_t arrival)
{
    StoredMessages stored = messages_fetch(tx, &(Ints){&arrival, 1});
    return stored.n > 0 &&
           (stored.items[0].state == MESSAGE_HOSPITAL || stored.items[0].state == MESSAGE_DISCARDED);
}

static void apply_setting(Work *work, Setting *self)
{
    const Request *request = self->request;
    Tx *tx = work->tx;
    bool is_new =
        !db_number(tx, "SELECT 1 FROM epod_loads WHERE flow = :flow AND id = :id AND unindexed(deleted) = 0",
                   work->flow, PARAM(id, request->operands[1]));
    if (is_new && ((const PlanRequest *)self->prepared.value)->load->deleted)
        tx_fail(tx, ERROR_NOT_FOUND, "there is no load %s", request->operands[1]);

    self->outcome.arrival = self->outcome.origin.rank = db_next_id(tx);
    epod_put(work, &self->outcome, true);
    self->outcome.note = arena_strdup(request->arena, self->outcome.note);
    if (self->outcome.state == MESSAGE_HOSPITAL)
        return;
    request_store_arrival(tx, request, &self->incoming, "sent load.json");

    /* A dispatcher who changes the van has not dealt with a file of that load that is in the hospital. */
    bool only_amends = self->outcome.format == FORMAT_EDIT && !is_new;
    arrival_conclude(tx, &self->incoming, &self->outcome,
                     only_amends ? EARLIER_CASES_STAY : EARLIER_CASES_CLOSE);
}

static void set_load(Tx *tx, void *arg)
{
    Setting *self = arg;
    const Request *request = self->request;
    Work work = flow_work(request->flow, tx);
    self->outcome = self->prepared;
    self->outcome.problems = (Problems){.arena = request->arena};
    self->incoming.result = INCOMING_NEW;
    self->precondition_failed = false;
    self->was_refused = false;
    if (arrival_is_known(tx, &self->incoming)) {
        self->was_refused = stands_refused(tx, self->incoming.id);
        return;
    }
    if (check_rights(&work, request, &self->outcome)) {
        self->precondition_failed = !meets_precondition(&work, request);
        if (!self->precondition_failed)
            apply_setting(&work, self);
    }
    if (message_is_refused_for_rights(&self->outcome))
        keep_refusal(tx, self);
}

static void refuse_with(Request *request, unsigned status, const Problems *problems)
{
    request_refuse_problems(request, problems);
    request->status = status;
}

static void answer_setting(Request *request, Setting *self)
{
    Message *outcome = &self->outcome;
    if (request->caller.partner)
        problems_show_to_partner(&outcome->problems);
    if (self->incoming.result == INCOMING_CLASH)
        request_refuse_clash(request);
    else if (self->was_refused)
        request_refuse(request, MHD_HTTP_FORBIDDEN,
                       "This request came before, and you may not make that change.");
    else if (message_is_refused_for_rights(outcome))
        refuse_with(request, MHD_HTTP_FORBIDDEN, &outcome->problems);
    else if (self->precondition_failed)
        request_refuse(request, MHD_HTTP_PRECONDITION_FAILED, "Someone else has %s the load %s meanwhile.",
                       request_header(request, MHD_HTTP_HEADER_IF_MATCH) ? "changed" : "made",
                       request->operands[1]);
    else if (outcome->state == MESSAGE_HOSPITAL)
        refuse_with(request, MHD_HTTP_CONFLICT, &outcome->problems);
    else
        request_answer(request, MHD_HTTP_OK,
                       json_pack("{sI ss? so}", "id", (json_int_t)self->incoming.id, "note", outcome->note,
                                 "problems", problems_to_json(&outcome->problems)));
}

/* The arrival is the load as a file would have it, so that it can be replayed. */
static void submit(Request *request, json_t *object)
{
    const char *id = request->operands[1];
    const json_t *given = json_object_get(object, "id");
    if (given && g_strcmp0(json_as_cell(given, request->arena), id) != 0)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body has another id than the address.");
    if (request->status)
        return;
    json_object_set_new(object, "id", json_string(id));
    Str body =
        str_of(arena_own(request->arena, json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15)), free));
    g_autoptr(Draft) draft = draft_new(request->hub);
    Setting self = {request,
                    {.file = "", .body = body, .problems.arena = request->arena},
                    .incoming = request_incoming_change(request, "load.json")};
    self.prepared.origin = self.incoming.origin;
    self.prepared.format = self.incoming.origin.format;
    self.incoming.body = draft;
    message_set_sender(&self.prepared, request->flow);
    epod_prepare(self.prepared.settings, &self.prepared, request->arena);

    g_autoptr(GError) error = NULL;
    if (self.prepared.problems.errors > 0)
        request_refuse_problems(request, &self.prepared.problems);
    else if (((const PlanRequest *)self.prepared.value)->only)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "A load comes whole, so it has no member `only`.");
    else if (!str_is(self.prepared.key, id))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "An id has no space at either end.");
    else if (draft_add(draft, body, &error) && hub_write(request->hub, set_load, &self, &error))
        answer_setting(request, &self);
    else
        request_fail(request, error);
}

static void put_load(Request *request)
{
    json_auto_t *object = request_json(request);
    submit(request, object);
}

static void delete_load(Request *request)
{
    json_auto_t *object = json_pack("{sb}", "deleted", true);
    submit(request, object);
}

const Route get_load_route = {"GET", LOAD_PATH, READERS, epod_admit, .read = get_load};
const Route put_load_route = {"PUT", LOAD_PATH, SENDERS, epod_admit, .handle = put_load};
const Route delete_load_route = {"DELETE", LOAD_PATH, SENDERS, epod_admit, .handle = delete_load};
const Route get_job_route = {"GET", JOB_PATH, READERS, epod_admit, .read = get_job};
