#include "flow/air/hub/masters.h"

#include "flow/air/hub/indexes.h"
#include "flow/air/hub/refusals.h"

const char *const standing_names[] = {"incomplete", "stopped",     "rejected", "held",
                                      "sent",       "accepted",    "stored",   "cancelled",
                                      "waiting",    "undelivered", NULL};

HouseStanding house_standing(const StoredHouse *stored)
{
    const StoredVerdict *verdict = &stored->verdict;
    const HouseCopy *foremost = copies_foremost(&stored->copies);
    const StoredReply *reply = stored_reply(stored);
    if (stored->cancelled)
        return HOUSE_CANCELLED;
    if (stored_lacks(stored))
        return HOUSE_INCOMPLETE;
    if (verdict->stopped)
        return verdict->stopped == stored->message ? HOUSE_STOPPED : HOUSE_WAITING;
    if (reply->rejected)
        return HOUSE_REJECTED;
    if (house_is_from_fhl(&stored->house))
        return HOUSE_STORED;
    if (verdict->held)
        return HOUSE_HELD;
    if (verdict->unrouted)
        return verdict->unrouted == stored->message ? HOUSE_UNDELIVERED : HOUSE_WAITING;
    if (foremost->fhl.body.n == 0 || foremost->renew)
        return HOUSE_WAITING;
    if (foremost->undelivered)
        return foremost->undelivered->state == OUTPUT_WAITING ? HOUSE_WAITING : HOUSE_UNDELIVERED;
    if (reply->arrival)
        return HOUSE_ACCEPTED;
    return foremost->fhl.unsent ? HOUSE_UNDELIVERED : HOUSE_SENT;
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
             &tally->routes, &tally->holdup, &tally->carrier, &tally->other_carrier),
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
        " cancelled, origin, destination, flight, pieces, weight, unit, routes, holdup, carrier,"
        " other_carrier FROM air_masters WHERE flow = :flow AND master IN :numbers",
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
        master_choose_route(&master, master_airports_of(stored->chosen_route));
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
            " carrier = :carrier, other_carrier = :other_carrier, undelivered = :undelivered"
            " WHERE flow = :flow AND master = :master",
            PARAM(incomplete, n[HOUSE_INCOMPLETE]), PARAM(stopped, n[HOUSE_STOPPED]),
            PARAM(rejected, n[HOUSE_REJECTED]), PARAM(held, n[HOUSE_HELD]), PARAM(sent, n[HOUSE_SENT]),
            PARAM(accepted, n[HOUSE_ACCEPTED]), PARAM(from_fhl, n[HOUSE_STORED]),
            PARAM(cancelled, n[HOUSE_CANCELLED]), tally->origin, tally->destination, tally->flight,
            tally->pieces, tally->weight, tally->unit, tally->routes, tally->holdup, tally->carrier,
            tally->other_carrier, PARAM(undelivered, n[HOUSE_UNDELIVERED]), work->flow, master);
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

void masters_move_house(Work *work, Str master, HouseStanding from, HouseStanding to)
{
    int change[N_STANDINGS] = {0};
    change[from]--;
    change[to]++;
    db_exec(
        work->tx,
        "UPDATE air_masters SET rejected = rejected + :rejected, held = held + :held, sent = sent + :sent,"
        " accepted = accepted + :accepted, from_fhl = from_fhl + :from_fhl,"
        " undelivered = undelivered + :undelivered WHERE flow = :flow AND master = :master AND pending = 0",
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

/* Masters that only the engine knows to be blocked: by a case, or by an FHL that was refused or discarded.
 * One that has a case may have no row yet, and then stands in the list by that case's id. */
#define TROUBLED                                                                                             \
    "SELECT master, message AS id FROM air_refusals WHERE message IN :cases"                                 \
    " UNION ALL SELECT master, 0 FROM air_houses WHERE flow = :flow AND key IN :refused"                     \
    " UNION ALL SELECT master, 0 FROM air_houses WHERE flow = :flow AND key IN :discarded"                   \
    "  AND fhl_name IN :discarded_names AND cancelled = 0"                                                   \
    " UNION ALL SELECT substr(key, 1, 12), 0 FROM air_copies WHERE flow = :flow AND key IN :discarded"       \
    "  AND fhl_name IN :discarded_names"

#define LATEST(condition)                                                                                    \
    "SELECT master, CAST(latest AS TEXT) AS place FROM ("                                                    \
    " SELECT * FROM (SELECT master, latest FROM air_masters WHERE " condition " flow >= :flow"               \
    "  AND (flow, latest) < (:flow, :before) ORDER BY flow DESC, latest DESC LIMIT :n) loaded"               \
    " UNION SELECT t.master, COALESCE((SELECT latest FROM air_masters m"                                     \
    "   WHERE m.flow = :flow AND m.master = t.master), MAX(t.id)) FROM (" TROUBLED ") t GROUP BY t.master"   \
    ") u WHERE latest < :before ORDER BY u.latest DESC LIMIT :n"

ListedMasters masters_latest(Work *work, bool only_blocked, const Page *page)
{
    enum { MOST_TROUBLES = 2000 };
    Ints cases = work_latest_cases(work, MOST_TROUBLES);
    UndeliveredList stopped = work_stopped_outputs(work, MOST_TROUBLES);
    Strs refused = {0}, discarded = {0}, discarded_names = {0};
    for (const Undelivered *fhl = stopped.items; fhl < stopped.items + stopped.n; fhl++) {
        if (fhl->state == OUTPUT_REFUSED) {
            list_add(work->arena, &refused, fhl->key);
        } else {
            list_add(work->arena, &discarded, fhl->key);
            list_add(work->arena, &discarded_names, str_of(fhl->name));
        }
    }
    Rows rows =
        db_query(work->tx, only_blocked ? LATEST(IS_BLOCKED " AND") : LATEST(""), work->flow,
                 PARAM(before, page_key(page, 0, INT64_MAX)), PARAM(n, page_rows(page)), db_ints(&cases),
                 db_texts(&refused), db_texts(&discarded), db_texts(&discarded_names));
    return read_list(rows, work->arena);
}

ListedMasters masters_starting(Work *work, const char *start, const Page *page)
{
    const char *from =
        strcmp(page->after, start) < 0 ? start : stored_past_houses(str_of(page->after), work->arena);
    KeyRange range = {.from = str_of(from), .past = str_of(stored_past_houses(str_of(start), work->arena))};
    Ints cases = refusals_cases_in(work, range);
    Rows rows = db_query(
        work->tx,
        "SELECT master, master FROM (SELECT * FROM (SELECT master FROM air_masters WHERE flow = :flow"
        " AND master >= :from AND master < :past ORDER BY master LIMIT :n) loaded"
        " UNION SELECT master FROM air_refusals WHERE message IN :cases AND master >= :from"
        " AND master < :past) u ORDER BY u.master LIMIT :n",
        work->flow, range.from, range.past, db_ints(&cases), PARAM(n, page_rows(page)));
    return read_list(rows, work->arena);
}

Ints masters_cases(Work *work, Str master)
{
    enum { MOST = 50 };
    KeyRange range = stored_key_range(master, work->arena);
    Ints all = refusals_cases_in(work, range), first = {0};
    CaseSummaries keyed = work_cases_in(work, range, MOST);
    for (size_t i = 0; i < keyed.n; i++)
        list_add(work->arena, &all, keyed.items[i].id);
    ints_sort(&all);
    for (size_t i = 0; i < all.n && first.n < MOST; i++)
        if (i == 0 || all.items[i] != all.items[i - 1])
            list_add(work->arena, &first, all.items[i]);
    return first;
}
