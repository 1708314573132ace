/* The audit trail: one line for each thing that a person did. */
#pragma once

#include "ops/caller.h"

/* `flow` is empty for what concerns the whole hub. The action is in the past tense: "paused deliveries". */
void audit_add(Tx *tx, const char *who, const char *flow, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* `flow` may be NULL. */
json_t *audit_list(Tx *tx, const Caller *caller, const char *flow, const Page *page);
