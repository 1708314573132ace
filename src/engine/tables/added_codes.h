/* Codes that people add to a flow's code tables, beside those of its settings. */
#pragma once

#include "config/config.h"
#include "store/db.h"

typedef struct {
    const char *table, *code, *who;
    int64_t time;
} AddedCode;

typedef LIST_OF(AddedCode) AddedCodes;

/* By table and then by code. */
AddedCodes added_codes_list(Tx *tx, const char *flow);

/* Each returns whether it changed anything. Adding fails the transaction once a flow has too many. */
bool added_codes_put(Tx *tx, const char *flow, const AddedCode *code);
bool added_codes_remove(Tx *tx, const char *flow, const AddedCode *code);

/* Adds codes that added_codes_list gave for another flow or store, to a flow that has none. */
void added_codes_copy(Tx *tx, const char *flow, const AddedCodes *codes);

/* Brings the flow's tables up to date with a read transaction's snapshot. Call it before checking any data. A
 * thread with an older snapshot never takes back what another has loaded. */
void added_codes_load(Tx *tx, const Flow *flow);
