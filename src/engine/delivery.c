#include "engine/delivery.h"

#include "base/clock.h"
#include "engine/schema.h"

#define FIRST_OPEN                                                                                           \
    "(SELECT id FROM deliveries WHERE endpoint = :endpoint AND key = :key AND " IS_OPEN                      \
    " ORDER BY id LIMIT 1)"

void delivery_queue(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body, int64_t cause)
{
    for (size_t i = 0; i < to->n; i++) {
        const Endpoint *endpoint = to->items[i];
        int64_t id = db_next_id(tx);
        db_exec(tx,
                "INSERT INTO deliveries (id, flow, endpoint, key, name, body, changed, state, due) "
                "VALUES (:id, :flow, :endpoint, :key, :name, :body, :now, 'waiting', "
                "CASE WHEN " FIRST_OPEN " IS NULL THEN 0 END)",
                id, endpoint->flow->name, endpoint->id, schema_fit_key(key, tx_arena(tx)), name, body,
                clock_now());
        db_exec(tx, "INSERT INTO carried VALUES (:cause, :delivery)", cause, id);
    }
}

void delivery_advance(Tx *tx, int64_t endpoint, Str key)
{
    db_exec(tx,
            "UPDATE deliveries SET due = 0 WHERE id = " FIRST_OPEN
            " AND due IS NULL AND state || '' = 'waiting'",
            endpoint, key);
}
