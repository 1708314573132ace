/* What has come of an arrival so far, in words for its sender. */
#pragma once

#include "config/config.h"

Str arrival_report_text(Tx *tx, const Flow *flow, int64_t id);
