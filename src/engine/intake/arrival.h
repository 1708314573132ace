/* Taking something in. */
#pragma once

#include "engine/intake/origin.h"
#include "engine/tables/body.h"

/* How long an Idempotency-Key is remembered. */
#define REQUEST_KEY_LIFE (7 * G_TIME_SPAN_DAY)

/* The id of a flow's latest arrival. The range keeps a planner to the index arrivals_by_flow. */
#define NEWEST_ARRIVAL(flow)                                                                                 \
    "(SELECT id FROM arrivals WHERE flow >= " flow " AND flow <= " flow                                      \
    " ORDER BY flow DESC, id DESC LIMIT 1)"

typedef struct {
    const Flow *flow;
    const char *name; /* It loses any folders and leading dots. With nothing left, the id is the name. */
    ArrivalOrigin origin;
    Draft *body;
    const char *request_key;    /* Optional. */
    const char *return_address; /* Optional: where its report goes as a reply. */
    Headers headers;
    bool is_given;   /* Its messages are; see engine/flow/message.h. */
    bool incidental; /* A person's edit, a replay or a driver's result, which is not what `expect` waits for.
                      */

    bool enclosed;     /* It is a mail's text or attachment; see engine/intake/enclosure.h. */
    bool is_cover;     /* It is the text of a mail that has attachments. */
    int64_t came_with; /* The first arrival of that mail; or 0 if this is it. */

    Str bytes;           /* In place of `body`, for what is made inside a write transaction. */
    int64_t shared_body; /* In place of either: a stored one, which what caused the arrival has too. */
    int64_t n_flows_passed;

    /* Results. */
    int64_t id;
    enum {
        INCOMING_NEW,
        INCOMING_REPEATED, /* The request key is known, with these bytes: `id` is the earlier arrival. */
        INCOMING_CLASH,    /* It is known with other bytes. */
    } result;
} Incoming;

static inline ArrivalOrigin endpoint_origin(const Endpoint *from, int64_t own_time)
{
    const char *partner = from->side->partner;
    return (ArrivalOrigin){.source = from->url,
                           .sender = partner ? SENDER_PARTNER : SENDER_SOURCE,
                           .partner = partner,
                           .endpoint = from->id,
                           .own_time = own_time};
}

bool arrival_key_came_before(Tx *tx, const Incoming *incoming);

/* The same, setting the results as arrival_add would if it has. */
bool arrival_is_known(Tx *tx, Incoming *incoming);

/* Stores an arrival and its first message. */
void arrival_add(Tx *tx, Incoming *incoming);

/* When the flow's latest came; or 0. */
int64_t arrival_last_time(Tx *tx, const char *flow);

/* The same for those that are not incidental. */
int64_t arrival_last_file_time(Tx *tx, const char *flow);

/* What becomes of the cases that came before a message, under its key. */
typedef enum { EARLIER_CASES_CLOSE, EARLIER_CASES_STAY } EarlierCases;

/* For a change that a route has applied in the transaction that added its arrival: records it as that
 * arrival's one message, so that it is found as if the flow had run it. */
void arrival_conclude(Tx *tx, const Incoming *incoming, const Message *outcome, EarlierCases cases);
