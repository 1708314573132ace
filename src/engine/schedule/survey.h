/* The worker that finds the work of which this process has not heard: what another node or a command has
 * queued, or a node that died has left. It wakes the workers whose work that is. So an idle flow costs no
 * queries of its own. */
#pragma once

#include "engine/schedule/scheduler.h"

Worker *survey_new(Hub *hub, Scheduler *scheduler);
