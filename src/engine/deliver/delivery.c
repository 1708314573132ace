#include "engine/deliver/delivery.h"

#include "base/clock.h"
#include "engine/deliver/discards.h"
#include "engine/schedule/wakeup.h"
#include "engine/tables/schema.h"

/* Keys are matched by a range. With `=`, a planner that has seen few keys would walk all deliveries by id. */
#define FIRST_OPEN                                                                                           \
    "(SELECT id FROM deliveries WHERE endpoint = :endpoint AND seek(key, :key) AND " IS_OPEN                 \
    " ORDER BY key, id LIMIT 1)"

/* The first bundle, other than :id, that has the key of `k`. */
#define FIRST_OTHER                                                                                          \
    "(SELECT delivery FROM bundle_keys WHERE endpoint = k.endpoint AND seek(key, k.key) "                    \
    "AND delivery <> :id ORDER BY key, delivery LIMIT 1)"

#define NO_EARLIER_BUNDLE                                                                                    \
    "NOT EXISTS (SELECT 1 FROM bundle_keys k WHERE delivery = :id AND " FIRST_OTHER " < :id)"

#define INSERT_DELIVERY(is_first)                                                                            \
    "INSERT INTO deliveries (id, flow, endpoint, key, name, body, changed, bundled, media_type, headers, "   \
    "subject, "                                                                                              \
    "return_address, state, due) VALUES (:id, :flow, :endpoint, :key, :name, :body, :now, :bundled, "        \
    ":media_type, "                                                                                          \
    ":headers, :subject, :return_address, 'waiting', CASE WHEN " is_first " THEN 0 END)"

/* Where an output's keys are those that its sender chose, two partners' do not meet. */
static Str key_of_partner(const char *partner, Str key, Arena *arena)
{
    return partner && *partner ? str_of(arena_printf(arena, "%s/%.*s", partner, STR_ARG(key))) : key;
}

/* A partner's file takes its turn among all of its name where they are staged under that, or one of its own
 * still waits there. */
static bool needs_shared_turn(Tx *tx, const Endpoint *to, const Output *output)
{
    if (endpoint_stages_by_name(to))
        return true;
    return db_number(
        tx,
        "SELECT 1 FROM deliveries d WHERE endpoint = :endpoint AND seek(key, :key) AND " IS_OPEN
        " AND EXISTS (SELECT 1 FROM carried c WHERE c.delivery = d.id "
        "AND (SELECT partner FROM messages WHERE id = c.cause) = :owner) ORDER BY key, id LIMIT 1",
        PARAM(endpoint, to->id), PARAM(key, schema_fit_key(output->keys.items[0], tx_arena(tx))),
        output->owner);
}

static Strs keys_at(Tx *tx, const Endpoint *to, const Output *output)
{
    Arena *arena = tx_arena(tx);
    if (output->letter.subject || !output->owner || to->flow->kind->outputs.ownership != OWNED_BY_SENDER)
        return output->keys;
    if (!to->flow->kind->outputs.many_keys && needs_shared_turn(tx, to, output))
        return output->keys;
    Strs keys = {0};
    for (size_t i = 0; i < output->keys.n; i++)
        list_add(arena, &keys, key_of_partner(output->owner, output->keys.items[i], arena));
    return keys;
}

static Strs distinct_keys(const Strs *keys, Arena *arena)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Strs distinct = {0};
    for (size_t i = 0; i < keys->n; i++) {
        Str key = arena_copy(arena, schema_fit_key(keys->items[i], arena));
        if (g_hash_table_add(seen, (void *)key.p))
            list_add(arena, &distinct, key);
    }
    return distinct;
}

/* Returns what lists of deliveries show as its key. */
static Str add_bundle_keys(Tx *tx, const Endpoint *to, int64_t id, const Strs *all)
{
    Strs keys = distinct_keys(all, tx_arena(tx));
    g_assert(keys.n > 0);
    for (size_t i = 0; i < keys.n; i++)
        db_exec(tx, "INSERT INTO bundle_keys VALUES (:endpoint, :key, :id)", PARAM(endpoint, to->id),
                PARAM(key, keys.items[i]), id);
    if (keys.n == 1)
        return keys.items[0];
    return str_of(arena_printf(tx_arena(tx), "%s and %zu more", keys.items[0].p, keys.n - 1));
}

void delivery_add_causes(Tx *tx, int64_t delivery, const Ints *causes)
{
    if (causes->n == 1)
        db_exec(tx, "INSERT INTO carried VALUES (:cause, :delivery)", PARAM(cause, causes->items[0]),
                delivery);
    else if (causes->n > 1)
        db_exec(tx, "INSERT INTO carried SELECT id, :delivery FROM messages WHERE id IN :causes", delivery,
                db_ints(causes));
}

int64_t delivery_queue(Tx *tx, const Endpoint *to, const Output *output, int64_t body)
{
    Arena *arena = tx_arena(tx);
    bool bundled = !output->letter.subject && to->flow->kind->outputs.many_keys;
    g_assert(output->keys.n == 1 || (bundled && output->keys.n > 1));
    int64_t id = db_next_id(tx);
    Strs keys = keys_at(tx, to, output);
    Str key = bundled ? add_bundle_keys(tx, to, id, &keys) : schema_fit_key(keys.items[0], arena);
    db_exec(tx, bundled ? INSERT_DELIVERY(NO_EARLIER_BUNDLE) : INSERT_DELIVERY(FIRST_OPEN " IS NULL"), id,
            PARAM(flow, to->flow->name), PARAM(endpoint, to->id), key, output->name, body,
            PARAM(now, clock_now()), bundled, output->media_type,
            PARAM(headers, db_blob(headers_pack(&output->headers, arena))), output->letter.subject,
            output->letter.return_address);
    delivery_add_causes(tx, id, &output->causes);
    wake_endpoint(tx, to->id);
    return id;
}

static void free_bundle_if_first(Tx *tx, int64_t id)
{
    db_exec(tx,
            "UPDATE deliveries SET due = 0 WHERE id = :id AND unindexed_text(state) = 'waiting' "
            "AND " NO_EARLIER_BUNDLE,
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

static Strs keys_of_causes(Tx *tx, int64_t delivery)
{
    Arena *arena = tx_arena(tx);
    Rows rows = db_query(tx,
                         "SELECT DISTINCT m.partner, m.key FROM carried c CROSS JOIN messages m "
                         "WHERE c.delivery = :delivery AND m.id = c.cause",
                         delivery);
    Strs keys = {0};
    const char *partner;
    for (Str key; rows_next(&rows, &partner, &key);)
        list_add(arena, &keys, schema_fit_key(key_of_partner(partner, key, arena), arena));
    return keys;
}

#define CONTENT "flow, endpoint, key, name, body, bundled, media_type, subject, return_address, headers"

int64_t delivery_repeat(Tx *tx, int64_t earlier)
{
    Turn copy = {db_next_id(tx)};
    Rows rows =
        db_query(tx,
                 "INSERT INTO deliveries (id, " CONTENT ", changed, state) SELECT :id, " CONTENT
                 ", :now, 'waiting' FROM deliveries WHERE id = :earlier RETURNING endpoint, key, bundled",
                 copy.id, PARAM(now, clock_now()), earlier);
    rows_next(&rows, &copy.endpoint, &copy.key, &copy.bundled);
    discards_remove(tx, earlier);
    db_exec(tx, "INSERT INTO carried SELECT cause, :id FROM carried WHERE delivery = :earlier", copy.id,
            earlier);
    if (!copy.bundled) {
        delivery_advance(tx, &copy);
        return copy.id;
    }
    Strs keys = keys_of_causes(tx, copy.id);
    delivery_enter_bundle(tx, &copy, &keys);
    return copy.id;
}
