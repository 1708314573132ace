/* The audit trail: one line for each thing that a person, or a token on their behalf, did. */
#pragma once

#include "store/db.h"

/* `flow` is empty for what concerns the whole hub. The action is in the past tense: "paused deliveries". */
void audit_add(Tx *tx, const char *who, const char *flow, const char *format, ...) G_GNUC_PRINTF(4, 5);
