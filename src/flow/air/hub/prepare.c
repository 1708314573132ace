#include "flow/air/hub/prepare.h"

#include "engine/flow.h"
#include "flow/air/hub/case.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/repliers.h"

static void set_origins(const Houses *houses, const MessageContext *context, int64_t rank)
{
    for (House *house = houses->items; house < houses->items + houses->n; house++) {
        for (size_t i = 0; i < house->records.n; i++) {
            HouseOrigin *origin = &house->records.items[i].origin;
            origin->arrival = rank;
            origin->line = excerpt_file_line(context, origin->line);
        }
    }
}

static void prepare_act(const void *settings G_GNUC_UNUSED, const json_t *object, Message *message,
                        Arena *arena)
{
    const AirAct *act = air_act_read(side_flow(message->side), (AirActKind)(message->act - air_acts), object,
                                     message->file, &message->problems);
    if (!act)
        return;
    PreparedMessage *prepared = message->value = arena_make(arena, PreparedMessage, 1);
    prepared->act = act;
    message->deed = air_act_deed(act, arena);
    message->key = air_act_message_key(act, arena);
    list_add(arena, &message->references, act->master);
    if (act->on_house)
        list_add(arena, &message->references, key_house(&act->key));
}

const ActType air_acts[] = {
    [ACT_ENTER] = {"enter", prepare_act},     [ACT_CANCEL] = {"cancel", prepare_act},
    [ACT_RESTORE] = {"restore", prepare_act}, [ACT_KEEP] = {"keep", prepare_act},
    [ACT_CLEAR] = {"clear", prepare_act},     [ACT_SEND] = {"send", prepare_act},
    [ACT_ROUTE] = {"route", prepare_act},     {0},
};

/* Data that its sender may not send is refused as such, even if it has other faults. */
static void check_sends(Message *message, const PreparedMessage *prepared)
{
    bool has_replies = prepared->replies.n > 0 || str_starts(message->key, STR(REPLY_KEY_START));
    bool has_houses = prepared->houses.n > 0 || prepared->refusals.n > 0 || !has_replies;
    if (has_houses && !message_check_sends(message, SENDS_MANIFESTS))
        return;
    if (has_replies)
        replier_check_side(message);
}

void air_prepare(const void *settings, Message *message, Arena *arena)
{
    const MessageContext *context = &message->context;
    PreparedMessage *prepared = message->value = arena_make(arena, PreparedMessage, 1);
    AirRules rules = ((const AirSettings *)settings)->rules;
    excerpt_adjust(context, &rules.reading, arena);

    /* No file said what a job's case holds, so whatever differs in it is the word of whoever edited it. */
    if (case_is_of_stored_records(message)) {
        message->format = FORMAT_EDIT;
        prepared->retold = !message->edited;
        if (prepared->retold)
            return;
        case_adjust_rules(context, &rules, arena);
    }

    Problems *problems = &message->problems;
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    Intake *intake = intake_new(&rules, INTAKE_KEEP, arena, problems);
    intake_read(intake, input, NULL);
    excerpt_place_problems(context, problems, 0);

    *prepared = (PreparedMessage){.houses = intake_houses(intake),
                                  .replies = intake_replies(intake),
                                  .refusals = intake_refusals(intake)};
    set_origins(&prepared->houses, context, message->origin.rank);
    message->references = intake_references(intake);

    const HouseKey *key = intake_only_key(intake);
    if (key)
        message->key = arena_copy(arena, str_of(key->text));
    else if (prepared->replies.n == 1 && prepared->replies.items[0].master.n > 0)
        message->key = air_reply_key(reply_subject(&prepared->replies.items[0]), arena);
    check_sends(message, prepared);
}
