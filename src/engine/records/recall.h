/* Reading again what a file said, for a record that was stored without a note of that. */
#pragma once

#include "engine/flow/work.h"

/* The last message of `key` that came as a file and ran, prepared anew. NULL if `retention` has removed it,
 * or it no longer reads. */
const Message *work_recall_file(Work *work, const char *key);

/* The ids of the flow's arrivals that operators' edits made, in order. */
Ints work_recall_edits(Work *work);
