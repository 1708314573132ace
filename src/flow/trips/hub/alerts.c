#include "flow/trips/hub/alerts.h"

#include "engine/flow.h"
#include "flow/trips/hub/describe.h"
#include "flow/trips/rules/sheet.h"

#define RETURNED "returned "

void alerts_watch_depots(Work *work, Board *board, Message *const *messages, size_t n)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const Message *foreign = NULL;
    bool any_ours = false;
    for (size_t i = 0; i < n; i++) {
        Message *message = messages[i];
        const TripChange *change = message->value;
        const Trip *trip = g_hash_table_lookup(board->trips, change->trip);
        if (change->kind != CHANGE_TRIP)
            continue;
        if (g_str_equal(change->heading.owning_depot, rules->depot)) {
            any_ours = true;
            foreign = NULL;
        } else if (context_note(&message->context, FOREIGN_SHEET) &&
                   !(trip && g_strcmp0(trip->heading.owning_depot, rules->depot) == 0)) {
            sheet_warn_of_depot(rules, message->file, change->heading.owning_depot, &message->problems);
            foreign = message;
        }
    }
    if (foreign)
        work_raise_alert(
            work, "depot",
            arena_printf(work->arena,
                         "No trip in %s belongs to %s. Check the sheet, and the setting `depot`.",
                         foreign->file, rules->depot));
    else if (any_ours)
        work_end_alert(work, "depot");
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
