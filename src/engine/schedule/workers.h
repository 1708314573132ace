/* All the workers of an enrolled hub. Flows that are not current have none. */
#pragma once

#include "engine/hub.h"

typedef struct Workers Workers;

/* They work until they are stopped, which finishes what is in hand. */
Workers *workers_start(Hub *hub);
void workers_stop(Workers *workers);

/* Brings them in line with a hub that has been reloaded, or whose flows have ceased to be current or become
 * so. It does not wait, and those whose part is unchanged go on undisturbed. */
void workers_update(Workers *workers, Hub *hub);

/* Takes in, then processes, then delivers all that can move now. Where another process has some of that work
 * in hand, waits for it. */
bool workers_run_once(Hub *hub, GError **error);
