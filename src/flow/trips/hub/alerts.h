/* The alerts that changes to trips raise and end. */
#pragma once

#include "flow/trips/hub/hub.h"
#include "flow/trips/rules/revise.h"

/* Warns of each trip in a sheet that is all for other depots, unless the trip is leaving ours. An alert
 * stands from then until one of the depot's trips comes. Call it before the messages are applied. */
void alerts_watch_depots(Work *work, Board *board, Message *const *messages, size_t n);

/* Raises an alert if the message has brought back what an operator had removed. It stands until an operator
 * changes the trip; or else until the trip has left, and for a day at least. */
void alerts_watch_returns(Work *work, const Trip *trip, const Message *message, const ReviseResult *revised);

/* Whether the job's mark is the subject of such an alert, whose time is then up. */
bool alerts_expire_at(Str mark);
