#include "engine/process/line.h"

enum { ROWS_A_PAGE = 128, MOST_PAGES = 8 };

/* A page may be all of one arrival's messages, so the next starts at the arrival after it. */
Line line_read(Tx *tx, const Flow *flow)
{
    Line line = {0};
    int64_t after = 0;
    for (int page = 0; page < MOST_PAGES; page++) {
        Rows rows =
            db_query(tx,
                     "SELECT m.arrival, m.partner, m.whole, a.sender, a.size FROM messages m "
                     "LEFT JOIN arrivals a ON a.id = m.arrival WHERE m.flow = :flow "
                     "AND m.state = 'waiting' AND m.arrival > :after ORDER BY m.arrival, m.id LIMIT :n",
                     PARAM(flow, flow->name), after, PARAM(n, ROWS_A_PAGE));
        Str sender;
        int64_t size;
        for (WaitingArrival one; rows_next(&rows, &one.id, &one.partner, &one.is_whole, &sender, &size);) {
            if (one.id == after)
                continue;
            one.from_flow = str_is(sender, sender_kind_names[SENDER_FLOW]);
            one.is_big = size > LARGEST_SMALL_ARRIVAL;
            list_add(tx_arena(tx), &line, one);
            after = one.id;
        }
        if (rows.n < ROWS_A_PAGE)
            break;
    }
    return line;
}

const WaitingArrival *line_find(const Line *line, int64_t arrival)
{
    for (size_t i = 0; i < line->n; i++)
        if (line->items[i].id == arrival)
            return &line->items[i];
    return NULL;
}

bool line_has_as_partners_first(const Line *line, int64_t arrival)
{
    const WaitingArrival *found = line_find(line, arrival);
    if (!found)
        return false;
    for (const WaitingArrival *earlier = line->items; earlier < found; earlier++)
        if (g_str_equal(earlier->partner, found->partner))
            return false;
    return true;
}
