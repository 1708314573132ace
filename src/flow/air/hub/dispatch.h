/* Works out which sides are due a new FHL of a house, and whose copies count. It changes nothing.
 *
 * A change of the configuration alone sends nothing. A side that has been added, or that now has another
 * version or header, gets a master's FHLs once that master has news. */
#pragma once

#include "flow/air/hub/routing.h"

/* What the houses of a master share. */
typedef struct {
    Work *work;
    const Master *master;
    Routing routing;
    bool has_news; /* A file or an operator has had the job look at it. */
} Dispatcher;

typedef enum {
    COPY_SEND,     /* It has a new FHL, which has yet to get its name, its time and its header. */
    COPY_CATCH_UP, /* Our own counts from now on, so endpoints that were added after its FHL must get that. */
    COPY_RELABEL,  /* Only its role or its reply changes. */
} CopyStep;

typedef struct {
    CopyStep step;
    HouseCopy copy; /* As it is to be. */
} CopyChange;

typedef LIST_OF(CopyChange) CopyChanges;

/* For a complete house. What is wrong with its FHLs goes to `problems`. A side whose version cannot be
 * written keeps what it has, and stops no other. */
CopyChanges dispatch_house(const Dispatcher *dispatcher, const StoredHouse *stored, Problems *problems);

/* Whether any of them is a new FHL. */
bool dispatch_sends(const CopyChanges *changes);

/* The house's copies once the changes have been made. Its own list stays as it is. */
HouseCopies dispatch_result(const StoredHouse *stored, const CopyChanges *changes, Arena *arena);
