#include "engine/flow/output.h"

#include "engine/deliver/delivery.h"
#include "engine/intake/handover.h"
#include "engine/process/queue.h"
#include "engine/trace/reference.h"

#include <inttypes.h>

bool work_has_destination(const Work *work)
{
    return flow_has_destination(work->owner);
}

static const Feed *feed_of_setting(const Flow *flow, const char *name)
{
    for (size_t i = 0; i < flow->feeds.n; i++)
        if (flow->feeds.items[i]->setting && g_strcmp0(flow->feeds.items[i]->name, name) == 0)
            return flow->feeds.items[i];
    return NULL;
}

bool work_feeds(const Work *work, const char *flow)
{
    return feed_of_setting(work->owner, flow) != NULL;
}

/* A destination with no topic takes all. */
static bool topic_fits(const char *topic, const Output *output)
{
    return !topic || g_strcmp0(topic, headers_get(&output->attributes, OUTPUT_TOPIC)) == 0;
}

static bool endpoint_takes(const Endpoint *endpoint, const Output *output)
{
    if (endpoint->id < output->added_after)
        return false;
    if (output->letter.subject)
        return endpoint_only_replies(endpoint) == (output->letter.return_address != NULL);
    return topic_fits(endpoint->topic, output);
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

/* Each side's copy of an output may have a name and bytes of its own, but they have these in common. */
static const char *handover_key(const Feed *feed, const Output *output, Arena *arena)
{
    return arena_printf(arena, "%s/%" PRId64 "/%.*s", feed->name,
                        output->causes.n > 0 ? output->causes.items[0] : 0, STR_ARG(output->keys.items[0]));
}

/* Of the sides that name one flow, the first to get an output passes it on. Returns whether that is this one.
 */
static bool claim_handover(Work *work, const Feed *feed, const Output *output)
{
    if (!work->handed_over)
        work->handed_over = arena_table(work->arena);
    const char *key = handover_key(feed, output, work->arena);
    const Side *first = g_hash_table_lookup(work->handed_over, key);
    if (first && first != feed->side && side_gets(first, output))
        return false;
    g_hash_table_insert(work->handed_over, (void *)key, (void *)feed->side);
    return true;
}

static void hand_over(Work *work, const Feed *feed, const Output *output)
{
    handover_add(work, feed, output, output->body_of ? save_body(work->tx, output) : 0);
}

static void feed_from_side(Work *work, const Side *side, const Output *output)
{
    for (size_t i = 0; i < side->feeds.n && !output->letter.subject; i++) {
        const Feed *feed = side->feeds.items[i];
        if (!feed->flow || !topic_fits(feed->topic, output))
            continue;
        if (output->added_after && handover_was_made(work->tx, feed, output->name, output->added_after))
            continue;
        if (claim_handover(work, feed, output))
            hand_over(work, feed, output);
    }
}

int64_t work_send(Work *work, const Output *output)
{
    if (output->flow) {
        hand_over(work, feed_of_setting(work->owner, output->flow), output);
        return 0;
    }

    Sending sending = {.work = work, .output = output};
    const Side *only = output->side;
    Sides receivers = only ? (Sides){&only, 1} : work_receivers(work, output);
    for (size_t i = 0; i < receivers.n; i++) {
        send_to_side(&sending, receivers.items[i]);
        feed_from_side(work, receivers.items[i], output);
    }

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
