/* Trouble that a person should know of. An alert is raised once and ended once. */
#pragma once

#include "store/db.h"

/* The kind of alert about a file that was taken cut short. Nothing shows when that has been dealt with, so it
 * ends after a day. */
#define ALERT_REGROWN "regrown"

/* Raising an open alert again changes only its text. */
void alert_raise(Tx *tx, const char *flow, const char *subject, const char *text);
void alert_end(Tx *tx, const char *flow, const char *subject);
bool alert_is_open(Tx *tx, const char *flow, const char *subject);

/* These two take in every subject that is `subject`, a space and more. The second takes `subject` too. */
Strs alerts_under(Tx *tx, const char *flow, const char *subject);
void alerts_end_all(Tx *tx, const char *flow, const char *subject);
