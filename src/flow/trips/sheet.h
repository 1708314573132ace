/* Sheets of trips. */
#pragma once

#include "engine/excerpt.h"
#include "flow/trips/rules.h"

typedef LIST_OF(Change *) Changes;

/* A change for each trip, in the order of their first rows, and one for each row that names none. Returns
 * false if the whole sheet is refused. For a whole file, `excerpt` is zeroed. */
bool sheet_read_changes(const TripRules *rules, Input *input, const ExcerptContext *excerpt, Changes *changes,
                        Problems *problems);

/* The key of the trip that a row names; or NULL. */
const char *sheet_row_key(const TripRules *rules, const Record *record, Arena *arena);

/* Reports the columns that the row needs and its sheet lacks, which refuses the whole sheet. */
bool sheet_check_columns(const TripRules *rules, const Reader *reader, const Record *record, const char *file,
                         Problems *problems);
