/* What a partner has stored in a hub that would change another's move. It takes no effect, and is a case. */
#pragma once

#include "flow/ocean/rules/ledger.h"

/* A row, a report or a retraction. With both members, the fact would take back the move that the row repeats.
 */
typedef struct {
    Move row;          /* Or MOVE_NONE. */
    const Fact *fact;  /* Or NULL. */
    const char *owner; /* A partner; empty for us; or NULL for nobody. */
    int64_t serial;    /* Of the latest facts that bear on it. */
} Trespass;

typedef LIST_OF(Trespass) Trespasses;

/* For a report or a retraction that is about what came from `other`. */
static inline Trespass trespass_by_fact(const Fact *fact, const FactSource *other)
{
    const char *ours = other->is_nobodys ? NULL : "";
    return (Trespass){.fact = fact,
                      .owner = other->partner ? other->partner : ours,
                      .serial = MAX(fact->source->serial, other->since)};
}
