/* Part of the upgrade from release 0.1.0. */
#pragma once

#include "store/db.h"

/* Rewrites the contexts of messages that are not in the stored form of engine/flow/context.h. */
void old_contexts_rewrite(Tx *tx);
