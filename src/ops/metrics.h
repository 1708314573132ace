/* The hub in Prometheus's text format. No figure needs a look at finished work. */
#pragma once

#include "auth/caller.h"

Str metrics_text(Tx *tx, const Config *config, const Caller *caller);
