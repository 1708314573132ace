/* Masters and houses as the API gives them. */
#pragma once

#include "flow/air/hub/masters.h"

/* Can it fly? NULL if the flow knows nothing of it. */
json_t *master_to_json(Work *work, Str master);

/* For a house that outbox_fill has seen. */
json_t *house_to_json(Work *work, const StoredHouse *stored);

/* The same, with what a list leaves out. */
json_t *house_to_json_in_full(Work *work, const StoredHouse *stored);
