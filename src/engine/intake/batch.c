#include "engine/intake/batch.h"

#include "engine/intake/arrival.h"
#include "engine/intake/enclosure.h"
#include "engine/tables/endpoint.h"
#include "engine/tables/schema.h"

enum { BATCH_ITEMS = 64, BATCH_BYTES = 4 << 20 };

struct IntakeEnclosures {
    const char *identity;
    LIST_OF(Incoming) arrivals;
};

GHashTable *intake_read_notes(Tx *tx, const Endpoint *endpoint)
{
    Arena *arena = tx_arena(tx);
    GHashTable *notes = arena_table(arena);
    Rows rows =
        db_query(tx, "SELECT name, stamp, digest FROM source_items WHERE endpoint = :id", endpoint->id);
    IntakeNote *note = arena_make(arena, IntakeNote, rows.n + 1);
    for (const char *name; rows_next(&rows, &name, &note->stamp, &note->digest); note++)
        g_hash_table_insert(notes, (void *)name, note);
    return notes;
}

static Draft *new_draft(IntakeBatch *batch)
{
    return arena_own(batch->arena, draft_new(batch->hub), (GDestroyNotify)draft_free);
}

static bool add_enclosure(IntakeBatch *batch, IntakeEnclosures *unpacked, Incoming incoming,
                          const Enclosure *enclosure, GError **error)
{
    incoming.name = arena_strdup(batch->arena, enclosure->name);
    incoming.origin.format = enclosure->is_text ? FORMAT_TEXT : FORMAT_FILE;
    incoming.is_cover = enclosure->is_cover;
    incoming.body = new_draft(batch);
    list_add(batch->arena, &unpacked->arrivals, incoming);
    return draft_add(incoming.body, enclosure->bytes, error);
}

static bool unpack(IntakeBatch *batch, void *connector, SourceItem *item, GError **error)
{
    const Endpoint *endpoint = batch->endpoint;
    g_autoptr(Arena) arena = arena_new();
    MailContents contents = {0};
    if (!endpoint->plugin.mail_source->unpack(connector, item, arena, &contents, error))
        return false;

    IntakeEnclosures *unpacked = arena_make(batch->arena, IntakeEnclosures, 1);
    unpacked->identity = arena_strdup(batch->arena, contents.identity);
    Incoming incoming = {.flow = endpoint->flow,
                         .origin = endpoint_origin(endpoint, contents.sent),
                         .return_address = arena_strdup(batch->arena, contents.return_address),
                         .enclosed = true};
    if (contents.sender)
        incoming.origin.source = arena_printf(batch->arena, "%s, sent by %s", endpoint->url, contents.sender);
    for (int last = false; last <= true; last++) {
        for (size_t i = 0; i < contents.enclosures.n; i++) {
            const Enclosure *one = &contents.enclosures.items[i];
            if (enclosure_goes_last(endpoint->flow, one->bytes, one->is_text) == last &&
                !add_enclosure(batch, unpacked, incoming, one, error))
                return false;
        }
    }
    list_add(batch->arena, &batch->items, (IntakeItem){.item = item, .unpacked = unpacked});
    batch->bytes += item->size;
    return true;
}

/* `note` is NULL unless the store has the mail already. */
static bool add_mail(IntakeBatch *batch, void *connector, SourceItem *item, const IntakeNote *note,
                     GError **error)
{
    if (!note)
        return unpack(batch, connector, item, error);
    if (note->digest.n > 0)
        list_add(batch->arena, &batch->items, (IntakeItem){.item = item});
    return true;
}

/* `note` is NULL unless the store has a file with this name and stamp. */
static bool add_file(IntakeBatch *batch, void *connector, SourceItem *item, const IntakeNote *note,
                     GError **error)
{
    const FileSource *source = batch->endpoint->plugin.file_source;
    /* A server may not give an item twice, so it is read once. But a large one that cannot be removed would
     * then be written to the store at every look. */
    if (note && item->size > BATCH_BYTES) {
        g_autoptr(Draft) measure = draft_new(NULL);
        if (!source->read(connector, item, draft_sink, measure, error))
            return false;
        if (str_equal(draft_digest(measure), note->digest)) {
            list_add(batch->arena, &batch->items, (IntakeItem){.item = item});
            return true;
        }
    }
    Draft *body = new_draft(batch);
    if (!source->read(connector, item, draft_sink, body, error))
        return false;
    Str digest = draft_digest(body);
    bool is_stored = note && str_equal(digest, note->digest);
    list_add(batch->arena, &batch->items, (IntakeItem){.item = item, .body = is_stored ? NULL : body});
    batch->has_only_copy = source->gave_only_copy && source->gave_only_copy(connector);
    batch->bytes += item->size;
    return true;
}

bool intake_batch_add(IntakeBatch *batch, void *connector, SourceItem *item, const IntakeNote *note,
                      GError **error)
{
    if (note && !g_str_equal(note->stamp, item->stamp))
        note = NULL;
    if (batch->endpoint->plugin.mail_source)
        return add_mail(batch, connector, item, note, error);
    return add_file(batch, connector, item, note, error);
}

bool intake_batch_is_full(const IntakeBatch *batch)
{
    return batch->has_only_copy || batch->items.n >= BATCH_ITEMS || batch->bytes >= BATCH_BYTES;
}

/* Says whether the note is new. It may match by now, if another node has had the source meanwhile. */
static bool add_note(Tx *tx, const Endpoint *endpoint, const SourceItem *item, Str digest)
{
    return db_number(
        tx,
        "INSERT INTO source_items VALUES (:endpoint, :name, :stamp, :digest) "
        "ON CONFLICT (endpoint, name) DO UPDATE SET stamp = :stamp, digest = :digest "
        "WHERE source_items.stamp <> :stamp OR source_items.digest <> :digest RETURNING endpoint",
        PARAM(endpoint, endpoint->id), db_blob(str_of(item->name)), item->stamp, db_blob(digest));
}

static void store_unpacked(Tx *tx, const Endpoint *endpoint, const SourceItem *item,
                           const IntakeEnclosures *unpacked)
{
    Incoming *arrivals = unpacked->arrivals.items;
    if (!add_note(tx, endpoint, item, unpacked->arrivals.n > 0 ? draft_digest(arrivals->body) : STR("")))
        return;
    Str identity = schema_fit_key(str_of(unpacked->identity), tx_arena(tx));
    int64_t serial = (int64_t)item->serial;
    /* What has come before is taken again only from a later item under the same stamp: that is a new copy. */
    int64_t first = 0;
    for (size_t i = 0; i < unpacked->arrivals.n; i++) {
        if (db_number(tx,
                      "SELECT id FROM enclosures WHERE endpoint = :endpoint AND identity = :identity "
                      "AND digest = :digest AND (stamp <> :stamp OR serial >= :serial)",
                      PARAM(endpoint, endpoint->id), identity,
                      PARAM(digest, db_blob(draft_digest(arrivals[i].body))), item->stamp, serial))
            continue;
        arrivals[i].came_with = first;
        arrival_add(tx, &arrivals[i]);
        first = first ? first : arrivals[i].id;
    }
    for (size_t i = 0; i < unpacked->arrivals.n; i++)
        db_exec(
            tx,
            "INSERT INTO enclosures VALUES (:endpoint, :identity, :digest, :stamp, :id, :item, 0, :serial) "
            "ON CONFLICT (endpoint, identity, digest) DO UPDATE SET item = :item, missed = 0, serial = CASE "
            "WHEN enclosures.stamp = :stamp AND enclosures.serial < :serial THEN :serial "
            "ELSE enclosures.serial END",
            PARAM(endpoint, endpoint->id), identity, PARAM(digest, db_blob(draft_digest(arrivals[i].body))),
            item->stamp, PARAM(id, db_next_id(tx)), PARAM(item, db_blob(str_of(item->name))), serial);
}

static void store(Tx *tx, void *arg)
{
    const IntakeBatch *batch = arg;
    const Endpoint *endpoint = batch->endpoint;
    if (endpoint_last_success(tx, endpoint) != batch->last_success) {
        tx_fail(tx, ERROR_STALE, "another node has taken from %s meanwhile", endpoint->url);
        return;
    }
    for (const IntakeItem *read = batch->items.items; read < batch->items.items + batch->items.n; read++) {
        if (read->unpacked)
            store_unpacked(tx, endpoint, read->item, read->unpacked);
        else if (read->body && add_note(tx, endpoint, read->item, draft_digest(read->body)))
            arrival_add(tx, &(Incoming){.flow = endpoint->flow,
                                        .name = read->item->name,
                                        .origin = endpoint_origin(endpoint, read->item->modified),
                                        .body = read->body});
    }
    endpoint_note_success(tx, endpoint);
}

bool intake_batch_store(IntakeBatch *batch, GError **error)
{
    if (!hub_write(batch->hub, store, batch, error))
        return false;

    size_t n = 0;
    for (const IntakeItem *read = batch->items.items; read < batch->items.items + batch->items.n; read++)
        if (!read->unpacked || read->unpacked->arrivals.n > 0)
            batch->items.items[n++] = *read;
    batch->items.n = n;
    return true;
}

void intake_drop_notes(Tx *tx, const Endpoint *endpoint, const Strs *names)
{
    for (size_t i = 0; i < names->n; i++)
        db_exec(tx, "DELETE FROM source_items WHERE endpoint = :id AND name = :name", endpoint->id,
                PARAM(name, db_blob(names->items[i])));
}
