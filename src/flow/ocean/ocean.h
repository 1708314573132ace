/* Ocean reconciliation: containers' moves, matched to vessels' calls and counted onto plans, which are OTTs.
 *
 *   files --intake--> facts --> ledger --> legs --match--> calls --allot--> OTT lines --> baseline, tables
 *
 * 1. The outcome is a pure function of the facts, the rules and the as-of time.              reconcile.c
 * 2. The order of moves and their corrections, and how often one comes, change nothing.     history.c
 * 3. Each leg that has an origin counts on exactly one line.                                 allot.c
 * 4. A vessel is never guessed, so each vessel's work stands alone, and has a core.          reconcile.c
 * 5. Sealing old legs changes no total, and nothing that comes later counts them again.      amend.c
 * 6. A fact that cannot take effect is reported.                                             unapplied.c
 */
#pragma once

#include "engine/flow.h"

extern const FlowKind ocean_flow;
extern const Command ocean_reconcile_command;
