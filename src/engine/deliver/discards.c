#include "engine/deliver/discards.h"

void discards_add(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "INSERT INTO discards SELECT flow, key, id, name, endpoint, note FROM deliveries "
            "WHERE id = :id AND subject IS NULL",
            PARAM(id, delivery));
}

void discards_remove(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "DELETE FROM discards WHERE (flow, key, name, endpoint) IN "
            "(SELECT flow, key, name, endpoint FROM deliveries WHERE id = :id)",
            PARAM(id, delivery));
}
