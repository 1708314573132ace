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

bool line_has_as_partners_first(const Line *line, int64_t arrival)
{
    size_t place = 0;
    while (place < line->n && line->items[place].id != arrival)
        place++;
    if (place == line->n)
        return false;
    for (size_t i = 0; i < place; i++)
        if (g_str_equal(line->items[i].partner, line->items[place].partner))
            return false;
    return true;
}
