/* Release 0.1.0 gave a master the route of its first house, onward airport and all. So the job looks once at
 * each master from that release, and corrects the FHLs of those whose flights have yet to arrive. */
#pragma once

#include "flow/air/hub/masters.h"

#define UPGRADE_MARK STR("routes of earlier masters")

/* Marks that key if there is any such master. */
void upgrade_enrol(Work *work);

/* Some that have yet to be looked at. */
Strs upgrade_unchecked(Work *work);

typedef enum {
    UPGRADE_LEAVE,
    UPGRADE_CORRECT,
    UPGRADE_ASK, /* Its route was wrong, and it is recent, but no house says when it arrives. */
} UpgradeStep;

UpgradeStep upgrade_step(Work *work, const StoredMaster *master, const StoredHouses *stored);

void upgrade_note_checked(Work *work, const Strs *masters);
