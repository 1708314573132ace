/* A broker endpoint's options, and what its URL says. */
#pragma once

#include "connector/access.h"

typedef struct {
    Access access;
    const char *vhost;

    /* A source's. */
    const char *client_id, *subscription;
    enum { BODILESS_LEAVE, BODILESS_TAKE } bodiless;
} StompOptions;

extern const Shape stomp_source_shape, stomp_destination_shape;

typedef struct {
    const char *host;
    uint16_t port;
    bool tls;
    const char *path;  /* /queue/NAME or /topic/NAME */
    const char *topic; /* The NAME of a topic; NULL for a queue. */
} StompAddress;

/* Returns false if `url` names no queue or topic. */
bool stomp_address_parse(const char *url, Arena *arena, StompAddress *address);

/* Artemis's word for a queue or for a topic. */
const char *stomp_routing_type(const StompAddress *address);
