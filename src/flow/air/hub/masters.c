#include "flow/air/hub/masters.h"

#include "engine/process/queue.h"
#include "flow/air/hub/schema.h"

const char *const standing_names[] = {"incomplete", "stopped",     "rejected", "held",
                                      "sent",       "accepted",    "stored",   "cancelled",
                                      "waiting",    "undelivered", NULL};

Standing house_standing(const StoredHouse *stored, Parts required)
{
    if (stored->cancelled)
        return HOUSE_CANCELLED;
    if (house_lacks(&stored->house, required))
        return HOUSE_INCOMPLETE;
    if (stored->verdict.stopped)
        return stored->verdict.stopped == stored->message ? HOUSE_STOPPED : HOUSE_WAITING;
    if (stored->reply.rejected)
        return HOUSE_REJECTED;
    if (house_is_from_fhl(&stored->house))
        return HOUSE_STORED;
    if (stored->verdict.held)
        return HOUSE_HELD;
    if (stored->fhl.body.n == 0 || stored->renew)
        return HOUSE_WAITING;
    if (stored->undelivered)
        return stored->undelivered->state == OUTPUT_WAITING ? HOUSE_WAITING : HOUSE_UNDELIVERED;
    if (stored->reply.arrival)
        return HOUSE_ACCEPTED;
    return stored->fhl.unsent ? HOUSE_UNDELIVERED : HOUSE_SENT;
}

static bool read_master(Rows *rows, StoredMaster *row)
{
    MasterTally *tally = &row->tally;
    MasterRejection *rejection = &row->rejection;
    int64_t *n = tally->houses;
    /* More columns than rows_next takes. */
    const Slot slots[] = {
        EACH(SLOT, &row->number, &row->changed, &row->pending, &row->chosen_route, &row->chosen, &row->waived,
             &rejection->text, &rejection->arrival, &rejection->time, &rejection->cleared,
             &n[HOUSE_UNDELIVERED]),
        EACH(SLOT, &n[HOUSE_INCOMPLETE], &n[HOUSE_STOPPED], &n[HOUSE_REJECTED], &n[HOUSE_HELD],
             &n[HOUSE_SENT], &n[HOUSE_ACCEPTED], &n[HOUSE_STORED], &n[HOUSE_CANCELLED], &tally->origin,
             &tally->destination, &tally->flight, &tally->pieces, &tally->weight, &tally->unit,
             &tally->routes, &tally->holdup),
    };
    return rows_scan(rows, slots, G_N_ELEMENTS(slots));
}

StoredMasters masters_fetch(Work *work, const Strs *numbers)
{
    StoredMasters masters = {0};
    for (size_t i = 0; i < numbers->n; i++)
        list_add(work->arena, &masters, (StoredMaster){.number = numbers->items[i]});
    Rows rows = db_query(
        work->tx,
        "SELECT master, changed, pending, chosen_route, chosen, waived, rejection, reply_arrival,"
        " replied, cleared, undelivered, incomplete, stopped, rejected, held, sent, accepted, from_fhl,"
        " cancelled, origin, destination, flight, pieces, weight, unit, routes, holdup FROM air_masters"
        " WHERE flow = :flow AND master IN :numbers",
        work->flow, db_texts(numbers));
    for (StoredMaster row = {0}; read_master(&rows, &row);)
        for (size_t i = 0; i < masters.n; i++)
            if (str_equal(masters.items[i].number, row.number))
                masters.items[i] = row;
    return masters;
}

StoredMaster masters_get(Work *work, Str master)
{
    return masters_fetch(work, &(Strs){.items = &master, .n = 1}).items[0];
}

Master masters_add_up(const StoredMaster *stored, const Houses *live)
{
    Master master = master_add_up(live->items, live->n);
    if (stored->chosen_route.n > 0)
        master_choose_route(&master, airports_of(stored->chosen_route));
    return master;
}

void masters_note_change(Work *work, Str master)
{
    db_exec(work->tx,
            "INSERT INTO air_masters (flow, master, latest, changed) VALUES (:flow, :master, :id, :now)"
            " ON CONFLICT (flow, master) DO UPDATE SET latest = :id, changed = :now",
            work->flow, master, PARAM(id, db_next_id(work->tx)), work->now);
}

void masters_mark(Work *work, Str master, int64_t quiet)
{
    work_mark(work, master, quiet);
    db_exec(work->tx,
            "UPDATE air_masters SET pending = 1 WHERE flow = :flow AND master = :master AND pending = 0",
            work->flow, master);
}

void masters_save_tally(Work *work, Str master, const MasterTally *tally)
{
    const int64_t *n = tally->houses;
    db_exec(work->tx,
            "UPDATE air_masters SET pending = 0, unchecked = 0, incomplete = :incomplete, stopped = :stopped,"
            " rejected = :rejected, held = :held, sent = :sent, accepted = :accepted, from_fhl = :from_fhl,"
            " cancelled = :cancelled, origin = :origin, destination = :destination, flight = :flight,"
            " pieces = :pieces, weight = :weight, unit = :unit, routes = :routes, holdup = :holdup,"
            " undelivered = :undelivered WHERE flow = :flow AND master = :master",
            PARAM(incomplete, n[HOUSE_INCOMPLETE]), PARAM(stopped, n[HOUSE_STOPPED]),
            PARAM(rejected, n[HOUSE_REJECTED]), PARAM(held, n[HOUSE_HELD]), PARAM(sent, n[HOUSE_SENT]),
            PARAM(accepted, n[HOUSE_ACCEPTED]), PARAM(from_fhl, n[HOUSE_STORED]),
            PARAM(cancelled, n[HOUSE_CANCELLED]), tally->origin, tally->destination, tally->flight,
            tally->pieces, tally->weight, tally->unit, tally->routes, tally->holdup,
            PARAM(undelivered, n[HOUSE_UNDELIVERED]), work->flow, master);
}

void masters_save_choices(Work *work, const StoredMaster *master)
{
    db_exec(work->tx,
            "UPDATE air_masters SET chosen_route = :route, chosen = :chosen, waived = :waived"
            " WHERE flow = :flow AND master = :master",
            PARAM(route, master->chosen_route), master->chosen, master->waived, work->flow,
            PARAM(master, master->number));
}

void masters_save_rejection(Work *work, Str master, const MasterRejection *rejection)
{
    db_exec(work->tx,
            "UPDATE air_masters SET rejection = :text, reply_arrival = :arrival, replied = :time,"
            " cleared = :cleared WHERE flow = :flow AND master = :master",
            rejection->text, rejection->arrival, rejection->time, rejection->cleared, work->flow, master);
}

/* Of the things that FHLs wait for, only missing_describe's start with that word. */
Strs masters_short(Work *work)
{
    return rows_texts(db_query(work->tx,
                               "SELECT master FROM air_masters WHERE flow = :flow AND " IS_BLOCKED
                               " AND holdup LIKE 'house %'",
                               work->flow),
                      work->arena);
}

Strs masters_waiting(Work *work, const Strs *numbers)
{
    if (numbers->n == 0)
        return (Strs){0};
    return rows_texts(db_query(work->tx,
                               "SELECT master FROM air_masters WHERE flow = :flow AND master IN :numbers"
                               " AND (pending = 1 OR holdup IS NOT NULL)",
                               work->flow, db_texts(numbers)),
                      work->arena);
}

void masters_move_house(Work *work, Str master, Standing from, Standing to)
{
    int change[N_STANDINGS] = {0};
    change[from]--;
    change[to]++;
    db_exec(
        work->tx,
        "UPDATE air_masters SET rejected = rejected + :rejected, held = held + :held, sent = sent + :sent,"
        " accepted = accepted + :accepted, from_fhl = from_fhl + :from_fhl, undelivered = undelivered + "
        ":undelivered"
        " WHERE flow = :flow AND master = :master AND pending = 0",
        PARAM(rejected, change[HOUSE_REJECTED]), PARAM(held, change[HOUSE_HELD]),
        PARAM(sent, change[HOUSE_SENT]), PARAM(accepted, change[HOUSE_ACCEPTED]),
        PARAM(from_fhl, change[HOUSE_STORED]), PARAM(undelivered, change[HOUSE_UNDELIVERED]), work->flow,
        master);
}

static ListedMasters read_list(Rows rows, Arena *arena)
{
    ListedMasters masters = {0};
    for (ListedMaster row; rows_next(&rows, &row.number, &row.position);)
        list_add(arena, &masters, row);
    return masters;
}

/* Masters that only the engine's tables show to be blocked: by a case, or by an FHL that was refused or
 * discarded. */
#define TROUBLED                                                                                             \
    "SELECT r.master, c.id FROM (SELECT id FROM messages WHERE flow = :flow AND state = 'hospital'"          \
    "  ORDER BY arrival DESC, id DESC LIMIT 2000) c CROSS JOIN air_refusals r WHERE r.message = c.id"        \
    " UNION ALL SELECT substr(key, 1, 12), id FROM (SELECT key, id FROM deliveries WHERE flow = :flow"       \
    "  AND state = 'hospital' AND subject IS NULL ORDER BY id DESC LIMIT 2000) d WHERE key IN"               \
    "  (SELECT key FROM air_houses h WHERE h.flow = :flow AND h.key = d.key)"                                \
    " UNION ALL SELECT h.master, d.delivery FROM discards d CROSS JOIN air_houses h WHERE d.flow = :flow"    \
    "  AND h.flow = :flow AND h.key = d.key AND h.fhl_name = d.name AND h.cancelled = 0"

#define LATEST(condition)                                                                                    \
    "SELECT master, CAST(latest AS TEXT) AS place FROM ("                                                    \
    " SELECT * FROM (SELECT master, latest FROM air_masters WHERE " condition " flow >= :flow"               \
    "  AND (flow, latest) < (:flow, :before) ORDER BY flow DESC, latest DESC LIMIT :n) loaded"               \
    " UNION SELECT t.master, COALESCE((SELECT latest FROM air_masters m"                                     \
    "   WHERE m.flow = :flow AND m.master = t.master), MAX(t.id)) FROM (" TROUBLED ") t GROUP BY t.master"   \
    ") u WHERE latest < :before ORDER BY u.latest DESC LIMIT :n"

ListedMasters masters_latest(Work *work, bool only_blocked, const Page *page)
{
    return read_list(db_query(work->tx, only_blocked ? LATEST(IS_BLOCKED " AND") : LATEST(""), work->flow,
                              PARAM(before, page_key(page, 0, INT64_MAX)), PARAM(n, page_rows(page))),
                     work->arena);
}

#define IS_IN_HOSPITAL "(SELECT state FROM messages WHERE id = r.message) = 'hospital'"

ListedMasters masters_starting(Work *work, const char *start, const Page *page)
{
    const char *from = strcmp(page->after, start) < 0 ? start : past_houses(str_of(page->after), work->arena);
    return read_list(
        db_query(
            work->tx,
            "SELECT master, master FROM (SELECT * FROM (SELECT master FROM air_masters WHERE flow = :flow"
            " AND master >= :start AND master < :past ORDER BY master LIMIT :n) loaded"
            " UNION SELECT * FROM (SELECT master FROM air_refusals r WHERE flow = :flow AND master >= :start"
            " AND master < :past AND " IS_IN_HOSPITAL " ORDER BY master LIMIT 2000) refused) u"
            " ORDER BY u.master LIMIT :n",
            work->flow, PARAM(start, from), PARAM(past, past_houses(str_of(start), work->arena)),
            PARAM(n, page_rows(page))),
        work->arena);
}

Ints masters_cases(Work *work, Str master)
{
    return rows_numbers(
        db_query(
            work->tx,
            "SELECT * FROM (SELECT id FROM messages WHERE flow = :flow AND key >= :master AND key < :past"
            " AND " IS_STUCK " ORDER BY key, arrival, id LIMIT 50) keyed"
            " UNION SELECT * FROM (SELECT message FROM air_refusals r WHERE flow = :flow"
            " AND master = :master AND " IS_IN_HOSPITAL " LIMIT 50) named ORDER BY 1 LIMIT 50",
            work->flow, master, PARAM(past, past_houses(master, work->arena))),
        work->arena);
}
