/* What a file would do. It goes through the real engine, in a store of its own that is thrown away, and no
 * connector is opened. */
#pragma once

#include "engine/intake/arrival.h"
#include "engine/tables/added_codes.h"

#include <jansson.h>

/* Takes the flow, the name and the partner of `incoming`. `added` are the codes that people have added to the
 * flow's tables. */
json_t *preview_file(const Incoming *incoming, Str body, const AddedCodes *added, GError **error);
