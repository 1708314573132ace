#include "auth/rights.h"

#include "auth/token.h"

Rights rights_read(Tx *tx)
{
    const char *tag = "";
    Rows store = db_query(tx, "SELECT tag FROM store");
    rows_next(&store, &tag);
    /* A revoked token leaves no row. The audit trail, which is never cut, has its name. */
    return (Rights){
        .tag = tag,
        .users = db_query(tx, "SELECT name, created, hash, role, flows, partner, disabled FROM users"),
        .revocations = audit_find(tx, TOKEN_REVOKED),
    };
}

bool rights_apply(Tx *tx, Rights rights)
{
    db_exec(tx, "DELETE FROM sessions");
    const char *name, *hash, *role, *flows, *partner;
    for (int64_t created, disabled;
         rows_next(&rights.users, &name, &created, &hash, &role, &flows, &partner, &disabled);)
        db_exec(tx,
                "UPDATE users SET hash = :hash, role = :role, flows = :flows, partner = :partner, disabled = "
                ":disabled "
                "WHERE name = :name AND created = :created",
                hash, role, flows, partner, disabled, name, created);

    for (size_t i = 0; i < rights.revocations.n; i++) {
        const AuditLine *line = &rights.revocations.items[i];
        db_exec(tx, "DELETE FROM tokens WHERE name = :name AND created <= :time",
                PARAM(name, line->action + strlen(TOKEN_REVOKED)), line->time);
        /* The line is kept, for the next restore. */
        audit_carry_over(tx, line);
    }
    return db_number(tx, "SELECT COUNT(*) FROM store WHERE tag = :tag", rights.tag);
}

#define HOLDER "name || ' (' || role || COALESCE(' ' || NULLIF(partner, name), '') || ')'"

Strs rights_holders(Tx *tx)
{
    return rows_texts(db_query(tx, "SELECT 'the user ' || " HOLDER " FROM users WHERE disabled = 0 UNION ALL "
                                   "SELECT 'the token ' || " HOLDER " FROM tokens ORDER BY 1"),
                      tx_arena(tx));
}
