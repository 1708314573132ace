/* What a file would do. It goes through the real engine, in a store of its own that is thrown away, and no
 * connector is opened. */
#pragma once

#include "engine/hub.h"

#include <jansson.h>

/* `added` is the flow's codes_list. */
json_t *preview_file(const Flow *flow, const char *name, Str body, const json_t *added, GError **error);
