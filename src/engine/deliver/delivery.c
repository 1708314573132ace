#include "engine/deliver/delivery.h"

#include "base/clock.h"
#include "engine/deliver/undelivered.h"
#include "engine/schedule/wakeup.h"
#include "engine/tables/schema.h"

/* Keys are matched by a range. With `=`, a planner that has seen few keys would walk all deliveries by id. */
#define FIRST_OPEN                                                                                           \
    "(SELECT id FROM deliveries WHERE endpoint = :endpoint AND seek(key, :key) AND " IS_OPEN                 \
    " ORDER BY key, id LIMIT 1)"

void delivery_queue(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body, int64_t cause)
{
    delivery_queue_for(tx, to, key, name, body, &(Ints){&cause, 1});
}

static void note_causes(Tx *tx, int64_t delivery, const Ints *causes)
{
    if (causes->n == 1)
        db_exec(tx, "INSERT INTO carried VALUES (:cause, :delivery)", PARAM(cause, causes->items[0]),
                delivery);
    else
        db_exec(tx, "INSERT INTO carried SELECT id, :delivery FROM messages WHERE id IN :causes", delivery,
                db_ints(causes));
}

/* Returns the delivery's id. */
static int64_t queue_one(Tx *tx, const Endpoint *to, Str key, const char *name, int64_t body)
{
    int64_t id = db_next_id(tx);
    db_exec(tx,
            "INSERT INTO deliveries (id, flow, endpoint, key, name, body, changed, state, due) "
            "VALUES (:id, :flow, :endpoint, :key, :name, :body, :now, 'waiting', "
            "CASE WHEN " FIRST_OPEN " IS NULL THEN 0 END)",
            id, PARAM(flow, to->flow->name), PARAM(endpoint, to->id),
            PARAM(key, schema_fit_key(key, tx_arena(tx))), name, body, PARAM(now, clock_now()));
    wake_endpoint(tx, to->id);
    return id;
}

void delivery_queue_for(Tx *tx, const Endpoints *to, Str key, const char *name, int64_t body,
                        const Ints *causes)
{
    for (size_t i = 0; i < to->n; i++)
        note_causes(tx, queue_one(tx, to->items[i], key, name, body), causes);
}

void delivery_queue_letter(Tx *tx, const Endpoint *to, const Letter *letter)
{
    int64_t id = queue_one(tx, to, letter->key, letter->name, letter->body), cause = letter->cause;
    db_exec(tx, "UPDATE deliveries SET subject = :subject, return_address = :address WHERE id = :id",
            letter->subject, PARAM(address, letter->return_address), id);
    if (cause)
        note_causes(tx, id, &(Ints){&cause, 1});
}

static Strs keys_of(const Bundle *bundle, Arena *arena)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Strs keys = {0};
    for (size_t i = 0; i < bundle->messages.n; i++) {
        Str key = arena_copy(arena, bundle->messages.items[i]->key);
        if (g_hash_table_add(seen, (void *)key.p))
            list_add(arena, &keys, key);
    }
    return keys;
}

void delivery_queue_bundle(Tx *tx, const Endpoint *to, const Bundle *bundle, int64_t body)
{
    Arena *arena = tx_arena(tx);
    Strs keys = keys_of(bundle, arena);
    g_assert(keys.n > 0);
    const char *label =
        keys.n == 1 ? keys.items[0].p : arena_printf(arena, "%s and %zu more", keys.items[0].p, keys.n - 1);
    int64_t id = db_next_id(tx);
    db_exec(tx,
            "INSERT INTO deliveries (id, flow, endpoint, key, name, body, changed, headers, bundled, state, "
            "due) VALUES (:id, :flow, :endpoint, :key, :name, :body, :now, :headers, 1, 'waiting', "
            "CASE WHEN NOT EXISTS "
            "(SELECT 1 FROM bundle_keys WHERE endpoint = :endpoint AND key IN :keys) THEN 0 END)",
            id, PARAM(flow, to->flow->name), PARAM(endpoint, to->id), PARAM(key, label), bundle->name, body,
            PARAM(now, clock_now()), PARAM(headers, db_blob(headers_pack(&bundle->headers, arena))),
            db_texts(&keys));
    for (size_t i = 0; i < keys.n; i++)
        db_exec(tx, "INSERT INTO bundle_keys VALUES (:endpoint, :key, :id)", PARAM(endpoint, to->id),
                PARAM(key, keys.items[i]), id);
    Ints causes = {0};
    for (size_t i = 0; i < bundle->messages.n; i++)
        list_add(arena, &causes, bundle->messages.items[i]->id);
    note_causes(tx, id, &causes);
    wake_endpoint(tx, to->id);
}

/* The first bundle, other than :id, that has the key of `k`. */
#define FIRST_OTHER                                                                                          \
    "(SELECT delivery FROM bundle_keys WHERE endpoint = k.endpoint AND seek(key, k.key) "                    \
    "AND delivery <> :id ORDER BY key, delivery LIMIT 1)"

static void free_bundle_if_first(Tx *tx, int64_t id)
{
    db_exec(
        tx,
        "UPDATE deliveries SET due = 0 WHERE id = :id AND unindexed_text(state) = 'waiting' AND NOT EXISTS "
        "(SELECT 1 FROM bundle_keys k WHERE delivery = :id AND " FIRST_OTHER " < :id)",
        id);
}

void delivery_enter_bundle(Tx *tx, const Turn *bundle, const Strs *keys)
{
    db_exec(tx, "INSERT INTO bundle_keys SELECT :endpoint, value, :id FROM :keys k", bundle->endpoint,
            bundle->id, db_texts(keys));
    free_bundle_if_first(tx, bundle->id);
}

static void advance_bundles(Tx *tx, const Turn *ended)
{
    Rows next = db_query(tx,
                         "SELECT DISTINCT " FIRST_OTHER
                         " FROM bundle_keys k WHERE delivery = :id AND unindexed(endpoint) = :endpoint",
                         ended->id, ended->endpoint);
    db_exec(tx, "DELETE FROM bundle_keys WHERE delivery = :id AND unindexed(endpoint) = :endpoint", ended->id,
            ended->endpoint);
    for (int64_t id; rows_next(&next, &id);)
        if (id)
            free_bundle_if_first(tx, id);
}

void delivery_advance(Tx *tx, const Turn *ended)
{
    if (ended->bundled)
        advance_bundles(tx, ended);
    else
        db_exec(tx,
                "UPDATE deliveries SET due = 0 WHERE id = " FIRST_OPEN
                " AND due IS NULL AND unindexed_text(state) = 'waiting'",
                ended->endpoint, ended->key);
}

#define CONTENT "flow, endpoint, key, name, body, bundled, subject, return_address, headers"

int64_t delivery_repeat(Tx *tx, int64_t earlier)
{
    Turn copy = {db_next_id(tx)};
    Rows rows =
        db_query(tx,
                 "INSERT INTO deliveries (id, " CONTENT ", changed, state) SELECT :id, " CONTENT
                 ", :now, 'waiting' FROM deliveries WHERE id = :earlier RETURNING endpoint, key, bundled",
                 copy.id, PARAM(now, clock_now()), earlier);
    rows_next(&rows, &copy.endpoint, &copy.key, &copy.bundled);
    undelivered_note_resend(tx, earlier);
    db_exec(tx, "INSERT INTO carried SELECT cause, :id FROM carried WHERE delivery = :earlier", copy.id,
            earlier);
    if (!copy.bundled) {
        delivery_advance(tx, &copy);
        return copy.id;
    }
    Strs keys = rows_texts(
        db_query(
            tx,
            "SELECT DISTINCT (SELECT key FROM messages WHERE id = cause) FROM carried WHERE delivery = :id",
            copy.id),
        tx_arena(tx));
    delivery_enter_bundle(tx, &copy, &keys);
    return copy.id;
}
