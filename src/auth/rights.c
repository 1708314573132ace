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
        .users = db_query(tx, "SELECT name, created, hash, role, flows, disabled FROM users"),
        .revocations =
            db_query(tx, "SELECT time, who, action FROM audit WHERE flow = '' AND action LIKE '" TOKEN_REVOKED
                         "%' ORDER BY id"),
    };
}

bool rights_apply(Tx *tx, Rights rights)
{
    const char *name, *hash, *role, *flows;
    for (int64_t created, disabled;
         rows_next(&rights.users, &name, &created, &hash, &role, &flows, &disabled);)
        db_exec(tx,
                "UPDATE users SET hash = :hash, role = :role, flows = :flows, disabled = :disabled "
                "WHERE name = :name AND created = :created",
                hash, role, flows, disabled, name, created);

    const char *who, *action;
    for (int64_t time; rows_next(&rights.revocations, &time, &who, &action);) {
        db_exec(tx, "DELETE FROM tokens WHERE name = :name AND created <= :time",
                PARAM(name, action + strlen(TOKEN_REVOKED)), time);
        /* The line is kept, for the next restore. */
        if (!db_number(tx, "SELECT id FROM audit WHERE flow = '' AND time = :time AND action = :action", time,
                       action))
            db_exec(tx, "INSERT INTO audit VALUES (:id, '', :time, :who, :action)", PARAM(id, db_next_id(tx)),
                    time, who, action);
    }
    return db_number(tx, "SELECT COUNT(*) FROM store WHERE tag = :tag", rights.tag);
}

Strs rights_holders(Tx *tx)
{
    return rows_texts(
        db_query(tx,
                 "SELECT 'the user ' || name || ' (' || role || ')' FROM users WHERE disabled = 0 UNION ALL "
                 "SELECT 'the token ' || name || ' (' || role || ')' FROM tokens ORDER BY 1"),
        tx_arena(tx));
}
