/* Whose a move is, in a hub with partners. No row names its move, and rows come in any order, so each run
 * works that out from one container's rows.
 *
 * 1. A move belongs to the sender of its first stored row, until an operator gives it to another.
 * 2. A partner's row about another's move never counts. It is a repeat if it is alike, and else a trespass.
 * 3. Each row that is left has its move's owner, and rows with different owners do nothing to each other. */
#pragma once

#include "flow/ocean/rules/history.h"

/* Whether the rows came from more than one partner, or from a partner and from us. */
bool owners_are_mixed(const History *history);

/* Gives each row its move's owner, and an omission if it may not count. The rows are in the order of time. */
void owners_judge(History *history);

/* Once the rows that stand are known: accounts for the repeats that owners_judge has put aside. */
void owners_settle_repeats(History *history);
