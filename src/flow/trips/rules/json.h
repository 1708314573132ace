/* Trips and orders as JSON, named as the columns of a sheet. */
#pragma once

#include "flow/trips/rules/board.h"
#include "flow/trips/rules/rules.h"

/* Reads a trip, with or without its `orders`; or, if it has an `oms_ref`, one order of a trip. */
TripChange *change_from_json(const TripRules *rules, Str text, const char *file, Problems *problems);

/* What change_from_json reads as the whole trip. */
json_t *trip_to_json(const Trip *trip, Arena *arena);
