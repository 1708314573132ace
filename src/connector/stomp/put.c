/* A queue or a topic as a destination. Parcels leave together, and each is delivered on its RECEIPT. */
#include "connector/stomp/private.h"

enum { BATCH_BYTES = 4 << 20 };

/* A big parcel goes alone: if the broker hangs up on it, no other's receipt is lost. */
static size_t count_batch(Parcel *const *parcels, size_t n)
{
    size_t count = 1;
    for (int64_t bytes = parcels[0]->size; count < n && bytes + parcels[count]->size <= BATCH_BYTES; count++)
        bytes += parcels[count]->size;
    return count;
}

static bool queue_parcel(Stomp *self, Parcel *parcel, GError **error)
{
    /* Whether it is text goes in the head, and only all of the body can tell. */
    g_autoptr(GString) body = g_string_sized_new((size_t)parcel->size);
    for (Str piece; (int64_t)body->len < parcel->size; string_append(body, piece))
        if (!parcel_read(parcel, (int64_t)body->len, &piece, error))
            return false;

    const Dialect *dialect = broker_dialect(self->broker);
    const char *type = dialect->wants_destination_type ? stomp_routing_type(&self->address) : NULL;
    const Header own[] = {{"destination", self->address.path},
                          {"destination-type", type},
                          {"receipt", parcel->id},
                          {"persistent", "true"},
                          {"idempotency-key", parcel->id},
                          {"filename", parcel->name}};
    Frame frame = {"SEND", .body = str_of_string(body)};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        list_add(parcel->arena, &frame.headers, own[i]);
    if (dialect->lasting_id)
        list_add(parcel->arena, &frame.headers, (Header){dialect->lasting_id, parcel->id});
    for (size_t i = 0; i < parcel->headers.n; i++)
        list_add(parcel->arena, &frame.headers, parcel->headers.items[i]);
    broker_queue(self->broker, &frame);
    return true;
}

static bool await_receipts(Stomp *self, GHashTable *awaited, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    for (Frame *frame; g_hash_table_size(awaited) > 0; arena_reset(arena)) {
        if (!broker_await(self->broker, NULL, arena, &frame, error))
            return false;
        const char *id = headers_get(&frame->headers, "receipt-id");
        Parcel *parcel = id ? g_hash_table_lookup(awaited, id) : NULL;
        if (!parcel || !g_str_equal(frame->command, "RECEIPT"))
            return fail(error, ERROR_AWAY,
                        "the broker sent a %s that was not asked for; check that it keeps to STOMP 1.2",
                        frame->command);
        parcel->state = PARCEL_DELIVERED;
        g_hash_table_remove(awaited, id);
    }
    return true;
}

void stomp_send(void *data, Parcel *const *parcels, size_t n)
{
    Stomp *self = data;
    g_autoptr(GError) error = NULL;
    stomp_keep_alive(self);
    if (!self->broker && !stomp_connect(self, NULL, &error)) {
        for (size_t i = 0; i < n; i++)
            parcel_fail(parcels[i], g_error_copy(error));
        return;
    }

    g_autoptr(GHashTable) awaited = g_hash_table_new(g_str_hash, g_str_equal);
    n = count_batch(parcels, n);
    for (size_t i = 0; i < n; i++) {
        Parcel *parcel = parcels[i];
        if (queue_parcel(self, parcel, &error))
            g_hash_table_insert(awaited, (void *)parcel->id, parcel);
        else
            parcel_fail(parcel, g_steal_pointer(&error));
    }
    if (broker_flush(self->broker, &error) && await_receipts(self, awaited, &error))
        return;

    /* Any one of them may be at fault. Each now waits by itself, which parts that one from the others. */
    stomp_hang_up(self);
    error->code = ERROR_PASSING;
    for (size_t i = 0; i < n; i++)
        if (parcels[i]->state == PARCEL_OPEN)
            parcel_fail(parcels[i], g_error_copy(error));
}

/* A connection that is lost while idle is no fault: the next parcel makes another. */
void stomp_keep_alive(void *data)
{
    Stomp *self = data;
    g_autoptr(Arena) arena = arena_new();
    Frame *frame;
    if (self->broker && !broker_read(self->broker, 0, arena, &frame, NULL))
        stomp_hang_up(self);
}
