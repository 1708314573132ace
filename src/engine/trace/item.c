#include "engine/trace/item.h"

#define AN_ARRIVAL "SELECT flow, name, body, partner, received, is_addressed FROM arrivals WHERE id = :id"
#define A_MESSAGE "SELECT flow, NULL, body, NULL, 0, 0 FROM messages WHERE id = :id"
#define A_DELIVERY "SELECT flow, name, body, NULL, 0, 0 FROM deliveries WHERE id = :id"

TraceItem trace_item(Tx *tx, TraceKind kind, int64_t id)
{
    Rows rows = {0};
    if (kind == TRACE_MESSAGE || kind == TRACE_CASE)
        rows = db_query(tx, A_MESSAGE, id);
    if (kind == TRACE_DELIVERY || (kind == TRACE_CASE && rows.n == 0))
        rows = db_query(tx, A_DELIVERY, id);
    if (kind == TRACE_ARRIVAL || (kind == TRACE_CASE && rows.n == 0))
        rows = db_query(tx, AN_ARRIVAL, id);
    TraceItem item = {0};
    rows_next(&rows, &item.flow, &item.name, &item.body, &item.partner, &item.received, &item.is_addressed);
    return item;
}
