/* Who may reply to an FHL, and on whose behalf.
 *
 * 1. A side with `takes` replies for itself, about the FHLs that it takes or has got.
 * 2. Our own systems and a gateway reply about any, for a receiver that is not known. A gateway is a
 *    side with no `takes` that states `replies` in `sends`.
 * 3. No other side may reply. */
#pragma once

#include "flow/air/hub/workset.h"

/* For prepare: whether the message's sender may send any reply. If not, the message is now a case. */
bool replier_check_side(Message *message);

/* Whether it may send this one. If not, the message is now a case, whose words are the same whether or not
 * the flow has such a house or master. */
bool replier_check_reply(HouseWorkset *workset, Message *message, const Reply *reply);

/* The partner that replies for itself; or NULL. */
const char *replier_partner(const Message *message);

bool replier_is_gateway(const Message *message);

/* The copy of a stored house that takes the message's reply. */
HouseCopy *replier_copy(const Message *message, StoredHouse *stored, Arena *arena);
