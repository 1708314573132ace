/* Carries out the job's plan, and as a hub starts, marks what changed settings bear on. */
#include "flow/air/hub/hub.h"
#include "flow/air/hub/outbox.h"
#include "flow/air/hub/plan.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/upgrade.h"

static void send_fhl(Work *work, const PlanChange *change)
{
    const StoredHouse *stored = change->stored;
    const HouseKey *key = &stored->house.key;
    QueuedFhl fhl = {.body = change->fhl,
                     .name = arena_printf(work->arena, "%s_%s.fhl", work_sequence(work), key->text),
                     .time = work->now,
                     .unsent = !work_has_destination(work)};
    Str order = str_of(key->text);
    int64_t cause = stored->message;
    work_send(work,
              &(Output){.name = fhl.name, .keys = {&order, 1}, .causes = {&cause, 1}, .body = fhl.body});
    if (stored->fhl.body.n > 0)
        replaced_add(work, stored);
    stored_save_fhl(work, key, &fhl, change->verdict.remark);

    if (stored->reply.arrival && !plan_keeps_reply(stored, fhl.body)) {
        stored_save_reply(work, key, &(StoredReply){0});
        work_end_alert(work, air_house_alert(key, ALERT_REJECTED, work->arena));
    }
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
        remind_of(work, &(WaitingHouse){str_of(key->text), stored->received, stored->fhl.time});
    else
        work_end_alert(work, air_house_alert(key, ALERT_INCOMPLETE, work->arena));
}

static void publish_change(Work *work, const PlanChange *change)
{
    const HouseKey *key = &change->stored->house.key;
    if (change->fhl.n > 0)
        send_fhl(work, change);
    else
        stored_save_verdict(work, key, &change->verdict);

    if (change->waiting != change->stored->waiting)
        publish_waiting(work, change->stored, change->waiting);

    if (change->hospital_case)
        work_open_case(work, change->hospital_case);
    else if (change->stored->verdict.stopped)
        work_close_case(work, str_of(key->text),
                        change->waiting ? "The house is now incomplete" : "The house now fits an FHL");
}

static void alert_if_incomplete(Work *work, const House *house)
{
    Parts lacking = house_lacks(house, ((const AirSettings *)work->settings)->rules.required);
    if (!lacking)
        return;
    const char *text = arena_printf(work->arena, "House %s of master %.*s still lacks %s, and gets no FHL",
                                    key_house(&house->key).p, STR_ARG(key_master(&house->key)),
                                    parts_describe(lacking, work->arena));
    work_raise_alert(work, air_house_alert(&house->key, ALERT_INCOMPLETE, work->arena), text);
}

static void publish_master(Work *work, const MasterVerdict *verdict)
{
    const StoredMaster *before = verdict->stored;
    Str number = before->number;
    masters_save_tally(work, number, &verdict->tally);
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
        if (!plan->overdue.items[i].cancelled)
            alert_if_incomplete(work, &plan->overdue.items[i].house);
}

void air_enrol(Work *work)
{
    const AirSettings *settings = work->settings;
    WaitingHouses houses = stored_waiting(work, settings->rules.required);
    Str marked = STR("");
    for (size_t i = 0; i < houses.n; i++) {
        Str master = str_head(houses.items[i].key, MASTER_LENGTH);
        if (!str_equal(master, marked))
            work_mark(work, master, settings->quiet);
        marked = master;
    }

    Strs freed = settings->rules.short_masters == SHORT_MASTERS_SEND ? masters_short(work) : (Strs){0};
    for (size_t i = 0; i < freed.n; i++)
        masters_mark(work, freed.items[i], settings->quiet);
    upgrade_enrol(work);

    StoredSettings before = stored_settings(work);
    if (before.incomplete_after != settings->incomplete_after) {
        houses = stored_waiting(work, 0);
        for (size_t i = 0; i < houses.n; i++)
            remind_of(work, &houses.items[i]);
    }

    int version = (int)settings->rules.fhl_version;
    int64_t since = before.version_since && before.fhl_version == version ? before.version_since : work->now;
    stored_save_settings(work, &(StoredSettings){settings->incomplete_after, version, since});
}
