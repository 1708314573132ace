/* What an id names: an arrival, a message or a delivery. An arrival shares its id with its first message. */
#pragma once

#include "store/db.h"

typedef enum {
    TRACE_ARRIVAL,
    TRACE_MESSAGE,
    TRACE_DELIVERY,
    TRACE_CASE, /* A message, a delivery, or else a file that has since been split. */
} TraceKind;

typedef struct {
    const char *flow; /* NULL if there is no such item. */
    const char *name; /* Of its file; NULL for a message. */
    int64_t body;     /* 0 once it has been removed for its age. */

    const char *partner; /* Who sent an arrival, if a partner did. */
    int64_t received;    /* When an arrival came. */
    bool is_addressed;   /* Another flow wrote the arrival for this one, as `loads_to` does. */
} TraceItem;

TraceItem trace_item(Tx *tx, TraceKind kind, int64_t id);
