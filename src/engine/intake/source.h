/* What the two kinds of source share: one that is listed, and one that pushes. */
#pragma once

#include "engine/schedule/worker.h"

/* Ends a step that failed. An endpoint that is away is counted in *failures, raises its alert, and rests. */
Step source_fail(Worker *worker, int64_t *failures, const GError *failure, GError **error);

/* When a source with nothing to take next tells the store that it is alive, on the steady clock. */
int64_t source_next_record(void);

/* Fails with ERROR_REFUSED for an item that is past the flow's max_file. */
bool source_check_size(const Endpoint *endpoint, int64_t size, GError **error);
