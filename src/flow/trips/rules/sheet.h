/* Sheets of trips. */
#pragma once

#include "engine/flow.h"
#include "flow/trips/rules/rules.h"

typedef LIST_OF(TripChange *) TripChanges;

/* A change for each trip, in the order of their first rows, and one for each row that names none. Returns
 * false if the whole sheet is refused. For a whole file, `excerpt` is zeroed. */
bool sheet_read_changes(const TripRules *rules, Input *input, const MessageContext *excerpt,
                        TripChanges *changes, Problems *problems);

/* The key of the trip that a row names; or NULL. */
const char *sheet_row_key(const TripRules *rules, const Record *record, Arena *arena);

/* The key, SCHEDULE/OMS_REF, of the order that a row puts on a trip; or NULL. */
const char *sheet_row_order(const TripRules *rules, const Record *record, Arena *arena);

/* In upper case; empty if it has none. */
const char *sheet_row_depot(const TripRules *rules, const Record *record, Arena *arena);

/* For a sheet that names depots, such as this one, and never the flow's. */
void sheet_warn_of_depot(const TripRules *rules, const char *file, const char *depot, Problems *problems);

/* Reports the columns that the row needs and its sheet lacks, which refuses the whole sheet. */
bool sheet_check_columns(const TripRules *rules, const Reader *reader, const Record *record, const char *file,
                         Problems *problems);
