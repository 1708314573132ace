#include "flow/air/hub/stored.h"

const char *const air_migrations[] = {
    "CREATE TABLE air_houses ("
    "    flow TEXT NOT NULL,"
    "    key TEXT NOT NULL,"
    "    master TEXT NOT NULL,"
    "    message INTEGER NOT NULL,"
    "    received INTEGER NOT NULL,"
    "    waiting INTEGER NOT NULL,"
    "    cancelled INTEGER NOT NULL,"
    "    queued INTEGER NOT NULL DEFAULT 0,"
    "    stopped INTEGER NOT NULL DEFAULT 0,"
    "    remark TEXT NOT NULL DEFAULT '',"
    "    reply_arrival INTEGER NOT NULL DEFAULT 0,"
    "    replied INTEGER NOT NULL DEFAULT 0,"
    "    rejected INTEGER NOT NULL DEFAULT 0,"
    "    reply TEXT NOT NULL DEFAULT '',"
    "    fhl_name TEXT NOT NULL DEFAULT '',"
    "    fhl TEXT NOT NULL DEFAULT '',"
    "    records TEXT NOT NULL,"
    "    PRIMARY KEY (flow, key));"
    "CREATE INDEX air_houses_by_master ON air_houses (flow, master, key);"
    "CREATE INDEX air_houses_by_message ON air_houses (message);"
    "CREATE INDEX air_houses_waiting ON air_houses (flow, waiting, key) WHERE waiting > 0;"
    /* `latest` orders the list. The job fills in all that follows `pending`. */
    "CREATE TABLE air_masters (flow TEXT NOT NULL, master TEXT NOT NULL, latest INTEGER NOT NULL,"
    "    changed INTEGER NOT NULL, pending INTEGER NOT NULL DEFAULT 1,"
    "    incomplete INTEGER, stopped INTEGER, rejected INTEGER, sent INTEGER, accepted INTEGER,"
    "    from_fhl INTEGER, cancelled INTEGER,"
    "    origin TEXT, destination TEXT, flight TEXT, pieces INTEGER, weight TEXT, unit TEXT,"
    "    PRIMARY KEY (flow, master));"
    "CREATE INDEX air_masters_latest ON air_masters (flow, latest);"
    "CREATE INDEX air_masters_blocked ON air_masters (flow, latest) WHERE " IS_BLOCKED ";"
    "CREATE TABLE air_settings ("
    "    flow TEXT NOT NULL PRIMARY KEY,"
    "    incomplete_after INTEGER NOT NULL,"
    "    fhl_version INTEGER NOT NULL,"
    "    version_since INTEGER NOT NULL);",
    NULL,
};

#define SELECT_HOUSES                                                                                        \
    "SELECT key, records, message, received, fhl, fhl_name, queued, stopped, remark,"                        \
    " reply_arrival, replied, rejected, reply, waiting, cancelled FROM air_houses "

static StoredHouses read_houses(Rows rows, Arena *arena)
{
    StoredHouses houses = {arena_make(arena, StoredHouse, rows.n), .room = rows.n};
    StoredHouse row;
    const char *key_text;
    Str records;
    while (rows_next(&rows, &key_text, &records, &row.message, &row.received, &row.fhl.body, &row.fhl.name,
                     &row.fhl.time, &row.verdict.stopped, &row.verdict.remark, &row.reply.arrival,
                     &row.reply.time, &row.reply.rejected, &row.reply.text, &row.waiting, &row.cancelled)) {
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

StoredHouses stored_page(Work *work, Str master, bool only_blocked, const Page *page)
{
    Rows rows = db_query(
        work->tx,
        SELECT_HOUSES "WHERE flow = :flow AND master = :master AND key > :after AND key < :past"
                      " AND (:only_blocked = 0 OR (cancelled = 0 AND waiting + stopped + rejected > 0))"
                      " ORDER BY key LIMIT :n",
        work->flow, master, arena_printf(work->arena, "%.*s_%s", STR_ARG(master), page->after),
        past_houses(master, work->arena), only_blocked, page_rows(page));
    return read_houses(rows, work->arena);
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
            "INSERT INTO air_houses (flow, key, master, message, received, waiting, cancelled, records)"
            " VALUES (:flow, :key, :master, :message, :received, :waiting, :cancelled, :records)"
            " ON CONFLICT (flow, key) DO UPDATE"
            " SET message = excluded.message, received = excluded.received,"
            " waiting = excluded.waiting, cancelled = excluded.cancelled, records = excluded.records",
            work->flow, str_of(key->text), key_master(key), stored->message, stored->received,
            stored->waiting, stored->cancelled, house_pack(&stored->house, work->arena));
}

void stored_save_waiting(Work *work, const HouseKey *key, int waiting)
{
    db_exec(work->tx, "UPDATE air_houses SET waiting = :waiting WHERE flow = :flow AND key = :key", waiting,
            work->flow, str_of(key->text));
}

void stored_save_fhl(Work *work, const HouseKey *key, const QueuedFhl *fhl, const char *remark)
{
    db_exec(
        work->tx,
        "UPDATE air_houses SET fhl = :fhl, fhl_name = :name, queued = :time, stopped = 0, remark = :remark"
        " WHERE flow = :flow AND key = :key",
        fhl->body, fhl->name, fhl->time, remark, work->flow, str_of(key->text));
}

void stored_save_verdict(Work *work, const HouseKey *key, const Verdict *verdict)
{
    db_exec(work->tx,
            "UPDATE air_houses SET stopped = :stopped, remark = :remark WHERE flow = :flow AND key = :key",
            verdict->stopped, verdict->remark, work->flow, str_of(key->text));
}

void stored_save_reply(Work *work, const HouseKey *key, const StoredReply *reply)
{
    db_exec(
        work->tx,
        "UPDATE air_houses SET reply_arrival = :arrival, replied = :time, rejected = :rejected, reply = :text"
        " WHERE flow = :flow AND key = :key",
        reply->arrival, reply->time, reply->rejected, str_of(reply->text), work->flow, str_of(key->text));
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
            work->flow, settings->incomplete_after, settings->fhl_version, settings->version_since);
}

Ints stored_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(
        db_query(tx, "SELECT message FROM air_houses WHERE message IN :ids", db_ints(messages)),
        tx_arena(tx));
}
