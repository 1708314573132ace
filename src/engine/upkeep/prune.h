/* What `retention` removes. A thing goes only after all that points to it, so a stop at any point leaves a
 * sound store:
 *
 * 1. A delivery goes once it is finished and old. So does its body, unless its message or a twin has that.
 * 2. A message goes once it is finished and old and its deliveries are gone, unless its flow needs it or its
 *    arrival still has open work.
 * 3. An arrival loses its bytes when only what its flow needs is left of it. Its row goes last: after its
 *    messages and its Idempotency-Key, and never while it is the flow's latest.
 * 4. An arrival that another flow handed over counts as a delivery of its causes until it loses its bytes. So
 *    a chain goes from its end, a flow in each pass. */
#pragma once

#include "config/config.h"

/* Some of a table's rows. */
typedef struct {
    const Config *config;
    int64_t now, before; /* What is from before `before` is old. */
    int64_t after, last; /* Ids. */
} Stretch;

typedef struct {
    const char *table;
    Ints (*find)(Tx *tx, const Stretch *stretch); /* Those that are due to go, in order. */
    void (*remove)(Tx *tx, const Stretch *stretch, int64_t id);
} Pruner;

/* In the order in which they must run. Ends with {0}. */
extern const Pruner pruners[];
