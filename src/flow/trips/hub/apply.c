/* The write path: every change to a trip, from a sheet, the API or the hospital, is applied here. */
#include "engine/flow.h"
#include "flow/trips/hub/alerts.h"
#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/condition.h"
#include "flow/trips/hub/describe.h"
#include "flow/trips/hub/loads.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/hub/waits.h"
#include "flow/trips/rules/owners.h"
#include "http/submit.h"

static Renderer load_board(Work *work, Board *board, Message *const *messages, size_t n)
{
    const TripChange **changes = arena_make(work->arena, const TripChange *, n);
    Strs customers = {0};
    for (size_t i = 0; i < n; i++) {
        changes[i] = messages[i]->value;
        for (size_t o = 0; o < changes[i]->orders.n; o++)
            list_add(work->arena, &customers, str_of(changes[i]->orders.items[o].customer));
    }
    stored_load_subjects(work, board, changes, n);
    return stored_renderer(work, board, &customers);
}

/* Leaves out those of which the sender may not be told. */
static Strs name_trips(const Message *message, const Trips *trips, Arena *arena)
{
    Strs ids = {0};
    for (size_t i = 0; i < trips->n; i++)
        if (message_may_tell_of(message, trips->items[i]->owner))
            list_add(arena, &ids, str_of(trips->items[i]->heading.trip_id));
    return ids;
}

/* Leaves out those of which the sender may not be told. */
static Strs name_orders(const Message *message, const Placings *orders, Arena *arena)
{
    Strs refs = {0};
    for (size_t i = 0; i < orders->n; i++)
        if (message_may_tell_of(message, orders->items[i]->owner))
            list_add(arena, &refs, str_of(orders->items[i]->now.order.oms_ref));
    return refs;
}

static const char *tell_made(const Message *message, const ReviseResult *revised, Arena *arena)
{
    const TripChange *change = message->value;
    GString *note = arena_string(arena);
    if (change->kind == CHANGE_TRIP)
        g_string_printf(note, "Loaded with %zu order%s", change->orders.n, plural((int64_t)change->orders.n));
    else
        g_string_assign(note, (const char *[]){[CHANGE_HEADING] = "Changed, but for its orders",
                                               [CHANGE_DELETE] = "Deleted",
                                               [CHANGE_PUT_ORDER] = "Put on the trip",
                                               [CHANGE_DELETE_ORDER] = "Taken off the trip"}[change->kind]);
    Strs losers = name_trips(message, &revised->losers, arena);
    if (losers.n > 0)
        g_string_append_printf(note, "; moved from %s", describe_names(&losers, arena));
    Strs dropped = name_orders(message, &revised->dropped, arena);
    if (dropped.n > 0 && change->kind != CHANGE_DELETE_ORDER)
        g_string_append_printf(note, "; no longer has %s", describe_names(&dropped, arena));
    if (revised->kept_off.n > 0)
        g_string_append_printf(note, "; an operator has taken off %s",
                               describe_names(&revised->kept_off, arena));
    return note->str;
}

static const char *tell_repeated(const TripChange *change, const Trip *trip, const ReviseResult *revised,
                                 Arena *arena)
{
    if (trip->deleted && change->kind != CHANGE_DELETE)
        return "Nothing new, so it stays deleted";
    if (revised->kept_off.n > 0)
        return arena_printf(arena, "Nothing new; an operator has taken off %s",
                            describe_names(&revised->kept_off, arena));
    return "Nothing new";
}

/* `find` leads to the message from whatever it changed, and from the warehouse's order numbers. */
static void add_references(Message *message, const ReviseResult *revised, Board *board,
                           const Renderer *renderer)
{
    const TripChange *change = message->value;
    Arena *arena = renderer->arena;
    for (size_t i = 0; i < revised->losers.n; i++)
        list_add(arena, &message->references, str_of(revised->losers.items[i]->heading.trip_id));
    for (size_t i = 0; i < revised->dropped.n; i++)
        list_add(arena, &message->references, str_of(revised->dropped.items[i]->now.order.oms_ref));
    for (size_t i = 0; i < change->orders.n; i++) {
        const Order *order = &change->orders.items[i];
        if (change->omitted)
            order = &board_placing_in(board, change, order->oms_ref)->now.order;
        if (!order_left_out(renderer, order))
            list_add(arena, &message->references, str_of(order_drop(renderer, order).number));
    }
}

/* A replay is not held to the condition, which was its sender's and is long past. */
static bool check_condition(Board *board, Message *message)
{
    if (!message_is_json(message) || message->apply_anyway || message->origin.rank != message->arrival)
        return true;
    const char *unmet = condition_unmet(board, message->value, message);
    if (unmet) {
        problem_add(&message->problems, &CHANGED_MEANWHILE, (Place){message->file}, "%s", unmet);
        message->state = MESSAGE_HOSPITAL;
    }
    return !unmet;
}

static void apply_one(Work *work, Board *board, Renderer renderer, Message *message)
{
    const TripChange *change = message->value;
    const Trip *trip = board_trip(board, change->trip);
    renderer.file = message->file;
    ReviseResult revised = revise_board(board, change, message);
    switch (revised.effect) {
    case CHANGE_MADE:
    case CHANGE_REPEATED:
        message->note = revised.effect == CHANGE_MADE ? tell_made(message, &revised, work->arena)
                                                      : tell_repeated(change, trip, &revised, work->arena);
        change_warn_of_customers(&renderer, change, &message->problems);
        add_references(message, &revised, board, &renderer);
        alerts_watch_returns(work, trip, message, &revised);
        break;
    case CHANGE_OUTDATED:
        message->state = MESSAGE_FILTERED;
        message->note = message->is_given ? "It has its new owner. A later change stands, so send it again"
                                          : "A later change has replaced it";
        break;
    case CHANGE_REFUSED:
        message->state = MESSAGE_HOSPITAL;
        break;
    }
    revision_note_left_alone(message, &revised.left_alone, work->arena);
}

/* For one of the flow's own cases that is retried as it is. Its body may be behind the trip by now. */
static void try_again(Board *board, Message *message)
{
    const TripChange *change = message->value;
    board_touch(board, board_trip(board, change->trip), true, message);
    message->note = "The trip is tried again";
}

/* For a case about a file or a side's copy, whose fault need not have been in the trip. */
static void send_again(Work *work, const Message *message)
{
    const TripChange *change = message->value;
    if (cases_is_about(message, CASE_OF_COPY))
        records_add_again(work, str_of(change->trip));
    if (cases_is_about(message, CASE_OF_COPY) || cases_is_about(message, CASE_OF_FILE))
        work_mark_within(work, NEXT_FILE, 0);
}

/* Returns whether the warehouse has to hear of it. */
static bool save_trip(Work *work, const Renderer *renderer, Trip *trip)
{
    const StoredSending *before = stored_sending(trip, work->arena);
    Rendering rendering = trip_render(renderer, trip);
    Str view = stored_view_of(renderer, trip, &rendering);
    stored_save_trip(work, trip, view);
    if (trip->own_turn && before->touched_by == trip->touched_by)
        records_requeue(work, trip->key, trip->touched_by);
    if (!stored_view_has_changed(before, view))
        return false;
    records_add(work, trip->key, trip->own_turn ? 0 : trip->touched_by);
    return true;
}

void trips_apply(Work *work, Message *const *messages, size_t n)
{
    Board board = board_new(work->arena);
    Renderer renderer = load_board(work, &board, messages, n);
    DepotWatch depots = {0};
    for (size_t i = 0; i < n; i++) {
        if (!owners_check(&board, messages[i]->value, messages[i]))
            continue;
        alerts_watch_depot(work, &depots, &board, messages[i]);
        if (messages[i]->by_job && !messages[i]->edited)
            try_again(&board, messages[i]);
        else if (messages[i]->by_job || check_condition(&board, messages[i]))
            apply_one(work, &board, renderer, messages[i]);
        send_again(work, messages[i]);
    }
    alerts_save_depots(work, &depots);

    for (size_t i = 0; i < board.changed.n; i++)
        stored_save_placing(work, board.changed.items[i]);
    Trips trips = board_touched(&board);
    bool any_news = false;
    for (size_t i = 0; i < trips.n; i++)
        any_news |= save_trip(work, &renderer, trips.items[i]);
    if (any_news)
        trips_ask_for_file(work);
    waits_warn_senders(work, &board, messages, n);
    loads_hand_over(work, &board);
}
