/* Facts in the store, and how far a flow has got with them. */
#pragma once

#include "flow/ocean/hub/hub.h"

typedef struct {
    int64_t version;      /* The serial of the latest facts. */
    int64_t message;      /* That brought them. */
    int64_t reviewed;     /* The version that the last whole run saw. */
    int64_t as_of;        /* Of that run, in seconds. */
    int64_t seal;         /* Likewise. */
    int64_t run, written; /* Which run is part way, and how many of its entries are stored. */
    int upgraded;         /* 1 until a whole run has gone by this release's rules. */
} OceanProgress;

/* Zeros for a flow that has had no facts. */
OceanProgress progress_fetch(Work *work);
void progress_save(Work *work, const OceanProgress *self);

/* A keyed fact replaces its like, and takes its owner, unless that is from a later place. Returns the titles
 * of those that it has therefore left alone, and that say something else. */
Strs fact_store_add(Work *work, OceanProgress *progress, const Message *message, const FactRowsList *packs);

/* A FactSource's `stored`. */
typedef struct {
    FactKind kind;
    int64_t arrival, time;
    Str rows;
    FactSource source;
} StoredFacts;

static inline const StoredFacts *stored_of(const Move *move)
{
    return move->goods->source->stored;
}

/* All of the flow's facts, in the order in which they came. */
Ledger fact_store_ledger(Work *work, Arena *arena);

/* One container's moves, and the facts that tell which of them stand. */
Ledger fact_store_ledger_of(Work *work, Str container);

/* Those of the messages whose facts are still used, and so found. */
Ints ocean_needs(Tx *tx, const Ints *messages);
