#include "engine/haul.h"

#include "engine/arrival.h"
#include "engine/endpoint.h"

enum { HAUL_ITEMS = 64, HAUL_BYTES = 4 << 20 };

GHashTable *haul_read_notes(Tx *tx, const Endpoint *endpoint)
{
    Arena *arena = tx_arena(tx);
    GHashTable *notes = arena_table(arena);
    Rows rows =
        db_query(tx, "SELECT name, stamp, digest FROM source_items WHERE endpoint = :id", endpoint->id);
    Note *note = arena_make(arena, Note, rows.n + 1);
    for (const char *name; rows_next(&rows, &name, &note->stamp, &note->digest); note++)
        g_hash_table_insert(notes, (void *)name, note);
    return notes;
}

static bool add_to_draft(void *draft, Str bytes, GError **error)
{
    return draft_add(draft, bytes, error);
}

bool haul_add(Haul *haul, void *connector, Item *item, const Note *note, GError **error)
{
    const Connector *kind = haul->endpoint->connector;
    if (note && g_str_equal(note->stamp, item->stamp)) {
        g_autoptr(Draft) measure = draft_new(NULL);
        if (!kind->read(connector, item, add_to_draft, measure, error))
            return false;
        if (str_equal(draft_digest(measure), note->digest)) {
            list_add(haul->arena, &haul->catches, (Catch){item});
            return true;
        }
    }
    Draft *body = arena_own(haul->arena, draft_new(haul->hub), (GDestroyNotify)draft_free);
    if (!kind->read(connector, item, add_to_draft, body, error))
        return false;
    draft_digest(body);
    list_add(haul->arena, &haul->catches, (Catch){item, body});
    haul->bytes += item->size;
    return true;
}

bool haul_is_full(const Haul *haul)
{
    return haul->catches.n >= HAUL_ITEMS || haul->bytes >= HAUL_BYTES;
}

static void store(Tx *tx, void *arg)
{
    const Haul *haul = arg;
    const Endpoint *endpoint = haul->endpoint;
    for (const Catch *catch = haul->catches.items; catch < haul->catches.items + haul->catches.n; catch ++) {
        /* The note may match by now, if another node has had the source meanwhile. */
        if (catch->body &&
            db_number(
                tx,
                "INSERT INTO source_items VALUES (:endpoint, :name, :stamp, :digest) "
                "ON CONFLICT (endpoint, name) DO UPDATE SET stamp = :stamp, digest = :digest "
                "WHERE source_items.stamp <> :stamp OR source_items.digest <> :digest RETURNING endpoint",
                endpoint->id, db_blob(str_of(catch->item->name)), catch->item->stamp,
                db_blob(draft_digest(catch->body))))
            arrival_add(tx, &(Incoming){endpoint->flow, catch->item->name, endpoint->url, catch->body});
    }
    endpoint_note_success(tx, endpoint);
}

bool haul_store(Haul *haul, GError **error)
{
    if (!hub_write(haul->hub, store, haul, error))
        return false;
    bell_ring(haul->endpoint->flow->bell);
    return true;
}

void haul_drop_notes(Tx *tx, const Endpoint *endpoint, const Strs *names)
{
    for (size_t i = 0; i < names->n; i++)
        db_exec(tx, "DELETE FROM source_items WHERE endpoint = :id AND name = :name", endpoint->id,
                db_blob(names->items[i]));
}
