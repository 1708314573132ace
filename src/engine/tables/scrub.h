/* Takes the secrets of URLs out of what a store has already written down. */
#pragma once

#include "store/db.h"

/* For a store that kept whole URLs: gives each endpoint its identity, and leaves of any URL what may be
 * shown. */
void scrub_store(Tx *tx);

/* For an endpoint that used to show as `url`, and now shows only the start of that. */
void scrub_endpoint(Tx *tx, const char *flow, const char *url, const char *shown);
