/* What is in the hospital. A case is a message or a delivery; one id names only one of them. */
#pragma once

#include "engine/deliver/delivery.h"

#include <jansson.h>

/* NULL for any. */
typedef struct {
    const char *flow, *code, *partner;
} CaseFilter;

/* docs/operations.md has the forms. */
json_t *hospital_list(Tx *tx, const CaseFilter *filter);

/* Those with these ids, messages first. */
json_t *hospital_cases(Tx *tx, const Ints *ids);

/* A case in full, or one that has left the hospital. Fails the transaction if there is none. */
json_t *hospital_show(Tx *tx, int64_t id);

/* Its bytes as they are now, or as they were before any edit. */
Str hospital_body(Tx *tx, int64_t id, bool original);
int64_t hospital_body_id(Tx *tx, int64_t id, bool original);

/* Gives a message its context, its problems and whether it was edited. Returns false if there is none. */
bool hospital_read_message(Tx *tx, int64_t id, Message *message);

/* How a message is read: by its sender's side, unless another flow sent it. NULL with no `flow`, or no
 * layout. */
const Reading *hospital_reading(Tx *tx, const Flow *flow, int64_t id);

/* Sets `member` to the start of a body, as text, and `member`_size to its size. */
void hospital_add_body(Tx *tx, json_t *report, const char *member, int64_t body);
