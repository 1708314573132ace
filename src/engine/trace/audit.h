/* The audit trail: one line for each thing that a person, or a token on their behalf, did. */
#pragma once

#include "store/page.h"

/* `flow` is empty for what concerns the whole hub. The action is in the past tense: "paused deliveries". */
void audit_add(Tx *tx, const char *who, const char *flow, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The lines of these flows, newest first. */
json_t *audit_list(Tx *tx, const Strs *flows, const Page *page);

typedef struct {
    int64_t time;
    const char *who, *action;
} AuditLine;

typedef LIST_OF(AuditLine) AuditLines;

/* The whole hub's lines whose action starts so, oldest first. `start` has no % or _. */
AuditLines audit_find(Tx *tx, const char *start);

/* Adds a line that audit_find gave in another store, unless this one has it. */
void audit_carry_over(Tx *tx, const AuditLine *line);
