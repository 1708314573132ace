#include "engine/flow/rights.h"

#include "config/config.h"

static const ProblemDef NOT_YOURS = {
    CODE_NOT_YOURS, "Nothing was changed. Discard this case, or give its sender the records that it names."};
static const ProblemDef NOT_ALLOWED = {
    CODE_NOT_ALLOWED, "Nothing was changed. If it may, say so in `sends` on its side, and retry.",
    .partner_advice = "Nothing was changed."};

static const ProblemDef NO_SIDE = {CODE_NOT_ALLOWED,
                                   "Nothing was changed. Put the side back and retry, or discard this case.",
                                   .partner_advice = "Nothing was changed."};

static bool may_change_anything(const Message *message)
{
    return !message->origin.partner || message->by_job || message->is_given || message->side->may_change_all;
}

bool message_may_remove(const Message *message, const char *owner)
{
    return may_change_anything(message) || g_strcmp0(owner, message->origin.partner) == 0;
}

bool message_may_change(const Message *message, const char *owner)
{
    return !owner || message_may_remove(message, owner);
}

bool message_may_tell_of(const Message *message, const char *owner)
{
    return !message->origin.partner || message->by_job || g_strcmp0(owner, message->origin.partner) == 0;
}

const char *message_owner(const Message *message)
{
    return message->origin.partner ? message->origin.partner : OWNER_US;
}

const char *message_next_owner(const Message *message, const char *owner)
{
    bool claims = message->origin.partner && !message->by_job && (!owner || message->is_given);
    return claims ? message->origin.partner : owner;
}

static void start_refusal(Message *message)
{
    message->problems = (Problems){.arena = message->problems.arena};
    message->state = MESSAGE_HOSPITAL;
}

void message_refuse_not_yours(Message *message, Place place, const char *what, const char *owner)
{
    Problems *problems = &message->problems;
    start_refusal(message);
    const char *whose = !owner   ? "was stored before records had owners"
                        : *owner ? arena_printf(problems->arena, "belongs to %s", owner)
                                 : "came from our own systems";
    problem_add(problems, &NOT_YOURS, place, "%s %s, so %s may not change it.", what, whose,
                message->origin.partner);
    problem_word_for_partner(problems,
                             "%s is not yours to change, so nothing was changed. Check the number, or ask us "
                             "to hand it over.",
                             what);
}

void message_refuse_not_allowed(Message *message, const char *cause)
{
    start_refusal(message);
    problem_add(&message->problems, &NOT_ALLOWED, (Place){.file = message->file}, "%s", cause);
}

/* The flow's own settings could read its dates or numbers wrongly, and nothing would show that. */
static bool refuse_sideless(Message *message)
{
    start_refusal(message);
    problem_add(&message->problems, &NO_SIDE, (Place){.file = message->file},
                "It came by a side of %s that the flow no longer has.", message->origin.partner);
    return false;
}

bool message_check_sends(Message *message, const char *kind)
{
    if (!message->origin.partner || message->origin.sender == SENDER_FLOW || message->by_job)
        return true;
    const Side *side = message->side;
    if (message->origin.endpoint && !side->partner)
        return refuse_sideless(message);
    if (side->sends & (kind ? 1U << choice_index(side->flow->kind->inputs.kinds, kind) : SENDS_ALL))
        return true;
    message_refuse_not_allowed(message,
                               arena_printf(message->problems.arena, "%s may not send %s to this flow.",
                                            message->origin.partner, kind ? kind : "anything"));
    return false;
}

bool message_is_refused_for_rights(const Message *message)
{
    const Problem *first = problems_first_error(&message->problems);
    return first && g_strv_contains(CHOICES(CODE_NOT_YOURS, CODE_NOT_ALLOWED), first->code);
}
