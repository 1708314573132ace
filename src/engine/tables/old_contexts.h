/* Part of the upgrade from versions 1 and 2 of the engine's tables. */
#pragma once

#include "store/db.h"

/* Rewrites the contexts of messages that are not in the stored form of engine/flow/context.h. */
void old_contexts_rewrite(Tx *tx);
