/* What a broker's source and destination share. */
#pragma once

#include "connector/stomp/broker.h"
#include "engine/connector.h"

typedef struct {
    const ConnectorSetup *setup;
    const StompOptions *options;
    Arena *arena;
    StompAddress address;
    Broker *broker; /* NULL until it is needed, and after a failure. */
} Stomp;

bool stomp_connect(Stomp *self, const char *client_id, GError **error);

/* Returns false, for `|| stomp_hang_up(self)`. */
bool stomp_hang_up(Stomp *self);

bool stomp_receive(void *data, Arena *arena, PushMessages *pushes, GError **error);
bool stomp_acknowledge(void *data, const PushMessages *pushes, GError **error);
PushWait stomp_next_wait(void *data);

void stomp_send(void *data, Parcel *const *parcels, size_t n);
void stomp_keep_alive(void *data);
