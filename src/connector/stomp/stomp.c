#include "connector/stomp/stomp.h"

#include "connector/stomp/private.h"

static void *stomp_open(const Endpoint *endpoint)
{
    Arena *arena = arena_new();
    Stomp *self = arena_make(arena, Stomp, 1);
    *self = (Stomp){endpoint, endpoint->options, arena};
    stomp_address_parse(endpoint->location, arena, &self->address);
    return self;
}

bool stomp_connect(Stomp *self, const char *client_id, GError **error)
{
    self->broker =
        broker_open(&self->address, self->options, client_id, self->endpoint->flow->max_file, error);
    return self->broker != NULL;
}

bool stomp_hang_up(Stomp *self)
{
    g_clear_pointer(&self->broker, broker_close);
    return false;
}

static void stomp_close(void *data)
{
    Stomp *self = data;
    stomp_hang_up(self);
    arena_free(self->arena);
}

/* It gives no client-id, which a hub at work may hold. */
static bool stomp_check(void *data, GError **error)
{
    return stomp_connect(data, NULL, error);
}

const Connector stomp_connector = {
    .schemes = CHOICES("stomp", "stomps"),
    .source_options = &stomp_source_shape,
    .destination_options = &stomp_destination_shape,
    .open = stomp_open,
    .close = stomp_close,
    .check = stomp_check,
    .receive = stomp_receive,
    .acknowledge = stomp_acknowledge,
    .send = stomp_send,
    .tend = stomp_tend,
};
