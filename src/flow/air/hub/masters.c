#include "flow/air/hub/masters.h"

#include "engine/config.h"
#include "engine/delivery.h"
#include "engine/queue.h"

const char *const standing_names[] = {"incomplete", "stopped",   "rejected", "sent", "accepted",
                                      "stored",     "cancelled", "waiting",  NULL};

Standing house_standing(const StoredHouse *stored, Parts required)
{
    if (stored->cancelled)
        return HOUSE_CANCELLED;
    if (house_is_from_fhl(&stored->house))
        return HOUSE_STORED;
    if (house_lacks(&stored->house, required))
        return HOUSE_INCOMPLETE;
    if (stored->verdict.stopped)
        return stored->verdict.stopped == stored->message ? HOUSE_STOPPED : HOUSE_WAITING;
    if (stored->fhl.body.n == 0)
        return HOUSE_WAITING;
    if (stored->reply.arrival)
        return stored->reply.rejected ? HOUSE_REJECTED : HOUSE_ACCEPTED;
    return HOUSE_SENT;
}

void masters_note_change(Work *work, Str master)
{
    db_exec(work->tx,
            "INSERT INTO air_masters (flow, master, latest, changed) VALUES (:flow, :master, :id, :now)"
            " ON CONFLICT (flow, master) DO UPDATE SET latest = :id, changed = :now, pending = 1",
            work->flow, master, db_next_id(work->tx), work->now);
}

void masters_save_tally(Work *work, Str master, const MasterTally *tally)
{
    const int64_t *n = tally->houses;
    db_exec(work->tx,
            "UPDATE air_masters SET pending = 0, incomplete = :incomplete, stopped = :stopped,"
            " rejected = :rejected, sent = :sent, accepted = :accepted, from_fhl = :from_fhl,"
            " cancelled = :cancelled WHERE flow = :flow AND master = :master",
            n[HOUSE_INCOMPLETE], n[HOUSE_STOPPED], n[HOUSE_REJECTED], n[HOUSE_SENT], n[HOUSE_ACCEPTED],
            n[HOUSE_STORED], n[HOUSE_CANCELLED], work->flow, master);
    db_exec(work->tx,
            "UPDATE air_masters SET origin = :origin, destination = :destination, flight = :flight,"
            " pieces = :pieces, weight = :weight, unit = :unit WHERE flow = :flow AND master = :master",
            tally->origin, tally->destination, tally->flight, tally->pieces, tally->weight, tally->unit,
            work->flow, master);
}

void masters_move_house(Work *work, Str master, Standing from, Standing to)
{
    int change[N_STANDINGS] = {0};
    change[from]--;
    change[to]++;
    db_exec(work->tx,
            "UPDATE air_masters SET rejected = rejected + :rejected, sent = sent + :sent,"
            " accepted = accepted + :accepted WHERE flow = :flow AND master = :master AND pending = 0",
            change[HOUSE_REJECTED], change[HOUSE_SENT], change[HOUSE_ACCEPTED], work->flow, master);
}

#define OF_MASTER " AND key >= :master AND key < :past"

/* The engine's tables have these, and they change without the flow hearing of it. */
static void count_open_work(Work *work, Str master, StoredMaster *found)
{
    Ints endpoints = {0};
    const Endpoints *to = &work->owner->endpoints[ROLE_TO];
    for (size_t i = 0; i < to->n; i++)
        list_add(work->arena, &endpoints, to->items[i]->id);
    Rows rows = db_query(
        work->tx,
        "SELECT (SELECT COUNT(DISTINCT key) FROM (SELECT key, by_job FROM messages WHERE flow = "
        ":flow" OF_MASTER " AND " IS_STUCK " ORDER BY key LIMIT 10000) c WHERE by_job = 0),"
        " (SELECT COUNT(DISTINCT key) FROM (SELECT key FROM deliveries WHERE endpoint IN :endpoints" OF_MASTER
        " AND " IS_OPEN " ORDER BY endpoint, key LIMIT 10000) d)",
        work->flow, master, past_houses(master, work->arena), db_ints(&endpoints));
    rows_next(&rows, &found->refused, &found->undelivered);
}

StoredMaster masters_get(Work *work, Str master)
{
    Rows rows = db_query(
        work->tx,
        "SELECT changed, pending, incomplete, stopped, rejected, sent, accepted, from_fhl, cancelled, origin,"
        " destination, flight, pieces, weight, unit FROM air_masters WHERE flow = :flow AND master = :master",
        work->flow, master);
    StoredMaster found = {0};
    MasterTally *tally = &found.tally;
    int64_t *n = tally->houses;
    rows_next(&rows, &found.changed, &found.pending, &n[HOUSE_INCOMPLETE], &n[HOUSE_STOPPED],
              &n[HOUSE_REJECTED], &n[HOUSE_SENT], &n[HOUSE_ACCEPTED], &n[HOUSE_STORED], &n[HOUSE_CANCELLED],
              &tally->origin, &tally->destination, &tally->flight, &tally->pieces, &tally->weight,
              &tally->unit);
    count_open_work(work, master, &found);
    return found;
}

static ListedMasters read_list(Rows rows, Arena *arena)
{
    ListedMasters masters = {0};
    for (ListedMaster row; rows_next(&rows, &row.number, &row.position);)
        list_add(arena, &masters, row);
    return masters;
}

/* A house in the hospital never reached the flow's tables, so its master is known only from the case. */
#define LATEST(condition)                                                                                    \
    "SELECT master, CAST(latest AS TEXT) AS place FROM ("                                                    \
    " SELECT * FROM (SELECT master, latest FROM air_masters WHERE " condition " flow >= :flow"               \
    "  AND (flow, latest) < (:flow, :before) ORDER BY flow DESC, latest DESC LIMIT :n) loaded"               \
    " UNION SELECT r.master, COALESCE((SELECT latest FROM air_masters m"                                     \
    "   WHERE m.flow = :flow AND m.master = r.master), r.latest) FROM ("                                     \
    "  SELECT substr(key, 1, 12) AS master, MAX(id) AS latest FROM (SELECT key, id FROM messages"            \
    "   WHERE flow = :flow AND state = 'hospital' ORDER BY arrival DESC, id DESC LIMIT 2000) c"              \
    "  WHERE substr(key, 13, 1) = '_' AND key LIKE '___-%' AND key NOT LIKE '%:%' GROUP BY 1) r"             \
    ") u WHERE latest < :before ORDER BY u.latest DESC LIMIT :n"

ListedMasters masters_latest(Work *work, bool only_blocked, const Page *page)
{
    return read_list(db_query(work->tx, only_blocked ? LATEST(IS_BLOCKED " AND") : LATEST(""), work->flow,
                              page_key(page, 0, INT64_MAX), page_rows(page)),
                     work->arena);
}

ListedMasters masters_starting(Work *work, const char *start, const Page *page)
{
    const char *from = strcmp(page->after, start) < 0 ? start : past_houses(str_of(page->after), work->arena);
    return read_list(
        db_query(
            work->tx,
            "SELECT master, master FROM (SELECT * FROM (SELECT master FROM air_masters WHERE flow = :flow"
            " AND master >= :start AND master < :past ORDER BY master LIMIT :n) loaded"
            " UNION SELECT substr(key, 1, 12) FROM (SELECT key FROM messages WHERE flow = :flow"
            " AND key >= :start AND key < :past AND " IS_STUCK " ORDER BY key LIMIT 2000) c"
            " WHERE substr(key, 13, 1) = '_' AND key LIKE '___-%' AND key NOT LIKE '%:%') u"
            " ORDER BY u.master LIMIT :n",
            work->flow, from, past_houses(str_of(start), work->arena), page_rows(page)),
        work->arena);
}

Ints masters_cases(Work *work, Str master)
{
    return rows_numbers(db_query(work->tx,
                                 "SELECT id FROM messages WHERE flow = :flow" OF_MASTER " AND " IS_STUCK
                                 " ORDER BY key, arrival, id LIMIT 50",
                                 work->flow, master, past_houses(master, work->arena)),
                        work->arena);
}
