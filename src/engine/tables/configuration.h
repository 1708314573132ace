/* Which configuration is current, among all the processes that use a store.
 *
 * 1. It is the last new one that was taken up. Only its flows are run and sent, by whichever node has them
 * alike.
 * 2. One that was superseded returns only if a person asks for that, or no other node is up. So neither a
 * restart nor a `run` of a node that has yet to be updated undoes a change.
 * 3. A flow's work is committed only while the flow is current. */
#pragma once

#include "config/config.h"

/* Grows whenever a configuration is taken up. */
int64_t configuration_serial(Tx *tx);

/* Whether it has been current, and is no longer. */
bool configuration_is_superseded(Tx *tx, const Config *config);

/* Makes it the current one: records its flows and endpoints, and retires all others. After a reload, flows
 * that were current already are left as they are. */
void configuration_take_up(Tx *tx, const Config *config, bool is_reload);

/* Sets `is_current` of each flow, and gives the endpoints that are alike their ids. It only reads.
 * Returns what differs between the two configurations, for config_list_flows. */
Strs configuration_follow(Tx *tx, const Config *config);

/* The digests of the current flows, by name. */
GHashTable *configuration_digests(Tx *tx);

/* Fails the transaction with ERROR_STALE unless the flow is current. */
void configuration_require(Tx *tx, const Flow *flow);
