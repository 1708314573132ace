/* Whose a message's facts are, and which of them it may store.
 *
 * A delta, a call, an OTT, a site and an alias have names, so a row about another's is refused here. Moves,
 * reports and retractions are stored under their sender, with its rights, and a run judges them: see
 * rules/owners.h. */
#pragma once

#include "flow/ocean/hub/fact_store.h"

typedef struct {
    FactRowsList packs; /* To be stored, each with its owner and rights. */
    int64_t n_refused;  /* Each is now a case of its own; or the message is, if that was its only row. */
} Admission;

/* Also hands over the stored facts that the message claims, or has been given. */
Admission ownership_admit(Work *work, Message *message, const FactRowsList *packs);

/* The partner whose call or delta has this id; or NULL. */
const char *ownership_find(Work *work, FactKind kind, Str id);
