/* Tells the endpoints in `alerts` what has begun and what has ended.
 *
 * 1. An alert is marked as told in the transaction that queues its notice, so no restart or second node can
 *    lose or repeat one.
 * 2. One notice has all the news, and notices are paced, so a storm makes few.
 * 3. No endpoint is told of its own trouble, so a notice that fails makes no other for it. */
#pragma once

#include "config/config.h"

bool notice_is_due(Tx *tx, const Config *config);

/* Does nothing unless one is due. */
void notice_queue(Tx *tx, const Config *config);
