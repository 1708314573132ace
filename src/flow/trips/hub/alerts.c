#include "flow/trips/hub/alerts.h"

#include "engine/flow.h"
#include "flow/trips/hub/describe.h"
#include "flow/trips/rules/sheet.h"

#define RETURNED "returned "

static DepotSender *sender_of(DepotWatch *watch, const char *partner, Arena *arena)
{
    for (size_t i = 0; i < watch->n; i++)
        if (g_strcmp0(watch->items[i].partner, partner) == 0)
            return &watch->items[i];
    list_add(arena, watch, (DepotSender){.partner = partner});
    return &watch->items[watch->n - 1];
}

void alerts_watch_depot(Work *work, DepotWatch *watch, Board *board, Message *message)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const TripChange *change = message->value;
    if (change->kind != CHANGE_TRIP)
        return;
    const Trip *trip = board_trip(board, change->trip);
    if (g_str_equal(change->heading.owning_depot, rules->depot)) {
        sender_of(watch, message->origin.partner, work->arena)->foreign = NULL;
    } else if (context_note(&message->context, FOREIGN_SHEET) &&
               !g_str_equal(trip->heading.owning_depot, rules->depot)) {
        sheet_warn_of_depot(rules, message->file, change->heading.owning_depot, &message->problems);
        sender_of(watch, message->origin.partner, work->arena)->foreign = message;
    }
}

void alerts_save_depots(Work *work, const DepotWatch *watch)
{
    Arena *arena = work->arena;
    for (const DepotSender *sender = watch->items; sender < watch->items + watch->n; sender++) {
        const char *subject = sender->partner ? arena_printf(arena, "depot %s", sender->partner) : "depot";
        if (!sender->foreign) {
            work_end_alert(work, subject);
            continue;
        }
        const char *file = sender->foreign->file;
        if (sender->partner)
            file = arena_printf(arena, "%s from %s", file, sender->partner);
        work_raise_alert(
            work, subject,
            arena_printf(arena, "No trip in %s belongs to %s. Check the sheet, and the setting `depot`.",
                         file, trips_settings(work)->rules.depot));
    }
}

void alerts_watch_returns(Work *work, const Trip *trip, const Message *message, const ReviseResult *revised)
{
    const Strs *orders = &revised->orders_returned;
    bool any_returned = revised->trip_returned || orders->n > 0;
    if (!any_returned && !message_is_edit(message))
        return;
    Arena *arena = work->arena;
    const char *subject = arena_printf(arena, RETURNED "%s", trip->key);
    if (!any_returned) {
        work_end_alert(work, subject);
        return;
    }

    const char *what = revised->trip_returned ? arena_printf(arena, "deleted trip %s", trip->key)
                                              : arena_printf(arena, "removed order%s %s, now on trip %s",
                                                             plural((int64_t)orders->n),
                                                             describe_names(orders, arena), trip->key);
    work_raise_alert(work, subject,
                     arena_printf(arena, "An operator had %s. %s has brought %s back with changed data.",
                                  what, message->file,
                                  revised->trip_returned || orders->n == 1 ? "it" : "them"));
    const TripRules *rules = &trips_settings(work)->rules;
    int64_t leaves = depart_time(trip->heading.depart, rules->time_zone) + rules->left_after;
    work_remind(work, str_of(subject), MAX(leaves - work->now, G_TIME_SPAN_DAY));
}

bool alerts_expire_at(Str mark)
{
    return str_starts(mark, STR(RETURNED));
}
