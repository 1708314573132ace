/* Masters and houses as the API gives them. */
#pragma once

#include "flow/air/hub/masters.h"

/* Can it fly? NULL if the flow knows nothing of it. */
json_t *master_to_json(Work *work, Str master);

json_t *house_to_json(Work *work, const StoredHouse *stored);
