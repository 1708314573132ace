#include "engine/process/act.h"

#include "engine/trace/audit.h"
#include "format/json/text.h"

#include <inttypes.h>

static const ProblemDef NOT_ALLOWED = {CODE_NOT_ALLOWED,
                                       "Nothing was changed. An operator can do it in the console.",
                                       .partner_advice = "Nothing was changed. Ask us to do it."};
static const ProblemDef BAD_ACTION = {"bad-action"};

static json_t *parse(Str body)
{
    json_error_t fault;
    return body.n <= MAX_ACT && looks_like_json(body) ? json_parse(body, &fault) : NULL;
}

static const char *action_of(const json_t *object)
{
    return json_string_value(json_object_get(object, "action"));
}

bool act_is_in(const FlowKind *kind, Str body)
{
    json_auto_t *object = kind->inputs.acts ? parse(body) : NULL;
    return action_of(object) != NULL;
}

static bool is_allowed(const ActType *type, SenderKind sender)
{
    return sender == SENDER_OPERATOR || (sender == SENDER_SOURCE && type->open_to_sources);
}

/* The flow's own findings go, since they might tell the sender about records that are not theirs. */
static void refuse(Message *message, const char *action)
{
    message->problems = (Problems){.arena = message->problems.arena};
    message->references = (Strs){0};
    message->key = STR("");
    message->act = NULL;
    problem_add(&message->problems, &NOT_ALLOWED,
                (Place){message->file, .field = "action", .value = str_of(action)},
                "That is for an operator to do, and this did not come from one.");
}

void act_authorise(Message *message)
{
    if (message->act && !is_allowed(message->act, message->origin.sender))
        refuse(message, message->act->action);
}

static void refuse_unknown(const FlowKind *kind, Message *message, const char *action, Arena *arena)
{
    LIST_OF(const char *) known = {0};
    for (const ActType *type = kind->inputs.acts; type->action; type++)
        list_add(arena, &known, type->action);
    list_add(arena, &known, NULL);
    problem_add(&message->problems, &BAD_ACTION,
                (Place){message->file, .field = "action", .value = str_of(action)}, "Use %s.",
                choices_text(known.items, arena));
}

void act_prepare(const Flow *flow, Message *message, Arena *arena)
{
    json_auto_t *object = parse(message->body);
    const char *action = action_of(object);
    const ActType *type = flow->kind->inputs.acts;
    while (type->action && g_strcmp0(type->action, action) != 0)
        type++;

    if (!is_allowed(type, message->origin.sender)) {
        refuse(message, action);
    } else if (!type->action) {
        refuse_unknown(flow->kind, message, action, arena);
    } else {
        message->act = type;
        type->read(message->settings, object, message, arena);
    }
}

void act_audit(Work *work, const Message *message)
{
    const ArrivalOrigin *origin = &message->origin;
    bool ran = message->state == MESSAGE_DONE || message->state == MESSAGE_FILTERED;
    /* A replay has its own line, under the name of whoever asked for it. */
    if (!message->act || !ran || origin->rank != message->arrival)
        return;
    audit_add(work->tx, origin->actor ? origin->actor : origin->source, work->flow,
              "%s (arrival %" PRId64 ")%s", message->deed, message->arrival,
              message->state == MESSAGE_DONE ? "" : ", which changed nothing");
}
