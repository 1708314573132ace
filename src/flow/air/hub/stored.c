#include "flow/air/hub/stored.h"

#include "flow/air/hub/hub.h"
#include "flow/air/hub/indexes.h"

/* air_houses and air_copies both have these. */
#define COPY_COLUMNS                                                                                         \
    "role, renew, fhl, header, fhl_name, queued, unsent, reply_arrival, replied, rejected, reply"
#define COPY_SLOTS(copy, role_number)                                                                        \
    EACH(SLOT, &(role_number), &(copy).renew, &(copy).fhl.body, &(copy).fhl.header, &(copy).fhl.name,        \
         &(copy).fhl.time, &(copy).fhl.unsent, &(copy).reply.arrival, &(copy).reply.time,                    \
         &(copy).reply.rejected, &(copy).reply.text)

#define SELECT_HOUSES                                                                                        \
    "SELECT key, records, owner, copied, message, received, stopped, unrouted, held, remark, cleared,"       \
    " waiting, cancelled, decided, amended, file_times, filed_unknown, twin, " COPY_COLUMNS                  \
    " FROM air_houses "

static Parts required_of(const Work *work, const char *owner)
{
    return air_side_rules(flow_side(work->owner, owner))->required;
}

void stored_set_owner(Work *work, StoredHouse *stored, const char *owner)
{
    stored->owner = owner;
    stored->required = required_of(work, owner);
}

StoredHouse stored_new(Work *work, const HouseKey *key)
{
    return (StoredHouse){.house.key = *key,
                         .required = required_of(work, NULL),
                         .copies = copies_new((HouseCopy){0}, work->arena)};
}

/* Adds the partners' copies to the houses with these keys. */
static void read_copies(Work *work, const StoredHouses *houses, const Strs *keys)
{
    GHashTable *by_key = arena_table(work->arena);
    for (size_t i = 0; i < houses->n; i++)
        g_hash_table_insert(by_key, houses->items[i].house.key.text, &houses->items[i]);

    Rows rows = db_query(work->tx,
                         "SELECT key, partner, " COPY_COLUMNS
                         " FROM air_copies WHERE flow = :flow AND key IN :keys ORDER BY key, partner",
                         work->flow, db_texts(keys));
    const char *key = NULL;
    HouseCopy copy = {0};
    int role = 0;
    const Slot slots[] = {EACH(SLOT, &key, &copy.partner), COPY_SLOTS(copy, role)};
    while (rows_scan(&rows, slots, G_N_ELEMENTS(slots))) {
        StoredHouse *stored = g_hash_table_lookup(by_key, key);
        copy.role = (CopyRole)role;
        list_add(work->arena, &stored->copies, copy);
    }
}

static StoredHouses read_houses(Work *work, Rows rows)
{
    Arena *arena = work->arena;
    StoredHouses houses = {arena_make(arena, StoredHouse, rows.n), .room = rows.n};
    Strs copied_keys = {0};

    StoredHouse row = {0};
    HouseCopy own = {0};
    Str key_text = {0}, records = {0};
    bool is_copied = false;
    int role = 0;
    const Slot slots[] = {
        EACH(SLOT, &key_text, &records, &row.owner, &is_copied, &row.message, &row.received,
             &row.verdict.stopped, &row.verdict.unrouted, &row.verdict.held, &row.verdict.remark,
             &row.cleared, &row.waiting, &row.cancelled, &row.decided, &row.amended, &row.file_times,
             &row.filed_unknown, &row.twin),
        COPY_SLOTS(own, role),
    };
    while (rows_scan(&rows, slots, G_N_ELEMENTS(slots))) {
        HouseKey key = {0};
        g_strlcpy(key.text, key_text.p, sizeof key.text);
        row.house = house_unpack(key, records, arena);
        row.required = required_of(work, row.owner);
        own.role = (CopyRole)role;
        row.copies = copies_new(own, arena);
        list_add(arena, &houses, row);
        if (is_copied)
            list_add(arena, &copied_keys, key_text);
    }
    if (copied_keys.n > 0)
        read_copies(work, &houses, &copied_keys);
    return houses;
}

StoredHouses stored_by_keys(Work *work, const Strs *keys)
{
    if (keys->n == 0)
        return (StoredHouses){0};
    Rows rows =
        db_query(work->tx, SELECT_HOUSES "WHERE flow = :flow AND key IN :keys", work->flow, db_texts(keys));
    return read_houses(work, rows);
}

StoredHouses stored_by_master(Work *work, Str master)
{
    Rows rows = db_query(work->tx, SELECT_HOUSES "WHERE flow = :flow AND master = :master ORDER BY key",
                         work->flow, master);
    return read_houses(work, rows);
}

StoredHouses stored_page(Work *work, Str master, const Strs *troubled, const Page *page)
{
    Rows rows = db_query(
        work->tx,
        SELECT_HOUSES
        "WHERE flow = :flow AND master = :master AND key > :after AND key < :past"
        " AND (:all = 1 OR amended = 1 OR (cancelled = 0 AND"
        "  (waiting + stopped + unrouted + rejected + held > 0 OR twin <> '' OR key IN :troubled"
        "   OR (unsent = 1 AND role = :counts AND reply_arrival = 0)"
        "   OR (copied = 1 AND EXISTS (SELECT 1 FROM air_copies c WHERE c.flow = :flow"
        "    AND c.key = air_houses.key AND c.rejected = 1 AND c.role <> :former)))))"
        " ORDER BY key LIMIT :n",
        work->flow, master, PARAM(after, arena_printf(work->arena, "%.*s_%s", STR_ARG(master), page->after)),
        PARAM(past, stored_past_houses(master, work->arena)), PARAM(all, troubled == NULL),
        PARAM(counts, (int)COPY_COUNTS), PARAM(former, (int)COPY_FORMER),
        PARAM(troubled, db_texts(troubled ? troubled : &(Strs){0})), PARAM(n, page_rows(page)));
    return read_houses(work, rows);
}

StoredHouses stored_namesakes(Work *work, const HouseKey *key, const char *owner, int64_t since)
{
    Rows rows =
        db_query(work->tx,
                 SELECT_HOUSES
                 "WHERE flow = :flow AND " HOUSE_NUMBER " = :number AND " HOUSE_SENDER " = :owner"
                 " AND received >= :since AND key <> :key AND cancelled = 0 ORDER BY received DESC LIMIT 20",
                 work->flow, PARAM(number, key_house(key)), owner, since, PARAM(key, str_of(key->text)));
    return read_houses(work, rows);
}

Strs stored_shared_numbers(Work *work, const Strs *numbers, const Strs *owners, int64_t since)
{
    Rows rows = db_query(work->tx,
                         "SELECT " HOUSE_NUMBER " FROM air_houses WHERE flow = :flow AND " HOUSE_NUMBER
                         " IN :numbers AND " HOUSE_SENDER " IN :owners AND received >= :since"
                         " GROUP BY 1, " HOUSE_SENDER " HAVING COUNT(*) > 1",
                         work->flow, db_texts(numbers), db_texts(owners), since);
    return rows_texts(rows, work->arena);
}

StoredHouses stored_twins_of(Work *work, const HouseKey *key)
{
    Rows rows = db_query(work->tx,
                         SELECT_HOUSES "WHERE flow = :flow AND " HOUSE_NUMBER " = :number AND twin = :master",
                         work->flow, PARAM(number, key_house(key)), PARAM(master, key_master(key)));
    return read_houses(work, rows);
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

WaitingHouses stored_waiting(Work *work)
{
    Rows rows = db_query(work->tx,
                         "SELECT key, received, queued FROM air_houses"
                         " WHERE flow = :flow AND waiting > 0 ORDER BY waiting, key",
                         work->flow);
    WaitingHouses houses = {0};
    for (WaitingHouse row; rows_next(&rows, &row.key, &row.received, &row.queued);)
        list_add(work->arena, &houses, row);
    return houses;
}

Strs stored_misjudged(Work *work)
{
    Rows rows = db_query(work->tx,
                         "SELECT key, waiting, owner FROM air_houses WHERE flow = :flow AND waiting > 0"
                         " AND (waiting <> :own OR owner <> '') ORDER BY waiting, key",
                         work->flow, PARAM(own, (int)required_of(work, OWNER_US)));
    Strs keys = {0};
    Str key;
    int waiting;
    for (const char *owner; rows_next(&rows, &key, &waiting, &owner);)
        if (waiting != required_of(work, owner))
            list_add(work->arena, &keys, key);
    return keys;
}

void stored_save_house(Work *work, const StoredHouse *stored)
{
    const HouseKey *key = &stored->house.key;
    db_exec(
        work->tx,
        "INSERT INTO air_houses (flow, key, master, owner, message, received, waiting, cancelled, decided,"
        " amended, file_times, filed_unknown, records) VALUES (:flow, :key, :master, :owner, :message,"
        " :received, :waiting, :cancelled, :decided, :amended, :file_times, :filed_unknown, :records)"
        " ON CONFLICT (flow, key) DO UPDATE"
        " SET owner = excluded.owner, message = excluded.message, received = excluded.received,"
        " waiting = excluded.waiting, cancelled = excluded.cancelled, decided = excluded.decided,"
        " amended = excluded.amended, file_times = excluded.file_times,"
        " filed_unknown = excluded.filed_unknown, records = excluded.records",
        work->flow, PARAM(key, str_of(key->text)), PARAM(master, key_master(key)), stored->owner,
        stored->message, stored->received, stored->waiting, stored->cancelled, stored->decided,
        stored->amended, str_of(stored->file_times), stored->filed_unknown,
        PARAM(records, house_pack(&stored->house, work->arena)));
}

void stored_save_waiting(Work *work, const HouseKey *key, int waiting)
{
    db_exec(work->tx, "UPDATE air_houses SET waiting = :waiting WHERE flow = :flow AND key = :key", waiting,
            work->flow, PARAM(key, str_of(key->text)));
}

static void save_own_copy(Work *work, Str key, const HouseCopy *copy)
{
    const QueuedFhl *fhl = &copy->fhl;
    const StoredReply *reply = &copy->reply;
    db_exec(
        work->tx,
        "UPDATE air_houses SET role = :role, renew = :renew, fhl = :body, header = :header, fhl_name = :name,"
        " queued = :queued, unsent = :unsent, reply_arrival = :arrival, replied = :replied,"
        " rejected = :rejected, reply = :text WHERE flow = :flow AND key = :key",
        (int)copy->role, copy->renew, fhl->body, fhl->header, str_of(fhl->name), PARAM(queued, fhl->time),
        fhl->unsent, reply->arrival, PARAM(replied, reply->time), reply->rejected, str_of(reply->text),
        work->flow, key);
}

static void save_partners_copy(Work *work, Str key, const HouseCopy *copy)
{
    const QueuedFhl *fhl = &copy->fhl;
    const StoredReply *reply = &copy->reply;
    db_exec(
        work->tx,
        "INSERT INTO air_copies (flow, key, partner, " COPY_COLUMNS ") VALUES (:flow, :key, :partner, :role,"
        " :renew, :body, :header, :name, :queued, :unsent, :arrival, :replied, :rejected, :text)"
        " ON CONFLICT (flow, key, partner) DO UPDATE SET role = :role, renew = :renew, fhl = :body,"
        " header = :header, fhl_name = :name, queued = :queued, unsent = :unsent, reply_arrival = :arrival,"
        " replied = :replied, rejected = :rejected, reply = :text",
        work->flow, key, copy->partner, (int)copy->role, copy->renew, fhl->body, fhl->header,
        str_of(fhl->name), PARAM(queued, fhl->time), fhl->unsent, reply->arrival, PARAM(replied, reply->time),
        reply->rejected, str_of(reply->text));
    db_exec(work->tx, "UPDATE air_houses SET copied = 1 WHERE flow = :flow AND key = :key AND copied = 0",
            work->flow, key);
}

void stored_save_copy(Work *work, const HouseKey *key, const HouseCopy *copy)
{
    if (copy->partner)
        save_partners_copy(work, str_of(key->text), copy);
    else
        save_own_copy(work, str_of(key->text), copy);
}

void stored_save_verdict(Work *work, const HouseKey *key, const StoredVerdict *verdict)
{
    db_exec(work->tx,
            "UPDATE air_houses SET stopped = :stopped, unrouted = :unrouted, held = :held, remark = :remark"
            " WHERE flow = :flow AND key = :key",
            verdict->stopped, verdict->unrouted, verdict->held, verdict->remark, work->flow,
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

int64_t stored_incomplete_after(Work *work)
{
    return db_number(work->tx, "SELECT incomplete_after FROM air_settings WHERE flow = :flow", work->flow);
}

void stored_save_incomplete_after(Work *work, int64_t incomplete_after)
{
    db_exec(work->tx,
            "INSERT INTO air_settings (flow, incomplete_after) VALUES (:flow, :incomplete_after)"
            " ON CONFLICT (flow) DO UPDATE SET incomplete_after = :incomplete_after",
            work->flow, incomplete_after);
}

const char *stored_owner(Work *work, Str key)
{
    const char *owner = NULL;
    Rows rows =
        db_query(work->tx, "SELECT owner FROM air_houses WHERE flow = :flow AND key = :key", work->flow, key);
    rows_next(&rows, &owner);
    return owner;
}

Ints stored_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(
        db_query(tx, "SELECT message FROM air_houses WHERE message IN :ids", PARAM(ids, db_ints(messages))),
        tx_arena(tx));
}
