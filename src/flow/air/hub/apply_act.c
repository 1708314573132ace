/* Applies operators' acts. A replay ranks where the act first did, so it undoes nothing that came later. */
#include "flow/air/hub/outbox.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/revise.h"
#include "flow/air/hub/workset.h"

static const ProblemDef BAD_ACT = {"bad-action"};

static bool decline(Message *message, const char *why)
{
    message->note = why;
    return false;
}

static bool refuse(Message *message, const char *field, Str value, const char *why)
{
    problem_add(&message->problems, &BAD_ACT, (Place){.file = message->file, .field = field, .value = value},
                "%s", why);
    return false;
}

/* On a house */

/* The house's GDS with the entered figures. Its other goods data stays. */
static HouseRecord entered_goods(const House *house, const AirAct *act, WeightUnit unit,
                                 const Message *message, Arena *arena)
{
    const HouseRecord *before = house_record(house, SLOT_GOODS);
    Str fields = before ? before->fields : STR("");
    if (!before && house->records.n > 0)
        fields = house_fields_with(fields, "CorporateCode",
                                   house_record_field(house->records.items, "CorporateCode"), arena);
    fields = house_fields_with(fields, "Pieces", act->pieces, arena);
    fields = house_fields_with(fields, "Weight",
                               str_of(arena_printf(arena, "%.*s%c", STR_ARG(act->weight), unit)), arena);
    return (HouseRecord){.slot = SLOT_GOODS,
                         .fields = fields,
                         .origin = {.arrival = message->origin.rank, .file = message->file, .line = 1}};
}

static bool enter(HouseWorkset *workset, Message *message, const AirAct *act, StoredHouse *stored)
{
    Arena *arena = workset->work->arena;
    const House *house = &stored->house;
    const HouseRecord *before = house_record(house, SLOT_GOODS);
    if (house_is_from_fhl(house))
        return refuse(message, "house", key_house(&act->key),
                      "It came as an FHL, and is complete as it stands.");
    if (before && before->origin.arrival >= message->origin.rank)
        return decline(message, LEFT_ALONE);

    WeightUnit unit = act->unit.n > 0 ? weight_unit(act->unit) : house_manifest_unit(house);
    HouseRecord goods = entered_goods(house, act, unit, message, arena);
    House prepared = {.key = house->key, .records = {.items = &goods, .n = 1}};
    stored->house = house_revise(house, stored->owner, &prepared, message, arena).house;
    house_workset_save(workset, message, stored);
    message->note = arena_printf(arena, "Entered pieces %.*s and weight %.*s %s", STR_ARG(act->pieces),
                                 STR_ARG(act->weight), weight_unit_name(unit));
    return true;
}

static void end_amendment(Work *work, StoredHouse *stored)
{
    stored->amended = false;
    work_end_alert(work, air_house_alert(&stored->house.key, ALERT_AMENDED, work->arena));
}

/* A rejection outlasts a cancellation, and has its alert only while the house is live. */
static void set_cancelled(HouseWorkset *workset, Message *message, StoredHouse *stored, bool cancelled)
{
    stored->decided = message->origin.rank;
    stored->cancelled = cancelled ? stored->decided : 0;
    end_amendment(workset->work, stored);
    house_workset_save(workset, message, stored);
    air_alert_rejection(workset->work, stored);
}

static bool cancel(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    if (stored->cancelled)
        return decline(message, "The house is cancelled already");
    set_cancelled(workset, message, stored, true);

    /* Those may have yet another master in common. */
    StoredHouses others = twins_part(workset->work, stored);
    for (size_t i = 0; i < others.n; i++)
        list_add(workset->work->arena, &workset->twin_candidates,
                 (TwinCandidate){.house = others.items[i].house, .owner = others.items[i].owner});
    message->note = "Cancelled";
    return true;
}

static bool restore(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    if (!stored->cancelled)
        return decline(message, "The house is not cancelled");
    set_cancelled(workset, message, stored, false);

    /* The airline may have been told to drop the house. */
    for (HouseCopy *copy = stored->copies.items; copy < stored->copies.items + stored->copies.n; copy++) {
        copy->renew = true;
        stored_save_copy(workset->work, &stored->house.key, copy);
    }
    list_add(workset->work->arena, &workset->twin_candidates,
             (TwinCandidate){.house = stored->house, .owner = stored->owner});
    message->note = "Restored";
    return true;
}

static bool keep(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    if (air_is_replay(message))
        return decline(message, LEFT_ALONE);
    bool had_twin = twins_part(workset->work, stored).n > 0 || stored->twin.n > 0;
    if (!had_twin && !stored->amended)
        return decline(message, "The house has no such alert");
    end_amendment(workset->work, stored);
    stored_save_house(workset->work, stored);
    message->note = stored->cancelled ? "It stays cancelled" : "It stays on both masters";
    return true;
}

static bool clear_house(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    if (!stored_reply(stored)->rejected)
        return decline(message, "The house has no rejection");
    bool clears_any = false;
    for (HouseCopy *copy = stored->copies.items; copy < stored->copies.items + stored->copies.n; copy++) {
        if (!copy->reply.rejected || copy->reply.arrival > message->origin.rank)
            continue;
        house_workset_set_reply(workset, stored, copy, (StoredReply){0});
        clears_any = true;
    }
    if (!clears_any)
        return decline(message, LEFT_ALONE);
    stored->cleared = message->origin.rank;
    stored_save_cleared(workset->work, &stored->house.key, stored->cleared);
    message->note = "Cleared the rejection";
    return true;
}

static bool act_on_house(HouseWorkset *workset, Message *message, const AirAct *act)
{
    StoredHouse *stored = house_workset_get(workset, &act->key);
    bool is_known = stored->message || (act->kind == ACT_CANCEL && !air_is_replay(message) &&
                                        refusals_have(workset->work, &act->key));
    if (!is_known)
        return refuse(message, "house", key_house(&act->key), "The master has no such house.");

    switch (act->kind) {
    case ACT_ENTER:
        return enter(workset, message, act, stored);
    case ACT_KEEP:
        return keep(workset, message, stored);
    case ACT_CLEAR:
        return clear_house(workset, message, stored);
    default:
        if (MAX(stored->decided, house_arrival(&stored->house)) > message->origin.rank)
            return decline(message, LEFT_ALONE);
        return act->kind == ACT_CANCEL ? cancel(workset, message, stored) : restore(workset, message, stored);
    }
}

/* On a master */

static bool send_now(Work *work, Message *message, StoredMaster *master)
{
    if (air_is_replay(message))
        return decline(message, LEFT_ALONE);

    StoredHouses stored = stored_by_master(work, master->number);
    LiveHouses live = stored_live(&stored, work->arena);
    RefusedNumbers *refused = refusals_of_masters(work, &(Strs){.items = &master->number, .n = 1});
    MissingHouses missing =
        missing_find(&live.houses, &live.cancelled, missing_refused_of(refused, master->number), work->arena);
    master->waived = missing_numbers(&missing, work->arena);
    masters_save_choices(work, master);

    outbox_send_again(work, master->number);
    masters_mark(work, master->number, 0);
    if (!work_has_destination(work))
        message->note = "Its FHLs go nowhere, since the flow has no `to`";
    else if (missing.n > 0)
        message->note =
            arena_printf(work->arena, "Its FHLs go now, without %s", missing_describe(&missing, work->arena));
    else
        message->note = "Its FHLs go now, where they have changed";
    return true;
}

static bool choose_route(Work *work, Message *message, StoredMaster *master, Airports route)
{
    if (master->chosen > message->origin.rank)
        return decline(message, LEFT_ALONE);
    master->chosen = message->origin.rank;
    master->chosen_route = str_of(arena_printf(work->arena, "%s%s", route.origin.p, route.destination.p));
    masters_save_choices(work, master);
    masters_note_change(work, master->number);
    masters_mark(work, master->number, ((const AirSettings *)work->settings)->quiet);
    message->note = arena_printf(work->arena, "Its route is %s", master->chosen_route.p);
    return true;
}

static bool clear_master(Work *work, Message *message, const StoredMaster *master)
{
    if (!master->rejection.text)
        return decline(message, "The master has no rejection");
    if (master->rejection.arrival > message->origin.rank)
        return decline(message, LEFT_ALONE);
    masters_save_rejection(work, master->number, &(MasterRejection){.cleared = message->origin.rank});
    work_end_alert(work, air_master_alert(master->number, ALERT_REJECTED, work->arena));
    message->note = "Cleared the rejection";
    return true;
}

bool air_apply_act(HouseWorkset *workset, Message *message, const AirAct *act)
{
    if (act->on_house)
        return act_on_house(workset, message, act);

    workset->routed = (RoutedMaster){0};
    StoredMaster master = masters_get(workset->work, act->master);
    if (!master.changed)
        return refuse(message, "master", act->master, "No house of this master has loaded.");
    if (act->kind == ACT_SEND)
        return send_now(workset->work, message, &master);
    if (act->kind == ACT_ROUTE)
        return choose_route(workset->work, message, &master, act->route);
    return clear_master(workset->work, message, &master);
}
