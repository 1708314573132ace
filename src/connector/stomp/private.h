#pragma once

#include "config/config.h"
#include "connector/stomp/broker.h"

typedef struct {
    const Endpoint *endpoint;
    const StompOptions *options;
    Arena *arena;
    StompAddress address;
    Broker *broker; /* NULL until it is needed, and after a failure. */
} Stomp;

bool stomp_connect(Stomp *self, const char *client_id, GError **error);

/* Returns false, for `|| stomp_hang_up(self)`. */
bool stomp_hang_up(Stomp *self);

bool stomp_receive(void *data, Arena *arena, Pushes *pushes, GError **error);
bool stomp_acknowledge(void *data, const Pushes *pushes, GError **error);

void stomp_send(void *data, Parcel *const *parcels, size_t n);
void stomp_tend(void *data);
