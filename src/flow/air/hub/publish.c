/* Carries out the job's plan, and as a hub starts, marks what changed settings bear on. */
#include "flow/air/hub/hub.h"
#include "flow/air/hub/plan.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/upgrade.h"
#include "flow/air/hub/workset.h"

/* Only the endpoints that were added after `since` get it: all, with 0. */
static void send_copy(Work *work, const PlanChange *change, const HouseCopy *copy, int64_t since)
{
    const StoredHouse *stored = change->stored;
    Str order = str_of(stored->house.key.text);
    int64_t cause = stored->message;
    work_send(work, &(Output){.name = copy->fhl.name,
                              .keys = {&order, 1},
                              .causes = {&cause, 1},
                              .body = type_b_wrap(copy->fhl.header, copy->fhl.body, work->arena),
                              .owner = stored->owner,
                              .attributes = change->attributes,
                              .side = flow_side(work->owner, copy->partner),
                              .added_after = since});
}

/* The copies that leave together have one name. */
static void publish_copies(Work *work, const PlanChange *change)
{
    const StoredHouse *stored = change->stored;
    const HouseKey *key = &stored->house.key;
    const char *name = NULL;
    if (dispatch_sends(&change->copies))
        name = routing_file_name(work_sequence(work), str_of(key->text), work->arena);

    for (const CopyChange *each = change->copies.items; each < change->copies.items + change->copies.n;
         each++) {
        HouseCopy copy = each->copy;
        if (each->step == COPY_SEND) {
            const AirRules *rules = air_side_rules(flow_side(work->owner, copy.partner));
            copy.fhl.name = name;
            copy.fhl.time = work->now;
            copy.fhl.header = type_b_header(&rules->type_b, work->now, work->arena);
            send_copy(work, change, &copy, 0);
            if (!copy.partner && copies_own(&stored->copies)->fhl.body.n > 0)
                replaced_add(work, stored);
        } else if (each->step == COPY_CATCH_UP) {
            send_copy(work, change, &copy, queued_fhl_id(&copy.fhl));
        }
        stored_save_copy(work, key, &copy);
    }
}

/* A new FHL may end a rejection, or a receiver that has rejected the house may come or go. */
static void publish_rejection(Work *work, const PlanChange *change)
{
    StoredHouse after = *change->stored;
    after.copies = dispatch_result(change->stored, &change->copies, work->arena);
    if (stored_reply(change->stored)->rejected || stored_reply(&after)->rejected)
        air_alert_rejection(work, &after);
}

/* A house that has had an FHL since its last record is not overdue, whatever is required of it now. */
static void remind_of(Work *work, const WaitingHouse *house)
{
    int64_t due = house->received + ((const AirSettings *)work->settings)->incomplete_after;
    if (house->queued < house->received)
        work_remind(work, house->key, MAX(due - work->now, 0));
}

/* The house was judged by other `required_parties` before. */
static void publish_waiting(Work *work, const StoredHouse *stored, int waiting)
{
    const HouseKey *key = &stored->house.key;
    stored_save_waiting(work, key, waiting);
    if (waiting)
        remind_of(work, &(WaitingHouse){str_of(key->text), stored->received,
                                        copies_own(&stored->copies)->fhl.time});
    else
        work_end_alert(work, air_house_alert(key, ALERT_INCOMPLETE, work->arena));
}

static const char *why_case_ends(const PlanChange *change)
{
    if (change->waiting)
        return "The house is now incomplete";
    if (change->stored->verdict.stopped)
        return "The house now fits an FHL";
    return change->verdict.stopped || change->verdict.held ? "The house now waits for its master"
                                                           : "Its FHL now has a receiver";
}

static void publish_change(Work *work, const PlanChange *change)
{
    const StoredHouse *stored = change->stored;
    const HouseKey *key = &stored->house.key;
    if (change->copies.n > 0) {
        publish_copies(work, change);
        publish_rejection(work, change);
    }
    if (!stored_same_verdict(&change->verdict, &stored->verdict))
        stored_save_verdict(work, key, &change->verdict);
    if (change->waiting != stored->waiting)
        publish_waiting(work, stored, change->waiting);

    if (change->hospital_case)
        work_open_case(work, change->hospital_case);
    else if (stored->verdict.stopped || stored->verdict.unrouted)
        work_close_case(work, str_of(key->text), why_case_ends(change));
}

static void alert_if_incomplete(Work *work, const StoredHouse *stored)
{
    const HouseKey *key = &stored->house.key;
    if (!stored_waits_for(stored))
        return;
    const char *partner = owner_partner(stored->owner);
    const char *text = arena_printf(work->arena, "House %s of master %.*s%s still lacks %s, and gets no FHL",
                                    key_house(key).p, STR_ARG(key_master(key)),
                                    partner ? arena_printf(work->arena, ", from %s,", partner) : "",
                                    parts_describe(stored_lacks(stored), work->arena));
    work_raise_alert(work, air_house_alert(key, ALERT_INCOMPLETE, work->arena), text);
}

static void alert_of_carriers(Work *work, const MasterVerdict *verdict)
{
    Str number = verdict->stored->number;
    const MasterTally *tally = &verdict->tally;
    const char *subject = air_master_alert(number, ALERT_CARRIER, work->arena);
    if (tally->other_carrier)
        work_raise_alert(work, subject,
                         arena_printf(work->arena,
                                      "The FHLs of master %.*s go by the carrier %s, but %s. Have the houses "
                                      "corrected, so that all name the same",
                                      STR_ARG(number), tally->carrier, tally->other_carrier));
    else if (verdict->stored->tally.other_carrier)
        work_end_alert(work, subject);
}

static void publish_master(Work *work, const MasterVerdict *verdict)
{
    const StoredMaster *before = verdict->stored;
    Str number = before->number;
    masters_save_tally(work, number, &verdict->tally);
    alert_of_carriers(work, verdict);
    if (verdict->hospital_case)
        work_open_case(work, verdict->hospital_case);
    else
        work_close_case(work, number, "The master now fits an FHL");

    const char *subject = air_master_alert(number, ALERT_HELD, work->arena);
    if (verdict->tally.holdup)
        work_raise_alert(work, subject,
                         arena_printf(work->arena, "The FHLs of master %.*s wait for %s", STR_ARG(number),
                                      verdict->tally.holdup));
    else if (before->tally.holdup)
        work_end_alert(work, subject);
}

void air_publish(Work *work, const void *data)
{
    const Plan *plan = data;
    for (size_t i = 0; i < plan->changes.n; i++)
        publish_change(work, &plan->changes.items[i]);
    for (size_t i = 0; i < plan->masters.n; i++)
        publish_master(work, &plan->masters.items[i]);
    upgrade_note_checked(work, &plan->checked);
    for (size_t i = 0; i < plan->overdue.n; i++)
        alert_if_incomplete(work, &plan->overdue.items[i]);
}

void air_enrol(Work *work)
{
    const AirSettings *settings = work->settings;
    Strs misjudged = stored_misjudged(work);
    Str marked = STR("");
    for (size_t i = 0; i < misjudged.n; i++) {
        Str master = str_head(misjudged.items[i], MASTER_LENGTH);
        if (!str_equal(master, marked))
            work_mark(work, master, settings->quiet);
        marked = master;
    }

    Strs freed = settings->rules.short_masters == SHORT_MASTERS_SEND ? masters_short(work) : (Strs){0};
    for (size_t i = 0; i < freed.n; i++)
        masters_mark(work, freed.items[i], settings->quiet);
    upgrade_enrol(work);

    if (stored_incomplete_after(work) == settings->incomplete_after)
        return;
    WaitingHouses houses = stored_waiting(work);
    for (size_t i = 0; i < houses.n; i++)
        remind_of(work, &houses.items[i]);
    stored_save_incomplete_after(work, settings->incomplete_after);
}
