/* Applies messages, and of those the ones that bring houses' records. */
#include "engine/flow.h"
#include "flow/air/hub/case.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/repliers.h"
#include "flow/air/hub/revise.h"
#include "flow/air/hub/upgrade.h"
#include "flow/air/hub/workset.h"

static const ProblemDef CANCELLED = {"house-cancelled", "Ask the operator to restore it if it is to fly.",
                                     .warning = true,
                                     .partner_advice = "Ask us to restore it if it is to fly."};

/* A warehouse may weigh a house before its agent's manifest comes. So a partner that may change all claims a
 * house only by sending its MAN, and until then the house has no owner. */
static const char *next_owner(const StoredHouse *stored, const Message *message, const House *prepared)
{
    bool only_amends = message->origin.partner && side_may_change_all(message->side) && !message->is_given &&
                       !house_record(prepared, SLOT_MANIFEST);
    if (only_amends)
        return stored->owner;
    return stored->house.records.n > 0 ? message_next_owner(message, stored->owner) : message_owner(message);
}

/* The former owner may have repeated its file while the case waited. That must not keep out the data of the
 * partner who is given the house, as a later correction by an operator or a guest does. */
static House as_given(const House *house, int64_t rank, Arena *arena)
{
    House given = {.key = house->key, .tracking_ids = house->tracking_ids};
    for (size_t i = 0; i < house->records.n; i++) {
        HouseRecord record = house->records.items[i];
        if (!record.filed.p)
            record.origin.arrival = MIN(record.origin.arrival, rank);
        list_add(arena, &given.records, record);
    }
    return given;
}

static RevisedHouse revise(HouseWorkset *workset, const Message *message, const House *prepared)
{
    Arena *arena = workset->work->arena;
    const StoredHouse *stored = house_workset_get(workset, &prepared->key);
    House house = upgrade_assume_repeat(stored, prepared, message, arena);
    const char *owner = next_owner(stored, message, prepared);
    if (message->is_given && g_strcmp0(owner, stored->owner) != 0)
        house = as_given(&house, message->origin.rank, arena);
    House said = case_is_of_stored_records(message) ? case_restore_unshown(message, prepared, &house, arena)
                                                    : *prepared;
    return house_revise(&house, owner, &said, message, arena);
}

/* Whether its sender may do all that the message does. If not, it is now a case. */
static bool check_rights(HouseWorkset *workset, Message *message, const PreparedMessage *prepared)
{
    for (const House *house = prepared->houses.items; house < prepared->houses.items + prepared->houses.n;
         house++) {
        const HouseKey *key = &house->key;
        const char *owner = house_workset_get(workset, key)->owner;
        if (message_may_change(message, owner))
            continue;
        message_refuse_not_yours(message,
                                 (Place){.file = message->file, .line = house->records.items[0].origin.line},
                                 arena_printf(workset->work->arena, "House %s of master %.*s",
                                              key_house(key).p, STR_ARG(key_master(key))),
                                 owner);
        return false;
    }
    for (size_t i = 0; i < prepared->replies.n; i++)
        if (!replier_check_reply(workset, message, &prepared->replies.items[i]))
            return false;
    return true;
}

/* Whether the message would change a house by a file that is too old for that. If so it is now a case. */
static bool refuse_older(HouseWorkset *workset, Message *message, const Houses *houses)
{
    Arena *arena = workset->work->arena;
    for (const House *prepared = houses->items; prepared < houses->items + houses->n; prepared++) {
        const char *file_times = house_workset_get(workset, &prepared->key)->file_times;
        /* Few files are old, so that is asked first, of a copy. */
        Message trial = {.origin = message->origin, .file = message->file, .problems.arena = arena};
        if (message_is_edit(message) || !revision_refuse_older(file_times, &trial, "") ||
            !revise(workset, message, prepared).changed)
            continue;
        if (revision_refuse_older(file_times, message,
                                  arena_printf(arena, "house %s", key_house(&prepared->key).p)))
            return true;
    }
    return false;
}

static bool has_other_form(const Work *work, const StoredHouse *stored)
{
    for (const HouseCopy *copy = stored->copies.items; copy < stored->copies.items + stored->copies.n; copy++)
        if (copy->role != COPY_FORMER &&
            copy_has_other_form(copy, air_side_rules(flow_side(work->owner, copy->partner))))
            return true;
    return false;
}

/* A message that changes no data sends nothing, unless a side's `fhl_version` or `type_b` has changed, or the
 * house has a new owner. But it may have closed a case of the job's, which the job must then open again. */
static void save_unchanged(HouseWorkset *workset, Message *message, StoredHouse *stored, bool has_new_owner)
{
    bool had_case = stored->verdict.stopped || stored->verdict.unrouted;
    bool bears_on_fhls = has_new_owner && (message->is_given || stored->waiting != stored_waits_for(stored));
    if (had_case || bears_on_fhls || has_other_form(workset->work, stored))
        house_workset_save(workset, message, stored);
    else
        stored_save_house(workset->work, stored);
}

static void save_changed(HouseWorkset *workset, Message *message, StoredHouse *stored, bool has_new_owner)
{
    Work *work = workset->work;
    const HouseKey *key = &stored->house.key;
    if (!message_is_edit(message))
        stored->file_times = revision_file_times(stored->file_times, message, work->arena);
    if (!stored->message || has_new_owner)
        list_add(work->arena, &workset->twin_candidates,
                 (TwinCandidate){.house = stored->house, .owner = stored->owner, .message = message});
    /* What came before the cancellation is no news to whoever cancelled it. */
    if (stored->cancelled && stored->cancelled < message->origin.rank) {
        stored->amended = true;
        work_raise_alert(work, air_house_alert(key, ALERT_AMENDED, work->arena),
                         arena_printf(work->arena,
                                      "House %s of master %.*s is cancelled, but %s has new data for it. "
                                      "Restore it if it is to fly",
                                      key_house(key).p, STR_ARG(key_master(key)), message->file));
    }
    house_workset_save(workset, message, stored);

    /* The job ends a reply as it sends the next FHL, and this house gets none. */
    for (HouseCopy *copy = stored->copies.items; copy < stored->copies.items + stored->copies.n; copy++)
        if (copy->reply.arrival && house_is_from_fhl(&stored->house))
            house_workset_set_reply(workset, stored, copy, (StoredReply){0});
}

static const char *load_note(const StoredHouse *stored, const RevisedHouse *revised, Parts lacking,
                             Arena *arena)
{
    if (!revised->changed)
        return stored->cancelled ? "Nothing new; the house stays cancelled" : "Nothing new";
    if (stored->cancelled)
        return "Kept, but the house stays cancelled";
    if (house_is_from_fhl(&stored->house))
        return "Loaded from an FHL, which is not sent on";
    return lacking ? arena_printf(arena, "Loaded; lacks %s", parts_describe(lacking, arena))
                   : "Loaded; complete";
}

/* Gives the message its note and its warnings. A guest is told nothing of how the house stands. */
static void tell_sender(Message *message, const StoredHouse *stored, const RevisedHouse *revised,
                        int64_t line, Arena *arena)
{
    bool may_tell = message_may_tell_of(message, stored->owner);
    Parts lacking = stored_lacks(stored);
    if (may_tell)
        message->note = load_note(stored, revised, lacking, arena);
    else
        message->note = revised->changed ? "Loaded" : "Nothing new";
    revision_note_left_alone(message, &revised->left_alone, arena);
    for (size_t i = 0; i < revised->overruled.n; i++) {
        const OverruledField *field = &revised->overruled.items[i];
        revision_warn_replaced(message, field->place, field->former,
                               field->by_guest ? "another sender" : "an operator");
    }

    Str number = key_house(&stored->house.key);
    if (may_tell && stored->cancelled)
        problem_add(&message->problems, &CANCELLED, (Place){.file = message->file, .line = line},
                    "House %s has been cancelled, and gets no FHL.", number.p);
    else if (may_tell && lacking)
        parts_warn(lacking, number, message->file, line, &message->problems);
}

static void load_house(HouseWorkset *workset, Message *message, const House *prepared)
{
    RevisedHouse revised = revise(workset, message, prepared);
    StoredHouse *stored = house_workset_get(workset, &prepared->key);
    const char *owner = next_owner(stored, message, prepared);
    bool has_new_owner = g_strcmp0(owner, stored->owner) != 0;
    stored_set_owner(workset->work, stored, owner);
    stored->house = revised.house;
    upgrade_end_assumption(stored, message);
    if (revised.changed)
        save_changed(workset, message, stored, has_new_owner);
    else
        save_unchanged(workset, message, stored, has_new_owner);
    tell_sender(message, stored, &revised, prepared->records.items[0].origin.line, workset->work->arena);
}

/* A job's case that is retried as it is says nothing, and has the job look again. */
static void look_again(HouseWorkset *workset, Message *message)
{
    HouseKey key;
    if (key_read(message->key, &key))
        house_workset_save(workset, message, house_workset_get(workset, &key));
    else
        house_workset_mark(workset, message->key);
    message->note = "Nothing new";
}

static void load_message(HouseWorkset *workset, Message *message)
{
    const PreparedMessage *prepared = message->value;
    if (prepared->retold) {
        look_again(workset, message);
        return;
    }
    if (!check_rights(workset, message, prepared) || refuse_older(workset, message, &prepared->houses))
        return;

    bool used = prepared->act ? air_apply_act(workset, message, prepared->act) : prepared->houses.n > 0;
    for (size_t i = 0; i < prepared->houses.n; i++)
        load_house(workset, message, &prepared->houses.items[i]);
    for (size_t i = 0; i < prepared->replies.n; i++)
        used |= air_apply_reply(workset, message, &prepared->replies.items[i]);
    if (message->problems.errors > 0)
        message->state = MESSAGE_HOSPITAL;
    else if (!used)
        message->state = MESSAGE_FILTERED;
}

void air_apply(Work *work, Message *const *messages, size_t n)
{
    refusals_forget(work, messages, n);
    HouseWorkset workset = house_workset_start(work, messages, n);
    for (size_t i = 0; i < n; i++)
        load_message(&workset, messages[i]);
    twins_find(work, &workset.twin_candidates);
}
