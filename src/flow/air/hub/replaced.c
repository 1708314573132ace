#include "flow/air/hub/replaced.h"

#include "flow/air/rules/figures.h"

int64_t fhl_own_hash(Str fhl)
{
    return (int64_t)str_hash(fhl_parts(fhl).own, 0);
}

void replaced_add(Work *work, const StoredHouse *stored)
{
    const QueuedFhl *fhl = &copies_own(&stored->copies)->fhl;
    const HouseCopy *replier = copies_replier(&stored->copies);
    /* A rejection that it inherited was no reply to it. */
    const StoredReply *reply = replier->reply.time >= fhl->time ? &replier->reply : &(StoredReply){0};
    db_exec(work->tx,
            "INSERT INTO air_fhls VALUES (:flow, :key, :name, :queued, :unsent, :heading, :own, :arrival,"
            " :replied, :rejected, :text, :now, :partner)",
            work->flow, PARAM(key, str_of(stored->house.key.text)), fhl->name, PARAM(queued, fhl->time),
            PARAM(unsent, !copies_have_receiver(&stored->copies)), fhl_parts(fhl->body).heading,
            PARAM(own, fhl_own_hash(fhl->body)), reply->arrival, PARAM(replied, reply->time), reply->rejected,
            str_of(reply->text), work->now, replier->partner);
}

ReplacedFhls replaced_of(Work *work, const Strs *keys)
{
    ReplacedFhls list = {0};
    if (keys->n == 0)
        return list;
    Rows rows =
        db_query(work->tx,
                 "SELECT key, heading, name, queued, unsent, own, reply_arrival, replied, rejected, reply,"
                 " replier FROM air_fhls WHERE flow = :flow AND key IN :keys ORDER BY key DESC, name DESC",
                 work->flow, db_texts(keys));
    for (ReplacedFhl row = {0};
         rows_next(&rows, &row.key, &row.fhl.body, &row.fhl.name, &row.fhl.time, &row.fhl.unsent, &row.own,
                   &row.reply.arrival, &row.reply.time, &row.reply.rejected, &row.reply.text, &row.replier);)
        list_add(work->arena, &list, row);
    return list;
}

void replaced_save_reply(Work *work, const ReplacedFhl *replaced)
{
    const StoredReply *reply = &replaced->reply;
    db_exec(
        work->tx,
        "UPDATE air_fhls SET reply_arrival = :arrival, replied = :time, rejected = :rejected, reply = :text,"
        " replier = :replier WHERE flow = :flow AND key = :key AND name = :name",
        reply->arrival, reply->time, reply->rejected, reply->text, replaced->replier, work->flow,
        replaced->key, replaced->fhl.name);
}

bool replaced_prune(Work *work, int64_t before)
{
    enum { AT_A_TIME = 500 };
    Rows rows =
        db_query(work->tx,
                 "DELETE FROM air_fhls WHERE (flow, key, name) IN (SELECT flow, key, name FROM air_fhls"
                 " WHERE flow = :flow AND replaced < :before ORDER BY replaced LIMIT :n) RETURNING own",
                 work->flow, before, PARAM(n, AT_A_TIME));
    return rows.n == AT_A_TIME;
}
