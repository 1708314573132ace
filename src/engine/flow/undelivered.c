#include "engine/flow/undelivered.h"

#include "engine/deliver/backlog.h"
#include "engine/flow/receivers.h"
#include "engine/tables/schema.h"

const char *const output_state_names[] = {"delivered", "waiting", "refused", "discarded", NULL};

/* It goes by the identity, since only a hub that runs gives its endpoints their ids. */
static bool is_beside_fallback(const Work *work, const char *identity)
{
    bool is_own = false;
    const Endpoints *to = &work->owner->own.endpoints[ROLE_TO];
    for (size_t i = 0; i < to->n; i++) {
        if (g_strcmp0(to->items[i]->identity, identity) != 0)
            continue;
        if (to->items[i]->fallback)
            return false;
        is_own = true;
    }
    return is_own && work_has_fallback(work);
}

/* For a query that has `endpoints e`. */
#define ENDPOINT_COLUMNS "e.identity, e.url, NULLIF(e.partner, '')"

static UndeliveredList read_list(const Work *work, Rows rows)
{
    UndeliveredList list = {0};
    const char *state, *identity;
    for (Undelivered one; rows_next(&rows, &one.delivery, &one.key, &one.name, &state, &one.cause, &identity,
                                    &one.to, &one.partner);) {
        one.state = g_str_equal(state, "waiting")    ? OUTPUT_WAITING
                    : g_str_equal(state, "hospital") ? OUTPUT_REFUSED
                                                     : OUTPUT_DISCARDED;
        one.is_beside_fallback = is_beside_fallback(work, identity);
        list_add(work->arena, &list, one);
    }
    return list;
}

UndeliveredList work_undelivered(Work *work, const Strs *keys)
{
    Strs fitted = {0};
    for (size_t i = 0; i < keys->n; i++)
        list_add(work->arena, &fitted, schema_fit_key(keys->items[i], work->arena));
    Rows rows = db_query(
        work->tx,
        "SELECT d.id, d.key, d.name, d.state, COALESCE(d.note, e.error), " ENDPOINT_COLUMNS
        " FROM endpoints e "
        "CROSS JOIN deliveries d WHERE e.flow = :flow AND e.role = 'to' AND d.endpoint = e.id "
        "AND d.key IN :keys AND d." IS_OPEN " UNION ALL "
        "SELECT delivery, key, name, 'discarded', note, " ENDPOINT_COLUMNS " FROM discards d "
        "LEFT JOIN endpoints e ON e.id = d.endpoint WHERE d.flow = :flow AND key IN :keys ORDER BY 1",
        work->flow, PARAM(keys, db_texts(&fitted)));
    return read_list(work, rows);
}

const Undelivered *undelivered_find(const UndeliveredList *list, Str key, const char *name)
{
    const Undelivered *worst = NULL;
    for (const Undelivered *one = list->items; one < list->items + list->n; one++)
        if (str_equal(one->key, key) && g_strcmp0(one->name, name) == 0 &&
            (!worst || one->state > worst->state))
            worst = one;
    return worst;
}

Strs work_undelivered_keys(Work *work, KeyRange keys)
{
    /* From the store, since deliveries may wait for an endpoint that has left the configuration. */
    Ints endpoints = rows_numbers(
        db_query(work->tx, "SELECT id FROM endpoints WHERE flow = :flow AND role = 'to'", work->flow),
        work->arena);
    Rows rows =
        db_query(work->tx,
                 "SELECT key FROM (SELECT key FROM deliveries WHERE endpoint IN :endpoints "
                 "AND key >= :from AND key < :past AND " IS_OPEN " ORDER BY endpoint, key LIMIT 10000) d "
                 "UNION SELECT key FROM discards WHERE flow = :flow AND key >= :from AND key < :past",
                 db_ints(&endpoints), keys.from, keys.past, work->flow);
    return rows_texts(rows, work->arena);
}

UndeliveredList work_stopped_outputs(Work *work, int64_t most)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT d.id, key, name, state, NULL, " ENDPOINT_COLUMNS
                 " FROM (SELECT id, key, name, state, endpoint "
                 "FROM deliveries WHERE flow = :flow AND state = 'hospital' AND subject IS NULL ORDER BY id "
                 "DESC LIMIT :most) d "
                 "LEFT JOIN endpoints e ON e.id = d.endpoint UNION ALL "
                 "SELECT delivery, key, name, 'discarded', NULL, " ENDPOINT_COLUMNS " FROM discards d "
                 "LEFT JOIN endpoints e ON e.id = d.endpoint WHERE d.flow = :flow",
                 work->flow, most);
    return read_list(work, rows);
}

void work_retry_delivery(Work *work, int64_t delivery)
{
    backlog_retry(work->tx, delivery);
}

const char *work_delivery_state(Work *work, int64_t delivery)
{
    const char *state = NULL;
    Rows rows = db_query(work->tx, "SELECT state FROM deliveries WHERE id = :delivery", delivery);
    rows_next(&rows, &state);
    return state;
}
