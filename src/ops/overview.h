/* How every flow stands. Unlike a status it counts no finished work, so it costs the same in any store. */
#pragma once

#include "auth/caller.h"

json_t *overview_report(Tx *tx, const Config *config, const Caller *caller);
