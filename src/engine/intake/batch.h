/* Items that a source has read, on their way into the store together.
 *
 * 1. An item is stored with a note of its name, stamp and digest, and only then removed from its source.
 * 2. An item that matches its note is not stored again.
 * 3. A note is dropped only once the item's removal is durable.
 * 4. An item that holds no arrival is noted with an empty digest, and is never removed.
 * 5. Nothing is stored if another node has stored a batch meanwhile: it may have taken the same items, and
 *    dropped their notes. */
#pragma once

#include "engine/tables/body.h"

typedef struct IntakeEnclosures IntakeEnclosures;

typedef struct {
    SourceItem *item;
    Draft *body;                /* NULL if the store has it already, or it was unpacked. */
    IntakeEnclosures *unpacked; /* NULL if the store has it already, or it was read. */
} IntakeItem;

typedef struct {
    Hub *hub;
    const Endpoint *endpoint;
    Arena *arena;
    LIST_OF(IntakeItem) items;
    int64_t bytes;
    bool has_only_copy;   /* A crash would lose an item, so nothing more is read before it is stored. */
    int64_t last_success; /* The endpoint's, read while this node had its claim. */
} IntakeBatch;

typedef struct {
    const char *stamp;
    Str digest;
} IntakeNote;

/* An endpoint's notes, by name. */
GHashTable *intake_read_notes(Tx *tx, const Endpoint *endpoint);

/* Reads an item, whose note may be NULL. */
bool intake_batch_add(IntakeBatch *batch, void *connector, SourceItem *item, const IntakeNote *note,
                      GError **error);

bool intake_batch_is_full(const IntakeBatch *batch);

/* Makes the arrivals of each new item, and leaves in `items` those that may now be removed. */
bool intake_batch_store(IntakeBatch *batch, GError **error);

void intake_drop_notes(Tx *tx, const Endpoint *endpoint, const Strs *names);
