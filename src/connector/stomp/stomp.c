#include "connector/stomp/stomp.h"

#include "connector/stomp/private.h"

static void *stomp_open(const ConnectorSetup *setup)
{
    Arena *arena = arena_new_small();
    Stomp *self = arena_make(arena, Stomp, 1);
    *self = (Stomp){.setup = setup, .options = setup->options, .arena = arena};
    stomp_address_parse(setup->location, arena, &self->address);
    return self;
}

bool stomp_connect(Stomp *self, const char *client_id, GError **error)
{
    self->broker = broker_open(&self->address, self->setup, client_id, error);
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

const PushSource stomp_source = {
    .connector = {.schemes = CHOICES("stomp", "stomps"),
                  .options = &stomp_source_shape,
                  .open = stomp_open,
                  .close = stomp_close,
                  .check = stomp_check},
    .receive = stomp_receive,
    .acknowledge = stomp_acknowledge,
    .next_wait = stomp_next_wait,
};

const Destination stomp_destination = {
    .connector = {.schemes = CHOICES("stomp", "stomps"),
                  .options = &stomp_destination_shape,
                  .open = stomp_open,
                  .close = stomp_close,
                  .check = stomp_check},
    .send = stomp_send,
    .keep_alive = stomp_keep_alive,
};
