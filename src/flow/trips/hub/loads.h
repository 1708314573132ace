/* `loads_to`: a trip that has a driver is also a load of an epod flow. */
#pragma once

#include "flow/trips/hub/hub.h"

/* Hands over the load of each trip that changes have reached, or its deletion, unless that flow has had just
 * this already. A trip whose load's id another trip has is a case, and is handed over once the id is free.
 * Call it once the trips are saved. */
void loads_hand_over(Work *work, Board *board);
