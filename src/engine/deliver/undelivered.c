#include "engine/deliver/undelivered.h"

#include "engine/deliver/delivery.h"
#include "engine/tables/schema.h"

const char *const output_state_names[] = {"delivered", "waiting", "refused", "discarded", NULL};

UndeliveredList work_undelivered(Work *work, const Strs *keys)
{
    Strs fitted = {0};
    for (size_t i = 0; i < keys->n; i++)
        list_add(work->arena, &fitted, schema_fit_key(keys->items[i], work->arena));
    Rows rows =
        db_query(work->tx,
                 "SELECT d.id, d.key, d.name, d.state, e.url, COALESCE(d.note, e.error) FROM endpoints e "
                 "CROSS JOIN deliveries d WHERE e.flow = :flow AND e.role = 'to' AND d.endpoint = e.id "
                 "AND d.key IN :keys AND d." IS_OPEN " UNION ALL "
                 "SELECT delivery, key, name, 'discarded', (SELECT url FROM endpoints WHERE id = endpoint), "
                 "note FROM discards WHERE flow = :flow AND key IN :keys ORDER BY 1",
                 work->flow, PARAM(keys, db_texts(&fitted)));
    UndeliveredList list = {0};
    const char *state;
    for (Undelivered one;
         rows_next(&rows, &one.delivery, &one.key, &one.name, &state, &one.to, &one.cause);) {
        one.state = g_str_equal(state, "waiting")    ? OUTPUT_WAITING
                    : g_str_equal(state, "hospital") ? OUTPUT_REFUSED
                                                     : OUTPUT_DISCARDED;
        list_add(work->arena, &list, one);
    }
    return list;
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

void undelivered_note_discard(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "INSERT INTO discards SELECT flow, key, id, name, endpoint, note FROM deliveries "
            "WHERE id = :id AND subject IS NULL",
            PARAM(id, delivery));
}

void undelivered_note_resend(Tx *tx, int64_t delivery)
{
    db_exec(tx,
            "DELETE FROM discards WHERE (flow, key, name, endpoint) IN "
            "(SELECT flow, key, name, endpoint FROM deliveries WHERE id = :id)",
            PARAM(id, delivery));
}
