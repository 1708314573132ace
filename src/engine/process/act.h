/* An act is what an operator does to a flow's data, such as to cancel a house. It is stored as an arrival, so
 * that it takes its turn among the files.
 *
 * 1. A file carries data, never authority. Whether a message may act depends on its arrival's origin alone.
 * 2. One that may not is a case with no key and no references, so that it holds and closes nothing.
 * 3. An act is written to the audit trail in the transaction that applies it. */
#pragma once

#include "config/config.h"

/* Whether these bytes, sent to a flow of this kind, are an act. */
bool act_is_in(const FlowKind *kind, Str body);

/* In place of the kind's prepare, for a message of FORMAT_ACT. */
void act_prepare(const Flow *flow, Message *message, Arena *arena);

/* After the kind's prepare: refuses a message that is an act, unless its sender may do that. */
void act_authorise(Message *message);

/* After apply. */
void act_audit(Work *work, const Message *message);
