#include "http/submit.h"

#include "base/clock.h"
#include "engine/hospital/repair.h"
#include "engine/tables/schema.h"
#include "engine/trace/audit.h"
#include "format/json/values.h"
#include "http/exchange.h"

#include <inttypes.h>

#define PATIENCE (2 * SECOND)

const ProblemDef CHANGED_MEANWHILE = {"changed-meanwhile", .overridable = true};

typedef struct {
    Incoming incoming;
    const char *deed;
    Write write;
    OutcomeWait wait;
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
    bool is_for_partner = incoming->origin.partner && !request->caller.partner;
    bool is_audited =
        format == FORMAT_EDIT || is_for_partner || (request->caller.is_user && format != FORMAT_ACT);
    if (is_for_partner)
        deed = arena_printf(tx_arena(tx), "%s for %s", deed, incoming->origin.partner);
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

/* What came of the arrival, in the words that the caller may read. */
static Outcome outcome_for_caller(const Request *request)
{
    const ArrivalOutcome *stored = &((const Submission *)request->state)->wait.outcome;
    Outcome outcome = {.state = stored->state ? (MessageState)choice_index(message_state_names, stored->state)
                                              : MESSAGE_WAITING,
                       .note = stored->note,
                       .problems.arena = request->arena};
    problems_from_json(&outcome.problems, str_of(stored->problems));
    if (request->caller.partner)
        outcome_show_to_partner(&outcome);
    return outcome;
}

static void refuse_unmet_condition(Exchange *exchange)
{
    Request *request = &exchange->request;
    int64_t *id = &((Submission *)request->state)->wait.outcome.message, count;
    Outcome outcome = outcome_for_caller(request);
    g_autoptr(GError) error = NULL;
    if (repair_cases(request->hub, REPAIR_DISCARD, &(Ints){id, 1}, request->caller.name, &count, &error))
        request_refuse(request, MHD_HTTP_PRECONDITION_FAILED, "%s",
                       problems_first_error(&outcome.problems)->message);
    else
        request_fail(request, error);
}

static unsigned status_of(const Outcome *outcome, const char *code)
{
    bool lacks_rights = code && g_strv_contains(CHOICES(CODE_NOT_YOURS, CODE_NOT_ALLOWED), code);
    /* A request that is repeated after its case was discarded is as forbidden as it was. */
    if (lacks_rights && (outcome->state == MESSAGE_HOSPITAL || outcome->state == MESSAGE_DISCARDED))
        return MHD_HTTP_FORBIDDEN;
    if (outcome->state == MESSAGE_HOSPITAL)
        return MHD_HTTP_UNPROCESSABLE_CONTENT;
    return outcome->state == MESSAGE_WAITING ? MHD_HTTP_ACCEPTED : MHD_HTTP_OK;
}

static void answer_with_outcome(OutcomeWait *wait)
{
    Exchange *exchange = wait->user;
    Request *request = &exchange->request;
    if (g_strcmp0(wait->outcome.code, CHANGED_MEANWHILE.code) == 0) {
        exchange_queue(exchange, LANE_QUICK, refuse_unmet_condition);
        return;
    }

    Outcome outcome = outcome_for_caller(request);
    unsigned status = status_of(&outcome, wait->outcome.code);
    bool refused = status >= MHD_HTTP_BAD_REQUEST;
    request_answer(request, status,
                   json_pack("{sI ss ss? so}", "id", (json_int_t)wait->arrival, "state",
                             message_state_names[outcome.state], refused ? "error" : "note",
                             refused ? problems_cause(&outcome.problems, request->arena) : outcome.note,
                             "problems", problems_to_json(&outcome.problems)));
    exchange_resume(exchange);
}

static void await_outcome(Write *write)
{
    Exchange *exchange = write->arg;
    Request *request = &exchange->request;
    Submission *self = request->state;
    g_autoptr(GError) error = g_steal_pointer(&write->error);
    if (error)
        request_fail(request, error);
    else if (self->incoming.result == INCOMING_CLASH)
        request_refuse_clash(request);
    if (request->status) {
        exchange_resume(exchange);
        return;
    }

    self->wait = (OutcomeWait){.flow = request->flow->name,
                               .arrival = self->incoming.id,
                               .deadline = clock_steady() + PATIENCE,
                               .arena = request->arena,
                               .done = answer_with_outcome,
                               .user = exchange};
    outcome_watch_add(exchange->server->outcomes, &self->wait);
}

static void post_submission(Exchange *exchange)
{
    Submission *self = exchange->request.state;
    self->write = (Write){.run = store, .arg = exchange, .done = await_outcome};
    committer_post(exchange->request.hub->runtime->committer, &self->write);
}

static void submit(Request *request, Incoming incoming, Str body, const char *deed)
{
    Submission *self = request->state = arena_make(request->arena, Submission, 1);
    *self = (Submission){.incoming = incoming, .deed = deed};
    self->incoming.body = arena_own(request->arena, draft_new(request->hub), (GDestroyNotify)draft_free);

    g_autoptr(GError) error = NULL;
    if (draft_add(self->incoming.body, body, &error))
        ((Exchange *)request)->sequel = post_submission;
    else
        request_fail(request, error);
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
