/* Whether houses' last FHLs have been delivered. The engine does not tell the flow of that, so it is asked.
 */
#pragma once

#include "flow/air/hub/stored.h"

/* Sets `undelivered` of each one's copies. An FHL that waits behind a refused one is given that one's entry.
 */
void outbox_fill(Work *work, StoredHouses *houses);

/* Those of a master's houses for which that may find something, filled. */
StoredHouses outbox_houses(Work *work, Str master);

/* For a master's live houses: retries their refused FHLs, and asks for new ones in place of the discarded. */
void outbox_send_again(Work *work, Str master);
