/* Records whose house number can be read, and whose master's cannot. In a sheet such a row is a whole house,
 * so some master's totals are short, and the rest of the file may tell which. */
#pragma once

#include "flow/air/rules/manifest.h"

typedef struct {
    Str serial;     /* As it was written. */
    Str house;      /* Empty for a record that is no stray. */
    size_t follows; /* The number of the last key before it; or 0. */
} Stray;

/* For a record with no key, whose problems are the last of `problems`. */
Stray stray_read(const AirRules *rules, const Record *record, const Problems *problems, size_t follows,
                 Arena *arena);

/* Looks among the keys that could be read until it was made. */
typedef struct StrayFinder StrayFinder;

StrayFinder *stray_finder_new(const KeyIndex *keys, Arena *arena);

/* Finds the house that the record was meant for. Its master is one whose serial is that of the record but for
 * one character, or for a blank serial that of the record before. False if there is none, or if the house has
 * other records, which then tell what it lacks. */
bool stray_find_key(const StrayFinder *finder, const Stray *stray, HouseKey *key);
