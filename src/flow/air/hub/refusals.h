/* Houses in the hospital. They never reached the flow's other tables, so these rows tell their masters of
 * them. A row counts while its message is a case, or has been retried and has yet to run. But it does not
 * while the house is another partner's, so that no partner can stall another's house by naming it. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/missing.h"

/* The hooks of engine/flow.h. */
void refusals_note(Work *work, Message *const *messages, size_t n);
void refusals_discard(Work *work, int64_t id);

/* For messages that are running, and may have been cases. */
void refusals_forget(Work *work, Message *const *messages, size_t n);

RefusedNumbers *refusals_of_masters(Work *work, const Strs *masters);

bool refusals_have(Work *work, const HouseKey *key);

/* How many of a master's houses have cases, less those that are cancelled. */
int64_t refusals_count(Work *work, Str master);

/* The cases that keep out houses of these masters, in the order of their ids. */
Ints refusals_cases_in(Work *work, KeyRange masters);

/* Removes some whose messages are gone, from the message `after` on, which it moves along. Returns whether
 * there may be more. */
bool refusals_prune(Work *work, int64_t *after);
