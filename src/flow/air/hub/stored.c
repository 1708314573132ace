#include "flow/air/hub/stored.h"

const char *const air_migrations[] = {
    "CREATE TABLE air_houses ("
    "    flow TEXT NOT NULL,"
    "    key TEXT NOT NULL,"
    "    master TEXT NOT NULL,"
    "    message INTEGER NOT NULL,"
    "    received INTEGER NOT NULL,"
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
    "CREATE INDEX air_houses_by_master ON air_houses (flow, master, key);",
    NULL,
};

#define SELECT_HOUSES                                                                                        \
    "SELECT key, records, message, received, fhl, fhl_name, queued, stopped, remark,"                        \
    " reply_arrival, replied, rejected, reply FROM air_houses "

static StoredHouses read_houses(Rows rows, Arena *arena)
{
    StoredHouses houses = {arena_make(arena, StoredHouse, rows.n), .room = rows.n};
    StoredHouse row;
    const char *key_text;
    Str records;
    while (rows_next(&rows, &key_text, &records, &row.message, &row.received, &row.fhl.body, &row.fhl.name,
                     &row.fhl.time, &row.verdict.stopped, &row.verdict.remark, &row.reply.arrival,
                     &row.reply.time, &row.reply.rejected, &row.reply.text)) {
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

void stored_save_house(Work *work, const StoredHouse *stored)
{
    const HouseKey *key = &stored->house.key;
    db_exec(work->tx,
            "INSERT INTO air_houses (flow, key, master, message, received, records)"
            " VALUES (:flow, :key, :master, :message, :received, :records)"
            " ON CONFLICT (flow, key) DO UPDATE"
            " SET message = excluded.message, received = excluded.received, records = excluded.records",
            work->flow, str_of(key->text), key_master(key), stored->message, stored->received,
            house_pack(&stored->house, work->arena));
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
