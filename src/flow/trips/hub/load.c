/* The write path: every change to a trip, from a sheet, the API or the hospital, is applied here. */
#include "engine/split_rows.h"
#include "flow/trips/hub/loads.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/sheet.h"

static const ProblemDef NO_SUCH_TRIP = {"no-such-trip", "Send the trip, and then retry this."};

static Renderer load_board(Work *work, Board *board, Message *const *messages, size_t n)
{
    Strs trips = {0}, orders = {0}, customers = {0};
    for (size_t i = 0; i < n; i++) {
        const Change *change = messages[i]->value;
        list_add(work->arena, &trips, str_of(change->trip));
        for (size_t o = 0; o < change->orders.n; o++) {
            const Order *order = &change->orders.items[o];
            list_add(work->arena, &orders,
                     str_of(trip_key(change->heading.schedule, order->oms_ref, work->arena)));
            list_add(work->arena, &customers, str_of(order->customer));
        }
    }
    stored_load_orders(work, board, &orders, &trips);
    stored_load_trips(work, board, &trips);
    return stored_renderer(work, board, &customers);
}

static const char *tell_made(const Change *change, const Applied *applied, Arena *arena)
{
    GString *note = arena_string(arena);
    if (change->kind == CHANGE_TRIP)
        g_string_printf(note, "Loaded with %zu order%s", change->orders.n, plural((int64_t)change->orders.n));
    else
        g_string_assign(note, (const char *[]){[CHANGE_HEADING] = "Changed, but for its orders",
                                               [CHANGE_DELETE] = "Deleted",
                                               [CHANGE_PUT_ORDER] = "Put on the trip",
                                               [CHANGE_DELETE_ORDER] = "Taken off the trip"}[change->kind]);
    enum { MAX_NAMED = 5 };
    for (size_t i = 0; i < MIN(applied->losers.n, MAX_NAMED); i++)
        g_string_append_printf(note, "%s%s", i > 0 ? ", " : "; moved from ",
                               applied->losers.items[i]->heading.trip_id);
    if (applied->losers.n > MAX_NAMED)
        g_string_append_printf(note, " and %zu more", applied->losers.n - MAX_NAMED);
    for (size_t i = 0; i < MIN(applied->dropped.n, MAX_NAMED) && change->kind != CHANGE_DELETE_ORDER; i++)
        string_append(g_string_append(note, i > 0 ? ", " : "; no longer has "), applied->dropped.items[i]);
    if (applied->dropped.n > MAX_NAMED)
        g_string_append_printf(note, " and %zu more", applied->dropped.n - MAX_NAMED);
    return note->str;
}

/* `find` leads to the message from whatever it changed, and from the warehouse's order numbers. */
static void add_references(Message *message, const Applied *applied, const Renderer *renderer)
{
    const Change *change = message->value;
    Arena *arena = renderer->arena;
    for (size_t i = 0; i < applied->losers.n; i++)
        list_add(arena, &message->references, str_of(applied->losers.items[i]->heading.trip_id));
    for (size_t i = 0; i < applied->dropped.n; i++)
        list_add(arena, &message->references, applied->dropped.items[i]);
    for (size_t i = 0; i < change->orders.n; i++)
        if (!order_left_out(renderer, &change->orders.items[i]))
            list_add(arena, &message->references, str_of(order_number(renderer, &change->orders.items[i])));
}

static void apply_one(Board *board, Renderer renderer, Message *message)
{
    const Change *change = message->value;
    renderer.file = message->file;
    Applied applied = board_apply(board, change, &(Origin){message->arrival, message->id, message->file},
                                  &message->problems);
    switch (applied.effect) {
    case CHANGE_MADE:
        message->note = tell_made(change, &applied, board->arena);
        change_warn_of_customers(&renderer, change, &message->problems);
        add_references(message, &applied, &renderer);
        break;
    case CHANGE_OUTDATED:
        message->state = MESSAGE_FILTERED;
        message->note = "A later change has replaced it";
        break;
    case CHANGE_NO_TRIP:
        message->state = MESSAGE_HOSPITAL;
        problem_add(&message->problems, &NO_SUCH_TRIP,
                    (Place){message->file, .field = "trip_id", .value = str_of(change->heading.trip_id)},
                    "Schedule %s has no such trip for the order to go on.", change->heading.schedule);
        break;
    case CHANGE_NO_ORDER:
        message->state = MESSAGE_FILTERED;
        message->note = "The order is not on this trip";
        break;
    }
}

/* Warns of each trip in a sheet that is all for other depots, unless the trip is leaving ours. An alert
 * stands from then until one of the depot's trips comes. */
static void watch_depots(Work *work, Board *board, Message *const *messages, size_t n)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const Message *foreign = NULL;
    bool any_ours = false;
    for (size_t i = 0; i < n; i++) {
        Message *message = messages[i];
        const Change *change = message->value;
        const Trip *trip = g_hash_table_lookup(board->trips, change->trip);
        if (change->kind != CHANGE_TRIP)
            continue;
        if (g_str_equal(change->heading.owning_depot, rules->depot)) {
            any_ours = true;
            foreign = NULL;
        } else if (sheet_had_remark(message, FOREIGN_SHEET) &&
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

/* Returns whether the warehouse has to hear of it. */
static bool save_trip(Work *work, const Renderer *renderer, Trip *trip)
{
    const Sending *before = trip_sending(trip, work->arena);
    Rendering rendering = trip_render(renderer, trip);
    Str view = view_of(&rendering);
    stored_save_trip(work, trip, view);
    loads_hand_over(work, trip);
    if (trip->own_turn && before->touched_by == trip->touched_by)
        records_requeue(work, trip->key, trip->touched_by);
    if (!view_has_changed(before, view))
        return false;
    records_add(work, trip->key, trip->own_turn ? 0 : trip->touched_by);
    return true;
}

void trips_apply(Work *work, Message *const *messages, size_t n)
{
    Board board = board_new(work->arena);
    Renderer renderer = load_board(work, &board, messages, n);
    watch_depots(work, &board, messages, n);
    for (size_t i = 0; i < n; i++)
        apply_one(&board, renderer, messages[i]);

    for (size_t i = 0; i < board.changed.n; i++)
        stored_save_placing(work, board.changed.items[i]);
    Trips trips = board_touched(&board);
    bool any_news = false;
    for (size_t i = 0; i < trips.n; i++)
        any_news |= save_trip(work, &renderer, trips.items[i]);
    if (any_news)
        trips_ask_for_file(work);
}
