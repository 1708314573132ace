/* Tells a partner that its trip must wait for another owner's. The case comes with the next file, and is
 * ours. */
#pragma once

#include "flow/trips/hub/hub.h"
#include "flow/trips/rules/board.h"

/* Adds those warnings to the messages, once what they did to the board has been saved. */
void waits_warn_senders(Work *work, Board *board, Message *const *messages, size_t n);
