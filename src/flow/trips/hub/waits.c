#include "flow/trips/hub/waits.h"

#include "flow/trips/hub/turns.h"

static const ProblemDef ID_IN_USE = {"same-trip-id", "Delete it, and send it under another id.",
                                     .warning = true};
static const ProblemDef NUMBER_IN_USE = {"same-order-number", "Give the order another reference.",
                                         .warning = true};

static bool is_to_be_told(const Message *message, Board *board)
{
    const TripChange *change = message->value;
    return message->origin.partner && !message->by_job && message->state != MESSAGE_HOSPITAL &&
           message_may_tell_of(message, board_trip(board, change->trip)->owner);
}

/* It names only what is the sender's own. */
static void warn(Message *message, const Claimant *claimant, Board *board)
{
    const TripChange *change = message->value;
    Place place = {.file = message->file,
                   .line = change->line,
                   .field = "trip_id",
                   .value = str_of(change->heading.trip_id)};
    if (claimant->yields_id)
        problem_add(&message->problems, &ID_IN_USE, place,
                    "The warehouse has another use for this id, so the trip is held back while that lasts.");
    for (size_t i = 0; i < claimant->yielded_numbers.n; i++) {
        const char *oms_ref = claimant->yielded_numbers.items[i]->oms_ref;
        if (message_may_tell_of(message, board_placing_in(board, change, oms_ref)->owner))
            problem_add(&message->problems, &NUMBER_IN_USE, place,
                        "The warehouse has another use for the number of order %s, so the trip is held back "
                        "while that lasts.",
                        oms_ref);
    }
}

void waits_warn_senders(Work *work, Board *board, Message *const *messages, size_t n)
{
    Strs keys = {0};
    for (size_t i = 0; i < n; i++)
        if (is_to_be_told(messages[i], board))
            list_add(work->arena, &keys, str_of(((const TripChange *)messages[i]->value)->trip));
    if (keys.n == 0)
        return;

    Claimants claimants = turns_foresee(work, &keys);
    GHashTable *by_key = arena_table(work->arena);
    for (size_t i = 0; i < claimants.n; i++)
        g_hash_table_insert(by_key, (void *)claimants.items[i]->trip->key, claimants.items[i]);
    for (size_t i = 0; i < n; i++) {
        const Claimant *claimant =
            g_hash_table_lookup(by_key, ((const TripChange *)messages[i]->value)->trip);
        if (claimant && is_to_be_told(messages[i], board))
            warn(messages[i], claimant, board);
    }
}
