#include "http/submit.h"

#include "base/clock.h"
#include "engine/hospital/repair.h"
#include "engine/trace/audit.h"
#include "format/json/values.h"

#include <inttypes.h>

#define PATIENCE (2 * SECOND)

const ProblemDef CHANGED_MEANWHILE = {"changed-meanwhile", .overridable = true};

typedef struct {
    Incoming incoming;
    const char *deed;
    int64_t message;
    const char *state, *code, *note, *problems;
} Submission;

void request_refuse_clash(Request *request)
{
    request_refuse(request, MHD_HTTP_CONFLICT,
                   "This Idempotency-Key came before with other bytes. Use a new key for a new message.");
}

void request_store_arrival(Tx *tx, const Request *request, Incoming *incoming, const char *deed)
{
    ArrivalFormat format = incoming->origin.format;
    arrival_add(tx, incoming);
    /* A token's files are traffic, and the engine audits an act as it runs. */
    bool is_audited = format == FORMAT_EDIT || (request->caller.is_user && format != FORMAT_ACT);
    if (is_audited && incoming->result == INCOMING_NEW)
        audit_add(tx, request->caller.name, request->flow->name, "%s (arrival %" PRId64 ")", deed,
                  incoming->id);
}

static void store(Tx *tx, void *arg)
{
    const Request *request = arg;
    Submission *self = request->state;
    request_store_arrival(tx, request, &self->incoming, self->deed);
}

static void read_outcome(Tx *tx, Request *request)
{
    Submission *self = request->state;
    Rows rows = db_query(
        tx,
        "SELECT id, state, code, note, problems FROM messages WHERE flow = :flow AND arrival = :arrival "
        "AND state IN ('hospital', 'done', 'filtered', 'discarded') AND by_job = 0",
        PARAM(flow, request->flow->name), PARAM(arrival, self->incoming.id));
    rows_next(&rows, &self->message, &self->state, &self->code, &self->note, &self->problems);
}

static void await_outcome(Request *request, const Submission *self)
{
    int64_t deadline = clock_steady() + PATIENCE;
    for (int64_t nap = MILLISECOND; !self->state && clock_steady() < deadline;
         nap = MIN(2 * nap, 50 * MILLISECOND)) {
        g_usleep((gulong)nap);
        if (!request_read(request, read_outcome, NULL))
            return;
    }
}

static void refuse_unmet_condition(Request *request, Submission *self)
{
    g_autoptr(GError) error = NULL;
    int64_t count;
    json_auto_t *problems = json_loads(self->problems, 0, NULL);
    if (repair_cases(request->hub, REPAIR_DISCARD, &(Ints){&self->message, 1}, request->caller.name, &count,
                     &error))
        request_refuse(request, MHD_HTTP_PRECONDITION_FAILED, "%s",
                       json_text_at(json_array_get(problems, 0), "message"));
    else
        request_fail(request, error);
}

static void submit(Request *request, Incoming incoming, Str body, const char *deed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = draft_new(request->hub);
    Submission *self = request->state = arena_make(request->arena, Submission, 1);
    self->incoming = incoming;
    self->incoming.body = draft;
    self->deed = deed;
    if (!draft_add(draft, body, &error) || !hub_write(request->hub, store, request, &error)) {
        request_fail(request, error);
        return;
    }
    if (self->incoming.result == INCOMING_CLASH) {
        request_refuse_clash(request);
        return;
    }
    await_outcome(request, self);
    if (g_strcmp0(self->code, CHANGED_MEANWHILE.code) == 0) {
        refuse_unmet_condition(request, self);
        return;
    }

    bool refused = self->state && g_str_equal(self->state, "hospital");
    json_t *answer = json_pack("{sI ss ss? so}", "id", (json_int_t)self->incoming.id, "state",
                               self->state ? self->state : "waiting", refused ? "error" : "note", self->note,
                               "problems", json_loads(self->problems ? self->problems : "[]", 0, NULL));
    unsigned settled = refused ? MHD_HTTP_UNPROCESSABLE_CONTENT : MHD_HTTP_OK;
    request_answer(request, self->state ? settled : MHD_HTTP_ACCEPTED, answer);
}

Headers request_conditions(const Request *request)
{
    static const char *const names[] = {MHD_HTTP_HEADER_IF_MATCH, MHD_HTTP_HEADER_IF_NONE_MATCH};
    Headers conditions = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = request_header(request, names[i]);
        if (value)
            list_add(request->arena, &conditions, (Header){.name = names[i], .value = value});
    }
    return conditions;
}

void request_submit_change(Request *request, const char *name, Str body, const char *deed)
{
    Incoming incoming = request_incoming_change(request, name);
    incoming.headers = request_conditions(request);
    submit(request, incoming, body, deed);
}

void request_submit_act(Request *request, const char *name, Str body)
{
    Incoming incoming = request_incoming(request, name);
    incoming.origin.format = FORMAT_ACT;
    submit(request, incoming, body, NULL);
}
