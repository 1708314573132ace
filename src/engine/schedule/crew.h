/* All the workers of an enrolled hub. */
#pragma once

#include "engine/hub.h"

typedef struct Crew Crew;

/* Works until it is stopped, which finishes what is in hand. */
Crew *crew_start(Hub *hub);
void crew_stop(Crew *crew);

/* Takes in, then processes, then delivers all that can move now. Where another process has some of that
 * work in hand, waits for it. */
bool crew_run_once(Hub *hub, GError **error);
