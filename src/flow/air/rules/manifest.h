/* Between the records of a layout and those of a house. */
#pragma once

#include "flow/air/rules/rules.h"
#include "format/records/writer.h"

/* False if any part of the record's key is wrong. */
bool manifest_key(const AirRules *rules, const Record *record, HouseKey *key);

/* Empty if the record's prefix or serial is wrong. */
Str manifest_master(const AirRules *rules, const Record *record, Arena *arena);

/* A value of the record's key, even a wrong one. The record's problems must be the last of `problems`. */
Str manifest_as_written(const AirRules *rules, const Record *record, int column, const Problems *problems);

Parts manifest_part(const AirRules *rules, const Record *record);

/* Empty if the record has none. */
Str manifest_tracking_id(const AirRules *rules, const Record *record);

/* Whether `corporate_codes` lets the record in. If not, adds an error. */
bool manifest_check_sender(const AirRules *rules, const Record *record, const char *file, Problems *problems);

/* Adds a good record to its house. */
void manifest_add(const AirRules *rules, const Record *record, const char *file, House *house, Arena *arena);

/* A field of a house's record, or of its key. */
Str manifest_value(const House *house, const HouseRecord *record, const char *field);

/* Appends a house's record in the writer's layout, unless that has no such type. */
void manifest_write(const Writer *writer, const House *house, const HouseRecord *record, GString *out,
                    Problems *problems);
