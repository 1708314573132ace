/* `loads_to`: a trip that has a driver is also a load of an epod flow. */
#pragma once

#include "flow/trips/hub/hub.h"

/* Hands over the trip's load, or its deletion, unless that flow has had just this already. So a sheet that is
 * sent again undoes nothing that a dispatcher has done. */
void loads_hand_over(Work *work, const Trip *trip);
