#include "engine/deliver/undelivered.h"

void undelivered_note_discard(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "INSERT INTO discards SELECT flow, key, id, name, endpoint, note FROM deliveries "
            "WHERE id = :id AND subject IS NULL",
            PARAM(id, delivery));
}

void undelivered_note_resend(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "DELETE FROM discards WHERE (flow, key, name, endpoint) IN "
            "(SELECT flow, key, name, endpoint FROM deliveries WHERE id = :id)",
            PARAM(id, delivery));
}
