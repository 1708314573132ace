/* The engine's tables. */
#pragma once

#include "engine/flow.h"
#include "store/migrate.h"

/* The engine's, and then those of each kind. */
Schema schema_of(const FlowKind *const *kinds, Arena *arena);

/* As the store and the reports spell them. Each ends with NULL. */
extern const char *const message_state_names[], *const delivery_state_names[];

/* An index holds only so much. A longer key is cut and ends in a hash of the whole, so it stays distinct. */
Str schema_fit_key(Str key, Arena *arena);
