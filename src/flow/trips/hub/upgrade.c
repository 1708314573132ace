#include "flow/trips/hub/upgrade.h"

#include "engine/flow.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/claims.h"

enum { TRIPS_A_PAGE = 500 };

/* The editions that the warehouse has */

/* `sent` was a list of lines: each order's key, and after it its number unless an earlier order had that. */
static bool is_order_key(Str line)
{
    return memchr(line.p, '/', line.n) != NULL;
}

/* For a trip that failed, the order may have changed since it was sent under `number`. */
static Drop drop_as_sent(const Renderer *renderer, const Order *order, const char *number)
{
    enum { LONGEST_OWNER = 3 };
    Arena *arena = renderer->arena;
    Drop drop = order_left_out(renderer, order) ? (Drop){0} : order_drop(renderer, order);
    if (g_strcmp0(drop.number, number) == 0)
        return drop;
    if (!drop.owner || !g_str_has_prefix(number, drop.owner))
        drop.owner = arena_copy(arena, str_head(str_of(number), LONGEST_OWNER)).p;
    Order *sent = arena_make(arena, Order, 1);
    *sent = *order;
    sent->external_ref = strlen(number) > strlen(drop.owner) ? number + strlen(drop.owner) : number;
    return (Drop){.order = sent, .owner = drop.owner, .number = number};
}

static Edition edition_from_names(const Renderer *renderer, Board *board, const Trip *trip)
{
    Arena *arena = renderer->arena;
    Edition edition = {.depart = trip->heading.depart};
    for (Str rest = ((const StoredSending *)trip->extra)->sent; rest.n > 0;) {
        const Order *order = &board_placing(board, arena_copy(arena, str_cut(&rest, '\n')).p)->now.order;
        Str after = rest, line = str_cut(&after, '\n');
        if (line.n > 0 && !is_order_key(line)) {
            const char *number =
                arena_own(arena, g_uri_unescape_segment(line.p, line.p + line.n, NULL), g_free);
            list_add(arena, &edition.drops, drop_as_sent(renderer, order, number));
            rest = after;
        } else if (!order_left_out(renderer, order)) {
            list_add(arena, &edition.drops, order_drop(renderer, order));
        }
    }
    return edition;
}

/* Returns the last key of the page; or NULL if it is empty. */
static char *convert_page(Work *work, const char *after)
{
    Strs keys = rows_texts(
        db_query(
            work->tx,
            "SELECT key FROM trips WHERE flow = :flow AND key > :after AND sent <> '' ORDER BY key LIMIT :n",
            work->flow, after, PARAM(n, TRIPS_A_PAGE)),
        work->arena);
    if (keys.n == 0)
        return NULL;
    Board board = board_new(work->arena);
    stored_load_trips(work, &board, &keys);
    Strs orders = {0};
    for (size_t i = 0; i < keys.n; i++)
        for (Str rest = stored_sending(board_trip(&board, keys.items[i].p), work->arena)->sent; rest.n > 0;)
            list_add(work->arena, &orders, str_cut(&rest, '\n'));
    stored_load_orders(work, &board, &orders);

    Renderer renderer = stored_renderer(work, &board, NULL);
    for (size_t i = 0; i < keys.n; i++) {
        const Trip *trip = board_trip(&board, keys.items[i].p);
        Edition edition = edition_from_names(&renderer, &board, trip);
        stored_save_sent(work, trip, &(Edition){0}, &edition);
    }
    return g_strdup(keys.items[keys.n - 1].p);
}

static void convert_editions(const Work *work)
{
    g_autoptr(Arena) scratch = arena_new();
    Work paged = *work;
    paged.arena = scratch;
    for (char *after = g_strdup(""), *last; after; after = last) {
        Arena *lasting = tx_swap_arena(work->tx, scratch);
        last = convert_page(&paged, after);
        arena_reset(tx_swap_arena(work->tx, lasting));
        g_free(after);
    }
}

/* Of the trips with one id, the warehouse has only the one that was last in a file. The others are sent at
 * their next change or repeat; or, if they depart after that one, when it has left. */
static void forget_overwritten(Work *work)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT t.key, t.trip_id, t.depart, t.sent <> '' FROM trips t JOIN trip_records r ON r.flow "
                 "= t.flow AND r.trip = t.key "
                 "WHERE t.flow = :flow AND unindexed(r.outcome) = 1 AND t.trip_id IN "
                 "(SELECT trip_id FROM trips WHERE flow = :flow GROUP BY trip_id HAVING COUNT(*) > 1) "
                 "ORDER BY t.trip_id, r.round DESC, r.id DESC",
                 work->flow);
    const TripRules *rules = &trips_settings(work)->rules;
    const char *horizon = claims_horizon(rules, work->now, work->arena);
    struct {
        const char *key, *id, *depart;
        bool has_orders;
    } row, last = {.key = "", .id = "", .depart = ""};
    while (rows_next(&rows, &row.key, &row.id, &row.depart, &row.has_orders)) {
        if (!g_str_equal(row.id, last.id))
            last = row;
        if (g_str_equal(row.key, last.key) || !row.has_orders)
            continue;
        db_exec(work->tx, "UPDATE trips SET sent = '' WHERE flow = :flow AND key = :key", work->flow,
                row.key);
        if (strcmp(row.depart, horizon) <= 0)
            continue;
        bool waits =
            last.has_orders && strcmp(last.depart, horizon) > 0 && strcmp(last.depart, row.depart) <= 0;
        db_exec(work->tx,
                "UPDATE trips SET view = :view, waits_until = :until WHERE flow = :flow AND key = :key",
                PARAM(view, VIEW_FAILING), PARAM(until, waits ? work->now : 0), work->flow, row.key);
    }
}

/* What files last said of the trips that operators have changed */

static bool is_among(const Ints *edits, int64_t arrival)
{
    for (size_t i = 0; i < edits->n; i++)
        if (edits->items[i] == arrival)
            return true;
    return false;
}

static void recall_orders(Work *work, const Ints *edits, Board *board, Trip *trip, const TripChange *filed,
                          int64_t rank)
{
    bool is_replaced = is_among(edits, trip->rank);
    for (size_t i = 0; i < filed->orders.n; i++) {
        Placing *placing = board_placing_in(board, filed, filed->orders.items[i].oms_ref);
        PlacingState state = placing->now;
        bool is_dropped = is_replaced && state.rank == rank;
        if (!*state.order.oms_ref || state.filed_on || !(is_dropped || is_among(edits, state.rank)))
            continue;
        state.filed = filed->orders.items[i];
        state.filed_on = trip;
        state.mark = state.trip || trip->deleted ? PLACING_PLAIN : PLACING_REMOVED;
        placing_set(placing, &state);
        stored_save_placing(work, placing);
    }
}

static void recall_trip(Work *work, const Ints *edits, const char *key)
{
    const Message *file = work_recall_file(work, key);
    const TripChange *filed = file ? file->value : NULL;
    Board board = board_new(work->arena);
    if (filed)
        stored_load_subjects(work, &board, &filed, 1);
    Trip *trip = filed ? board_trip(&board, key) : stored_trip(work, &board, key);
    if (!trip)
        return;
    if (filed)
        recall_orders(work, edits, &board, trip, filed, file->arrival);
    if (!is_among(edits, trip->heading_rank))
        return;
    trip->filed = row_blank();
    if (filed) {
        trip->filed.heading = filed->heading;
        trip->filed.deleted = filed->kind == CHANGE_DELETE ? "Y" : "N";
    }
    stored_save_trip(work, trip, stored_sending(trip, work->arena)->view);
}

static void recall_files(Work *work)
{
    Ints edits = work_recall_edits(work);

    /* An order that an operator last set is the operator's own, unless some trip's last file proves to name
     * it. */
    GString *blank = arena_string(work->arena);
    TripRow row = row_blank();
    row_pack(&row, PART_ORDER, blank);
    db_exec(work->tx,
            "UPDATE trip_orders SET filed = :blank, filed_on = '' WHERE flow = :flow AND arrival IN :edits",
            PARAM(blank, (const char *)blank->str), work->flow, db_ints(&edits));

    /* Latest first, so that an order is filed on the last trip that named it. */
    Rows rows = db_query(
        work->tx,
        "SELECT key FROM trips WHERE flow = :flow "
        "AND (touched_by IN :edits OR headed_by IN :edits OR key IN "
        "(SELECT trip FROM trip_orders WHERE flow = :flow AND filed IS NOT NULL)) ORDER BY arrival DESC",
        work->flow, db_ints(&edits));
    for (const char *key; rows_next(&rows, &key);)
        recall_trip(work, &edits, key);
}

void upgrade_inherited(Work *work)
{
    if (!db_number(work->tx, "SELECT inherited FROM trip_flows WHERE flow = :flow", work->flow))
        return;
    forget_overwritten(work);
    convert_editions(work);
    recall_files(work);
    db_exec(work->tx, "UPDATE trip_flows SET inherited = 0 WHERE flow = :flow", work->flow);
}
