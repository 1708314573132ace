/* Outputs that have not reached every endpoint in `to`. "Sent" means delivered, so a flow asks here before it
 * says so. An output is known by its key and its name; one that is not listed has been delivered everywhere.
 */
#pragma once

#include "engine/flow/work.h"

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
    const char *to;      /* The endpoint's URL. */
    const char *partner; /* Whose endpoint that is; NULL for the flow's own. */
    /* Why it was refused, by whom it was discarded, or why its last try failed; or NULL. */
    const char *cause;
    /* The endpoint is a `to` of the flow's own without `fallback`, such as an archive, and another has that.
     */
    bool is_beside_fallback;
} Undelivered;

typedef LIST_OF(Undelivered) UndeliveredList;

/* Those with any of these keys, oldest first. One that was discarded stays until it is resent. */
UndeliveredList work_undelivered(Work *work, const Strs *keys);

/* The most serious entry for one output; NULL if it has been delivered. */
const Undelivered *undelivered_find(const UndeliveredList *list, Str key, const char *name);

/* The keys in this range for which work_undelivered may find something. */
Strs work_undelivered_keys(Work *work, KeyRange keys);

/* The latest `most` that were refused, and all that were discarded. They have no `cause`. */
UndeliveredList work_stopped_outputs(Work *work, int64_t most);

/* Has a delivery that was refused tried again. */
void work_retry_delivery(Work *work, int64_t delivery);

/* As the API spells it; NULL once `retention` has removed the delivery. */
const char *work_delivery_state(Work *work, int64_t delivery);
