/* Where brokers differ in what STOMP leaves open. A broker names itself when it admits a client. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *server;     /* How its name starts. */
    int64_t timestamp_unit; /* Of a message's `timestamp`. */

    /* Whether a SEND says if it is for a queue or a topic. Without that, Artemis may receipt a message and
     * keep none. The others would hand the header on, as a property. */
    bool wants_destination_type;

    /* Where `message-id` is new each time that a message is sent again: the header with the sender's id. */
    const char *lasting_id;

    /* Headers that it acts on, and that are therefore no properties. Ends with NULL. */
    const char *const *own_headers;
} Dialect;

/* `server` may be NULL. */
const Dialect *dialect_of(const char *server);
