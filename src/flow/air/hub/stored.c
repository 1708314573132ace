#include "flow/air/hub/stored.h"

#include "flow/air/hub/indexes.h"

#define SELECT_HOUSES                                                                                        \
    "SELECT key, records, message, received, fhl, fhl_name, queued, renew, stopped, held, remark,"           \
    " reply_arrival, replied, rejected, reply, cleared, waiting, cancelled, decided, amended, file_times,"   \
    " filed_unknown, twin, unsent FROM air_houses "

static StoredHouses read_houses(Rows rows, Arena *arena)
{
    StoredHouses houses = {arena_make(arena, StoredHouse, rows.n), .room = rows.n};
    StoredHouse row = {0};
    const char *key_text;
    Str records;
    while (rows_next(&rows, &key_text, &records, &row.message, &row.received, &row.fhl.body, &row.fhl.name,
                     &row.fhl.time, &row.renew, &row.verdict.stopped, &row.verdict.held, &row.verdict.remark,
                     &row.reply.arrival, &row.reply.time, &row.reply.rejected, &row.reply.text, &row.cleared,
                     &row.waiting, &row.cancelled, &row.decided, &row.amended, &row.file_times,
                     &row.filed_unknown, &row.twin, &row.fhl.unsent)) {
        HouseKey key = {0};
        g_strlcpy(key.text, key_text, sizeof key.text);
        row.house = house_unpack(key, records, arena);
        list_add(arena, &houses, row);
    }
    return houses;
}

StoredHouses stored_by_keys(Work *work, const Strs *keys)
{
    if (keys->n == 0)
        return (StoredHouses){0};
    Rows rows =
        db_query(work->tx, SELECT_HOUSES "WHERE flow = :flow AND key IN :keys", work->flow, db_texts(keys));
    return read_houses(rows, work->arena);
}

StoredHouses stored_by_master(Work *work, Str master)
{
    Rows rows = db_query(work->tx, SELECT_HOUSES "WHERE flow = :flow AND master = :master ORDER BY key",
                         work->flow, master);
    return read_houses(rows, work->arena);
}

StoredHouses stored_page(Work *work, Str master, const Strs *troubled, const Page *page)
{
    Rows rows = db_query(
        work->tx,
        SELECT_HOUSES "WHERE flow = :flow AND master = :master AND key > :after AND key < :past"
                      " AND (:all = 1 OR amended = 1 OR (cancelled = 0 AND"
                      "  (waiting + stopped + rejected + held > 0 OR twin <> '' OR key IN :troubled"
                      "   OR (unsent = 1 AND reply_arrival = 0))))"
                      " ORDER BY key LIMIT :n",
        work->flow, master, PARAM(after, arena_printf(work->arena, "%.*s_%s", STR_ARG(master), page->after)),
        PARAM(past, stored_past_houses(master, work->arena)), PARAM(all, troubled == NULL),
        PARAM(troubled, db_texts(troubled ? troubled : &(Strs){0})), PARAM(n, page_rows(page)));
    return read_houses(rows, work->arena);
}

StoredHouses stored_namesakes(Work *work, const HouseKey *key, int64_t since)
{
    Rows rows =
        db_query(work->tx,
                 SELECT_HOUSES "WHERE flow = :flow AND " HOUSE_NUMBER " = :number AND received >= :since"
                               " AND key <> :key AND cancelled = 0 ORDER BY received DESC LIMIT 20",
                 work->flow, PARAM(number, key_house(key)), since, PARAM(key, str_of(key->text)));
    return read_houses(rows, work->arena);
}

Strs stored_shared_numbers(Work *work, const Strs *numbers, int64_t since)
{
    Rows rows = db_query(work->tx,
                         "SELECT " HOUSE_NUMBER " FROM air_houses WHERE flow = :flow AND " HOUSE_NUMBER
                         " IN :numbers AND received >= :since GROUP BY 1 HAVING COUNT(*) > 1",
                         work->flow, db_texts(numbers), since);
    return rows_texts(rows, work->arena);
}

StoredHouses stored_twins_of(Work *work, const HouseKey *key)
{
    Rows rows = db_query(work->tx,
                         SELECT_HOUSES "WHERE flow = :flow AND " HOUSE_NUMBER " = :number AND twin = :master",
                         work->flow, PARAM(number, key_house(key)), PARAM(master, key_master(key)));
    return read_houses(rows, work->arena);
}

LiveHouses stored_live(const StoredHouses *stored, Arena *arena)
{
    LiveHouses live = {0};
    for (const StoredHouse *one = stored->items; one < stored->items + stored->n; one++) {
        if (one->cancelled)
            list_add(arena, &live.cancelled, key_house(&one->house.key));
        else
            list_add(arena, &live.houses, one->house);
    }
    return live;
}

WaitingHouses stored_waiting(Work *work, Parts except)
{
    Rows rows = db_query(work->tx,
                         "SELECT key, received, queued FROM air_houses"
                         " WHERE flow = :flow AND waiting > 0 AND waiting <> :except ORDER BY waiting, key",
                         work->flow, (int)except);
    WaitingHouses houses = {0};
    for (WaitingHouse row; rows_next(&rows, &row.key, &row.received, &row.queued);)
        list_add(work->arena, &houses, row);
    return houses;
}

void stored_save_house(Work *work, const StoredHouse *stored)
{
    const HouseKey *key = &stored->house.key;
    db_exec(work->tx,
            "INSERT INTO air_houses (flow, key, master, message, received, waiting, cancelled, decided,"
            " amended, file_times, filed_unknown, records) VALUES (:flow, :key, :master, :message, :received,"
            " :waiting, :cancelled, :decided, :amended, :file_times, :filed_unknown, :records)"
            " ON CONFLICT (flow, key) DO UPDATE"
            " SET message = excluded.message, received = excluded.received,"
            " waiting = excluded.waiting, cancelled = excluded.cancelled, decided = excluded.decided,"
            " amended = excluded.amended, file_times = excluded.file_times,"
            " filed_unknown = excluded.filed_unknown, records = excluded.records",
            work->flow, PARAM(key, str_of(key->text)), PARAM(master, key_master(key)), stored->message,
            stored->received, stored->waiting, stored->cancelled, stored->decided, stored->amended,
            str_of(stored->file_times), stored->filed_unknown,
            PARAM(records, house_pack(&stored->house, work->arena)));
}

void stored_save_waiting(Work *work, const HouseKey *key, int waiting)
{
    db_exec(work->tx, "UPDATE air_houses SET waiting = :waiting WHERE flow = :flow AND key = :key", waiting,
            work->flow, PARAM(key, str_of(key->text)));
}

void stored_save_fhl(Work *work, const HouseKey *key, const QueuedFhl *fhl, const char *remark)
{
    db_exec(work->tx,
            "UPDATE air_houses SET fhl = :fhl, fhl_name = :name, queued = :time, renew = 0, stopped = 0,"
            " held = 0, unsent = :unsent, remark = :remark WHERE flow = :flow AND key = :key",
            PARAM(fhl, fhl->body), fhl->name, fhl->time, fhl->unsent, remark, work->flow,
            PARAM(key, str_of(key->text)));
}

void stored_save_verdict(Work *work, const HouseKey *key, const StoredVerdict *verdict)
{
    db_exec(work->tx,
            "UPDATE air_houses SET stopped = :stopped, held = :held, remark = :remark"
            " WHERE flow = :flow AND key = :key",
            verdict->stopped, verdict->held, verdict->remark, work->flow, PARAM(key, str_of(key->text)));
}

void stored_save_reply(Work *work, const HouseKey *key, const StoredReply *reply)
{
    db_exec(
        work->tx,
        "UPDATE air_houses SET reply_arrival = :arrival, replied = :time, rejected = :rejected, reply = :text"
        " WHERE flow = :flow AND key = :key",
        reply->arrival, reply->time, reply->rejected, str_of(reply->text), work->flow,
        PARAM(key, str_of(key->text)));
}

void stored_save_cleared(Work *work, const HouseKey *key, int64_t rank)
{
    db_exec(work->tx, "UPDATE air_houses SET cleared = :rank WHERE flow = :flow AND key = :key", rank,
            work->flow, PARAM(key, str_of(key->text)));
}

void stored_save_twin(Work *work, const HouseKey *key, Str master)
{
    db_exec(work->tx, "UPDATE air_houses SET twin = :master WHERE flow = :flow AND key = :key", master,
            work->flow, PARAM(key, str_of(key->text)));
}

void stored_ask_renewal(Work *work, const HouseKey *key)
{
    db_exec(work->tx, "UPDATE air_houses SET renew = 1 WHERE flow = :flow AND key = :key", work->flow,
            PARAM(key, str_of(key->text)));
}

StoredSettings stored_settings(Work *work)
{
    StoredSettings settings = {0};
    Rows rows = db_query(
        work->tx, "SELECT incomplete_after, fhl_version, version_since FROM air_settings WHERE flow = :flow",
        work->flow);
    rows_next(&rows, &settings.incomplete_after, &settings.fhl_version, &settings.version_since);
    return settings;
}

void stored_save_settings(Work *work, const StoredSettings *settings)
{
    db_exec(work->tx,
            "INSERT INTO air_settings (flow, incomplete_after, fhl_version, version_since)"
            " VALUES (:flow, :after, :version, :since) ON CONFLICT (flow) DO UPDATE"
            " SET incomplete_after = :after, fhl_version = :version, version_since = :since",
            work->flow, PARAM(after, settings->incomplete_after), PARAM(version, settings->fhl_version),
            PARAM(since, settings->version_since));
}

Ints stored_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(
        db_query(tx, "SELECT message FROM air_houses WHERE message IN :ids", PARAM(ids, db_ints(messages))),
        tx_arena(tx));
}
