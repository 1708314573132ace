/* A backup knows who had access when it was made. What has been taken away since must stay so after a
 * restore. */
#pragma once

#include "engine/trace/audit.h"

/* What the store that is about to be replaced says of access. */
typedef struct {
    const char *tag; /* The store's, which its backups share. */
    Rows users;
    AuditLines revocations;
} Rights;

Rights rights_read(Tx *tx);

/* In the restored store: ends every session, revokes those tokens again, and gives users their latest
 * password, role, partner and state. Returns false if `rights` are of a store that has nothing to do with
 * this one. */
bool rights_apply(Tx *tx, Rights rights);

/* Who can sign in or call, each as "the token erp (partner)". */
Strs rights_holders(Tx *tx);
