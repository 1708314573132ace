/* Codes that people add to a flow's tables, beside those of its settings. */
#pragma once

#include "engine/hub.h"

#include <jansson.h>

/* Each holds for the flow's next message, on every node. */
bool codes_add(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
               GError **error);
bool codes_remove(Hub *hub, const Flow *flow, const char *table, const char *code, const char *who,
                  GError **error);

json_t *codes_list(Tx *tx, const Flow *flow);
