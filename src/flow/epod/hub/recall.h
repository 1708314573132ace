/* A store that was upgraded does not know what files last said of a load, and takes that to be the load as it
 * is. The next export would then undo a dispatcher's corrections, so the last file is read again first. */
#pragma once

#include "flow/epod/hub/hub.h"

/* Before the file that says `said` is applied. It does nothing once any file has been. */
void recall_last_file(Work *work, Workset *set, const Plan *said);
