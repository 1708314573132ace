#include "engine/flow/output.h"

#include "engine/deliver/delivery.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/trace/reference.h"

#include <inttypes.h>

bool work_has_destination(const Work *work)
{
    return work->owner->endpoints[ROLE_TO].n > 0;
}

static const Flow *fed_flow(const Flow *flow, const char *name)
{
    for (size_t i = 0; i < flow->feeds.n; i++)
        if (g_strcmp0(flow->feeds.items[i]->name, name) == 0)
            return flow->feeds.items[i];
    return NULL;
}

bool work_feeds(const Work *work, const char *flow)
{
    return fed_flow(work->owner, flow) != NULL;
}

static void send_to_flow(Work *work, const Output *output)
{
    const Flow *receiver = fed_flow(work->owner, output->flow);
    g_assert(receiver);
    ArrivalOrigin origin = {.source = arena_printf(work->arena, "the flow %s", work->flow),
                            .sender = SENDER_FLOW,
                            .partner = output->owner && *output->owner ? output->owner : NULL,
                            .format = g_strcmp0(output->media_type, MEDIA_TYPE_JSON) == 0 ? FORMAT_JSON
                                                                                          : FORMAT_FILE,
                            .cause = output->causes.n > 0 ? output->causes.items[0] : 0};
    arrival_add(work->tx, &(Incoming){.flow = receiver,
                                      .name = output->name,
                                      .origin = origin,
                                      .bytes = output->body,
                                      .is_given = output->is_given});
}

static bool endpoint_takes(const Endpoint *endpoint, const Output *output)
{
    if (endpoint->id < output->added_after)
        return false;
    if (output->letter.subject)
        return endpoint_only_replies(endpoint) == (output->letter.return_address != NULL);
    return !endpoint->topic ||
           g_strcmp0(endpoint->topic, headers_get(&output->attributes, OUTPUT_TOPIC)) == 0;
}

static int64_t save_body(Tx *tx, const Output *output)
{
    if (!output->body_of)
        return body_put(tx, output->body);
    QueueEntry *entry = queue_entry_of(output->body_of);
    if (entry->product && !entry->saved_product)
        entry->saved_product = draft_save(tx, entry->product);
    return entry->product ? entry->saved_product : entry->body;
}

/* An output on its way to its endpoints. The body is saved once for them all, and not at all for none. */
typedef struct {
    Work *work;
    const Output *output;
    int64_t body, first_delivery;
} Sending;

static void send_to_side(Sending *self, const Side *side)
{
    const Endpoints *endpoints = &side->endpoints[self->output->letter.subject ? ROLE_REPORT_TO : ROLE_TO];
    for (size_t i = 0; i < endpoints->n; i++) {
        if (!endpoint_takes(endpoints->items[i], self->output))
            continue;
        if (!self->first_delivery)
            self->body = save_body(self->work->tx, self->output);
        int64_t delivery = delivery_queue(self->work->tx, endpoints->items[i], self->output, self->body);
        if (!self->first_delivery)
            self->first_delivery = delivery;
    }
}

int64_t work_send(Work *work, const Output *output)
{
    if (output->flow) {
        send_to_flow(work, output);
        return 0;
    }

    Sending sending = {.work = work, .output = output};
    const Side *only = output->side;
    Sides receivers = only ? (Sides){&only, 1} : work_receivers(work, output);
    for (size_t i = 0; i < receivers.n; i++)
        send_to_side(&sending, receivers.items[i]);

    /* A forwarded body and a report are found by the name of their arrival. Any other output is by its own.
     */
    if (sending.first_delivery && output->causes.n > 0 && !output->body_of && !output->letter.subject)
        reference_add(work->tx, str_of(output->name), output->causes.items[0]);
    return sending.first_delivery;
}

const char *sequence_text(int64_t id, Arena *arena)
{
    /* A restore moves ids up to the time in microseconds, which has 16 digits until the year 2286. */
    return arena_printf(arena, "%016" PRId64, id);
}

const char *work_sequence(Work *work)
{
    return sequence_text(db_next_id(work->tx), work->arena);
}

const char *work_name_after(Work *work, const char *arrival_name)
{
    enum { MAX_CHARACTERS = 50 };
    g_autofree char *stem =
        g_utf8_substring(arrival_name, 0, MIN(g_utf8_strlen(arrival_name, -1), MAX_CHARACTERS));
    return arena_printf(work->arena, "%s_%s", work_sequence(work), stem);
}

int64_t work_take_number(Work *work, int64_t least)
{
    return db_number(work->tx,
                     "UPDATE flows SET last_number = CASE WHEN last_number < :least THEN :least "
                     "ELSE last_number + 1 END WHERE name = :flow RETURNING last_number",
                     least, work->flow);
}

int64_t work_next_number(Work *work, int64_t least)
{
    int64_t last = db_number(work->tx, "SELECT last_number FROM flows WHERE name = :flow", work->flow);
    return MAX(last + 1, least);
}

bool work_may_take_number(Work *work)
{
    return !db_number(work->tx, "SELECT number_in_doubt FROM flows WHERE name = :flow", work->flow);
}
