/* What a person can do to a case. Each act is kept, with who did it. */
#pragma once

#include "engine/tables/body.h"

/* A retry applies a case whose problem is overridable anyway. To give is to retry a `not-yours` case, whose
 * sender then becomes the owner of the records that it names. */
typedef enum { REPAIR_RETRY, REPAIR_DISCARD, REPAIR_GIVE } Repair;

/* For a retry of a group: takes such cases out of `ids`, since each needs a person's word. Says how many. */
int64_t repair_spare_overridable(Tx *tx, Ints *ids);

/* Acts on those of the cases that are still in the hospital, and counts them. */
bool repair_cases(Hub *hub, Repair repair, const Ints *ids, const char *who, int64_t *count, GError **error);

/* Gives a message in the hospital a new body, and retries it. The original is kept. `changes`, which may be
 * NULL, tells the audit trail what differs. */
bool repair_edit(Hub *hub, int64_t id, const Draft *body, const char *who, GError **error);
void repair_edit_in(Tx *tx, int64_t id, const Draft *draft, const char *who, const char *changes);
