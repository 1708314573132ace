/* The job. plan.c works out from a snapshot what masters that have gone quiet need, and publish.c does it. */
#pragma once

#include "flow/air/hub/dispatch.h"

/* What must be done for one house. */
typedef struct {
    const StoredHouse *stored;
    CopyChanges copies;
    Headers attributes; /* Of its FHLs. */
    StoredVerdict verdict;
    int waiting;
    const Message *hospital_case; /* To open; or NULL. */
} PlanChange;

typedef struct {
    const StoredMaster *stored;
    const Message *hospital_case; /* NULL if it fits an FHL, or a house's own case tells why it does not. */
    MasterTally tally;
} MasterVerdict;

typedef struct {
    LIST_OF(PlanChange) changes;
    LIST_OF(MasterVerdict) masters;
    StoredHouses overdue; /* They were incomplete `incomplete_after` ago. */
    Strs checked;         /* Masters from an earlier release that need nothing. */
} Plan;
