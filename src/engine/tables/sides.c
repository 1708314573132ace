#include "engine/tables/sides.h"

#include "base/clock.h"

/* A partner may have sent by its token before it was given a side. */
void sides_enrol(Tx *tx, const Flow *flow)
{
    Strs partners = {0};
    for (size_t i = 0; i < flow->sides.n; i++)
        list_add(tx_arena(tx), &partners, str_of(flow->sides.items[i]->partner));
    db_exec(tx, "DELETE FROM sides WHERE flow = :flow AND partner NOT IN :partners", PARAM(flow, flow->name),
            db_texts(&partners));
    if (partners.n > 0)
        db_exec(tx,
                "INSERT INTO sides SELECT :flow, value, :now, (SELECT received FROM arrivals "
                "WHERE partner = value AND flow = :flow ORDER BY id DESC LIMIT 1) FROM :partners p "
                "WHERE value NOT IN (SELECT partner FROM sides WHERE flow = :flow)",
                PARAM(flow, flow->name), PARAM(now, clock_now()), db_texts(&partners));
}

void side_note_file(Tx *tx, const Side *side, int64_t now)
{
    db_exec(tx, "UPDATE sides SET last_file = :now WHERE flow = :flow AND partner = :partner", now,
            PARAM(flow, side->flow->name), side->partner);
}

GHashTable *sides_arrivals(Tx *tx, const Flow *flow)
{
    GHashTable *by_partner = arena_table(tx_arena(tx));
    Rows rows = db_query(tx, "SELECT partner, began, last_file FROM sides WHERE flow = :flow",
                         PARAM(flow, flow->name));
    Arrivals *arrivals = arena_make(tx_arena(tx), Arrivals, rows.n + 1);
    for (const char *partner; rows_next(&rows, &partner, &arrivals->began, &arrivals->last); arrivals++)
        g_hash_table_insert(by_partner, (void *)partner, arrivals);
    return by_partner;
}
