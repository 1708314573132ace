/* Files of changes for `to`. An upgrade by itself sends nothing, so what it changes is held in the store, and
 * leaves ahead of the next news. */
#pragma once

#include "flow/ocean/hub/entries.h"

/* Sends the changes' news, if they have any, after all that is held. `message` brought the latest facts. */
void outbox_send(Work *work, const EntryChanges *changes, int64_t message);

void outbox_hold(Work *work, const EntryChanges *changes);

/* For the retry of a case that holds a file which no side took. */
void outbox_retry_file(Work *work, Message *message);
