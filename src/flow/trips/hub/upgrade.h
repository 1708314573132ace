/* What a store of release 0.1.0 did not keep, worked out from what it did. Nothing is sent for it. */
#pragma once

#include "flow/trips/hub/hub.h"

/* Does nothing to a flow that has had it, or that began later. */
void upgrade_inherited(Work *work);
