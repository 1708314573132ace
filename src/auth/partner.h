/* Whose a user or a token with the role `partner` is, and which flows it has by that. */
#pragma once

#include "auth/caller.h"

/* Gives a partner that is not limited to some flows those in which the configuration has a side for it. */
void partner_follow_config(Caller *caller, const Config *config, Arena *arena);

/* Fails the transaction if the partner would have no flow. */
void partner_check_flows(Tx *tx, const Config *config, const Caller *caller);

/* Fails the transaction if the configuration, a user or a token has this partner's name in another case. The
 * two would share no record, and yet `takes` could not tell them apart. */
void partner_check_case(Tx *tx, const Config *config, const char *partner);
