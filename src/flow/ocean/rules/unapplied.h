/* Facts that are sound, but that cannot take effect as things stand. The command reports them. In a hub each
 * is a case for as long as that lasts. */
#pragma once

#include "flow/ocean/rules/ledger.h"

typedef enum {
    UNAPPLIED_NO_REPORT, /* A COARRI message corrects a report that has not come. */
    UNAPPLIED_NO_MOVE,   /* It cancels a move that has not come. */
    UNAPPLIED_NO_LEG,    /* A pin finds none. */
    UNAPPLIED_SEALED,    /* It would change figures that were sealed when it came. */
} UnappliedCause;

typedef struct {
    const Fact *fact;
    UnappliedCause cause;
    uint64_t container; /* That it is about; or 0. */
} Unapplied;

typedef LIST_OF(Unapplied) UnappliedList;

/* Sorts them by their places, and keeps the first for each fact. */
void unapplied_settle(UnappliedList *list);

/* Adds one problem. It is a warning where the figures are right without the fact. */
void unapplied_report(const Unapplied *self, Problems *problems);
