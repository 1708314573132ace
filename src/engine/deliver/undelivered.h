/* Outputs that have not reached every endpoint in `to`. "Sent" means delivered, so a flow asks here before it
 * says so. An output is known by its key and its name; one that is not listed has been delivered everywhere.
 */
#pragma once

#include "engine/flow.h"

/* From the least to the most serious. */
typedef enum { OUTPUT_DELIVERED, OUTPUT_WAITING, OUTPUT_REFUSED, OUTPUT_DISCARDED } OutputState;

/* As the API spells them. */
extern const char *const output_state_names[];

/* One output at one endpoint. */
typedef struct {
    Str key;
    const char *name;
    OutputState state;
    int64_t delivery;
    const char *to; /* The endpoint's URL. */
    const char
        *cause; /* Why it was refused, by whom it was discarded, or why its last try failed; or NULL. */
} Undelivered;

typedef LIST_OF(Undelivered) UndeliveredList;

/* Those with any of these keys, oldest first. One that was discarded stays until it is resent. */
UndeliveredList work_undelivered(Work *work, const Strs *keys);

/* The most serious entry for one output; NULL if it has been delivered. */
const Undelivered *undelivered_find(const UndeliveredList *list, Str key, const char *name);

/* For the engine: keeps the list as a delivery is discarded, and as one is sent again. */
void undelivered_note_discard(Tx *tx, int64_t delivery);
void undelivered_note_resend(Tx *tx, int64_t delivery);
