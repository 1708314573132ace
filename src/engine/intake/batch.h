/* Items that a source has read, on their way into the store together.
 *
 * 1. An item is stored with a note of its name, stamp and digest, and only then removed from its source.
 * 2. An item that matches its note is not stored again.
 * 3. A note is dropped only once the item's removal is durable.
 * 4. An item that holds no arrival is noted with an empty digest, and is never removed.
 * 5. Nothing is stored if another node has stored a haul meanwhile: it may have taken the same items, and
 *    dropped their notes. */
#pragma once

#include "engine/tables/body.h"

typedef struct Unpacked Unpacked;

typedef struct {
    Item *item;
    Draft *body;        /* NULL if the store has it already, or it was unpacked. */
    Unpacked *unpacked; /* NULL if the store has it already, or it was read. */
} Catch;

typedef struct {
    Hub *hub;
    const Endpoint *endpoint;
    Arena *arena;
    LIST_OF(Catch) catches;
    int64_t bytes;
    bool has_only_copy;   /* A crash would lose an item, so nothing more is read before it is stored. */
    int64_t last_success; /* The endpoint's, read while this node had its claim. */
} Haul;

typedef struct {
    const char *stamp;
    Str digest;
} Note;

/* An endpoint's notes, by name. */
GHashTable *haul_read_notes(Tx *tx, const Endpoint *endpoint);

/* Reads an item, whose note may be NULL. */
bool haul_add(Haul *haul, void *connector, Item *item, const Note *note, GError **error);

bool haul_is_full(const Haul *haul);

/* Makes the arrivals of each new item, and leaves in `catches` those that may now be removed. */
bool haul_store(Haul *haul, GError **error);

void haul_drop_notes(Tx *tx, const Endpoint *endpoint, const Strs *names);
