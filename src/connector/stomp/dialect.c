#include "connector/stomp/dialect.h"

#include "base/clock.h"
#include "base/shape.h"

static const Dialect activemq = {
    .server = "ActiveMQ/",
    .timestamp_unit = MILLISECOND,
    .own_headers = (const char *const[]){NULL},
};

static const Dialect rabbitmq = {
    .server = "RabbitMQ/",
    .timestamp_unit = SECOND,
    .lasting_id = "amqp-message-id",
    .own_headers =
        CHOICES("amqp-message-id", "content-encoding", "expiration", "user-id", "x-delivery-count"),
};

/* Artemis's, and the safest for a broker that is not known. */
static const Dialect other = {
    .timestamp_unit = MILLISECOND,
    .wants_destination_type = true,
    .own_headers = CHOICES("destination-type", "_AMQ_DUPL_ID", "_AMQ_ROUTING_TYPE", "_AMQ_SCHED_DELIVERY"),
};

const Dialect *dialect_of(const char *server)
{
    const Dialect *const known[] = {&activemq, &rabbitmq};
    for (size_t i = 0; server && i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(server, known[i]->server))
            return known[i];
    return &other;
}
