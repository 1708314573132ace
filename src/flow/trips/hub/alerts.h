/* The alerts that changes to trips raise and end. */
#pragma once

#include "flow/trips/hub/hub.h"
#include "flow/trips/rules/revise.h"

/* What one sender's messages in a batch have shown of depots. */
typedef struct {
    const char *partner;
    const Message
        *foreign; /* Its last from a sheet that is all for other depots, if none of ours came since. */
} DepotSender;

typedef LIST_OF(DepotSender) DepotWatch;

/* Warns of a trip in a sheet that is all for other depots, unless the trip is leaving ours. Call it before
 * the message is applied. */
void alerts_watch_depot(Work *work, DepotWatch *watch, Board *board, Message *message);

/* An alert stands from such a sheet until the same sender gives one of the depot's trips. */
void alerts_save_depots(Work *work, const DepotWatch *watch);

/* Raises an alert if the message has brought back what an operator had removed. It stands until an operator
 * changes the trip; or else until the trip has left, and for a day at least. */
void alerts_watch_returns(Work *work, const Trip *trip, const Message *message, const ReviseResult *revised);

/* Whether the job's mark is the subject of such an alert, whose time is then up. */
bool alerts_expire_at(Str mark);
