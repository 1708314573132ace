/* Reading the audit trail. */
#pragma once

#include "auth/caller.h"

/* `flow` may be NULL. */
json_t *audit_list(Tx *tx, const Caller *caller, const char *flow, const Page *page);
