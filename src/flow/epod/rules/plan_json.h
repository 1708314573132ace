/* A plan as JSON: as people send it, and as the store keeps it. */
#pragma once

#include "engine/flow.h"
#include "flow/epod/rules/plan.h"
#include "format/records/reading.h"

/* Checks a load by the fields of `reading`'s layout, unless the message is a case that the flow wrote itself.
 * With errors it gives what it could read, or NULL. */
Plan *load_from_json(const Reading *reading, const json_t *object, Message *message);

/* Any level, without its empty values. */
json_t *plan_to_json(const Plan *plan);

/* Takes the form of plan_value. */
json_t *json_from_number(const char *text);

/* For the store, with the stamps. Unpacking empty text gives NULL. */
const char *plan_pack(const Plan *plan, Arena *arena);
Plan *plan_unpack(Str text, Arena *arena);
