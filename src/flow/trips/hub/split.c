/* From a file to messages, one for each trip, and from a message to its change. */
#include "flow/trips/hub/hub.h"

#include "engine/flow.h"
#include "flow/trips/rules/json.h"
#include "flow/trips/rules/sheet.h"

static const ProblemDef NOT_ONE_TRIP = {
    "not-one-trip", "Leave only this case's trip in it, and send any others as a new file.",
    .partner_advice = ""};

static const char *trip_of_row(RowSplit *split, const Reader *reader, const Record *record, Arena *arena,
                               Problems *problems)
{
    const TripRules *rules = split->user;
    sheet_check_columns(rules, reader, record, split->file->file, problems);
    if (split->remark && g_str_equal(sheet_row_depot(rules, record, arena), rules->depot))
        split->remark = NULL;
    split->member = sheet_row_order(rules, record, arena);
    return sheet_row_key(rules, record, arena);
}

void trips_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    const TripRules *rules = &((const TripSettings *)settings)->rules;
    split_rows(&(RowSplit){.reading = &rules->reading,
                           .file = file,
                           .key_of = trip_of_row,
                           .user = (void *)rules,
                           .remark = FOREIGN_SHEET},
               splitter, problems);
}

static TripChange *read_rows(const TripRules *rules, Message *message, Arena *arena)
{
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    TripChanges changes = {0};
    if (!sheet_read_changes(rules, input, &message->context, &changes, &message->problems))
        return NULL;
    if (changes.n > 1)
        problem_add(&message->problems, &NOT_ONE_TRIP, (Place){message->file}, "It has rows of %zu trips.",
                    changes.n);
    if (changes.n != 1)
        return NULL;
    changes.items[0]->named_later = split_rows_named_later(message, arena);
    return changes.items[0];
}

/* A message closes the earlier cases of its key. So a change to a part has a key of its own: a heading or an
 * order replaces no whole trip in the hospital, nor an operator's correction of some fields a whole order. */
static const char *key_of(const TripChange *change, const Message *message, Arena *arena)
{
    if (change_is_of_order(change)) {
        const char *key = trip_key_under(change->trip, change->orders.items[0].oms_ref, arena);
        return message->format == FORMAT_EDIT && change_is_partial(change) ? trip_key_under(key, "", arena)
                                                                           : key;
    }
    if (change->kind == CHANGE_HEADING && !change->refused)
        return trip_key_under(change->trip, "", arena);
    return change->trip;
}

/* The key of one of the flow's own cases says what it is about. */
static bool keeps_key(const Message *message, const TripChange *change, Arena *arena)
{
    return message->by_job && g_str_equal(trip_key_in(message->key, arena), change->trip);
}

void trips_prepare(const void *settings, Message *message, Arena *arena)
{
    const TripRules *rules = &((const TripSettings *)settings)->rules;
    TripChange *change = message->value =
        message_is_json(message) ? change_from_json(rules, message->body, message->file, &message->problems)
                                 : read_rows(rules, message, arena);
    /* No file has said what one of the flow's own cases says. */
    if (message->by_job && message_is_json(message))
        message->format = FORMAT_EDIT;
    if (change)
        message->references = change->names;
    if (change && change->trip && !keeps_key(message, change, arena))
        message->key = str_of(key_of(change, message, arena));
}
