/* A case holds the later messages of its key. But a message that cannot be read has no key, so later ones may
 * have been published by the time that it is mended; and so it is with a replay. Such a message is overtaken.
 */
#pragma once

#include "engine/flow.h"

/* Gives an error, `overtaken`, to each of these sound messages that is. */
void overtaking_check(Work *work, Message *const *messages, size_t n);
