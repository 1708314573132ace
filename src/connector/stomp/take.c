/* A queue or a topic as a source. It never sends a NACK, which has ActiveMQ give the message up as dead. */
#include "connector/stomp/private.h"

#define PREFETCH "1024"

enum { BATCH_MESSAGES = 256, BATCH_BYTES = 4 << 20 };

static void add_header(Frame *frame, const char *name, const char *value, Arena *arena)
{
    list_add(arena, &frame->headers, (Header){name, value});
}

/* Each broker ignores the headers of the others. RabbitMQ keeps a subscription as a queue, and knows no
 * client-id, so that goes into the queue's name. */
static void make_durable(Frame *request, const char *client_id, const char *subscription, Arena *arena)
{
    add_header(request, "activemq.subscriptionName", subscription, arena);
    add_header(request, "durable-subscription-name", subscription, arena);
    add_header(request, "x-queue-name", arena_printf(arena, "%s:%s", client_id, subscription), arena);
    add_header(request, "durable", "true", arena);
    add_header(request, "auto-delete", "false", arena);
}

/* A queue needs no client-id. But ActiveMQ admits one connection with each, so a node cannot take later
 * messages while one that hangs still holds earlier ones. */
static bool subscribe(Stomp *self, Arena *arena, GError **error)
{
    const StompOptions *options = self->options;
    const StompAddress *address = &self->address;
    const char *usual_id = arena_printf(arena, "crossdock/%s%s", self->setup->flow, address->path);
    const char *client_id = options->client_id ? options->client_id : usual_id;
    if (!stomp_connect(self, client_id, error))
        return false;

    Frame request = {.command = "SUBSCRIBE"};
    add_header(&request, "id", "1", arena);
    add_header(&request, "destination", address->path, arena);
    add_header(&request, "subscription-type", stomp_routing_type(address), arena);
    add_header(&request, "ack", "client-individual", arena);
    add_header(&request, "activemq.prefetchSize", PREFETCH, arena);
    add_header(&request, "prefetch-count", PREFETCH, arena);
    add_header(&request, "receipt", "subscribed", arena);
    if (address->topic)
        make_durable(&request, client_id, options->subscription ? options->subscription : address->topic,
                     arena);
    broker_queue(self->broker, &request);
    return broker_flush(self->broker, error);
}

/* The other headers tell of this one journey, or would have a broker delay, reorder or convert a message that
 * is sent on with them. */
static bool is_property(const char *name, const Dialect *dialect)
{
    static const char *const others[] = {"ack",
                                         "amq-msg-type",
                                         "content-length",
                                         "content-type",
                                         "destination",
                                         "expires",
                                         "filename",
                                         "idempotency-key",
                                         "message-id",
                                         "original-destination",
                                         "persistent",
                                         "priority",
                                         "receipt",
                                         "redelivered",
                                         "reply-to",
                                         "subscription",
                                         "timestamp",
                                         "transaction",
                                         "transformation",
                                         "JMSXDeliveryCount",
                                         "JMSXUserID",
                                         "scheduledJobId",
                                         NULL};
    return *name && !g_strv_contains(others, name) && !g_strv_contains(dialect->own_headers, name) &&
           !g_str_has_prefix(name, "AMQ_SCHEDULED_");
}

/* ActiveMQ before 5.18.6 passes on a JMS text as Java keeps it, where a character past U+FFFF is two
 * surrogates of three bytes each. No UTF-8 has those. */
static Str join_surrogates(Str text, Arena *arena)
{
    if (g_utf8_validate_len(text.p, text.n, NULL))
        return text;
    GString *joined = arena_string(arena);
    while (text.n > 0) {
        const guchar *b = (const guchar *)text.p;
        bool pair = text.n >= 6 && b[0] == 0xED && b[1] >> 4 == 0xA && b[2] >> 6 == 2 && b[3] == 0xED &&
                    b[4] >> 4 == 0xB && b[5] >> 6 == 2;
        if (pair)
            g_string_append_unichar(joined, 0x10000U + ((b[1] & 0xFU) << 16 | (b[2] & 0x3FU) << 10 |
                                                        (b[4] & 0xFU) << 6 | (b[5] & 0x3FU)));
        else
            g_string_append_c(joined, *text.p);
        text = str_skip(text, pair ? 6 : 1);
    }
    return str_of_string(joined);
}

/* ActiveMQ drops the content of a map, object or stream message, which then looks like an empty text. */
static const char *fault_of(const Stomp *self, const Frame *frame)
{
    if (frame->size > 0 || headers_get(&frame->headers, "content-length") ||
        self->options->bodiless == BODILESS_TAKE)
        return NULL;
    return "it came with no body, as a JMS map, object or stream message does; ask its sender for text or "
           "bytes and remove it at the broker, or set `bodiless: take` if it is meant to be empty";
}

static const char *id_of(const Headers *headers, const Dialect *dialect)
{
    const char *lasting = dialect->lasting_id ? headers_get(headers, dialect->lasting_id) : NULL;
    return lasting && *lasting ? lasting : headers_get(headers, "message-id");
}

static int64_t time_of(const Headers *headers, const Dialect *dialect)
{
    const char *timestamp = headers_get(headers, "timestamp");
    int64_t units = timestamp ? g_ascii_strtoll(timestamp, NULL, 10) : INT64_MAX;
    return CLAMP(units, 0, INT64_MAX / dialect->timestamp_unit) * dialect->timestamp_unit;
}

static bool add_push(const Stomp *self, const Frame *frame, Arena *arena, PushMessages *pushes,
                     GError **error)
{
    const Headers *headers = &frame->headers;
    const Dialect *dialect = broker_dialect(self->broker);
    bool is_jms_text = !headers_get(headers, "content-length");
    Str bytes = is_jms_text ? join_surrogates(frame->body, arena) : frame->body;
    PushMessage push = {
        .id = id_of(headers, dialect),
        .name = headers_get(headers, "filename"),
        .size = frame->size,
        .bytes = bytes,
        .is_text = is_jms_text && g_utf8_validate_len(bytes.p, bytes.n, NULL),
        .sent = time_of(headers, dialect),
        .ticket = headers_get(headers, "ack"),
        .fault = fault_of(self, frame),
    };
    if (!push.id || !push.ticket)
        return fail(error, ERROR_AWAY,
                    "a message came without message-id or ack; check that the broker keeps to STOMP 1.2");
    for (size_t i = 0; i < headers->n; i++)
        if (is_property(headers->items[i].name, dialect))
            list_add(arena, &push.headers, headers->items[i]);
    list_add(arena, pushes, push);
    return true;
}

static bool gather(Stomp *self, Arena *arena, PushMessages *pushes, GError **error)
{
    /* A new subscription is answered with its receipt, a message or an error. */
    Frame *frame;
    if (!(self->broker ? broker_read(self->broker, 0, arena, &frame, error)
                       : subscribe(self, arena, error) &&
                             broker_await(self->broker, self->setup, arena, &frame, error)))
        return false;
    for (size_t n = 1, bytes = 0; frame; n++) {
        if (g_str_equal(frame->command, "MESSAGE") && !add_push(self, frame, arena, pushes, error))
            return false;
        bytes += frame->body.n;
        if (n == BATCH_MESSAGES || bytes >= BATCH_BYTES)
            break;
        if (!broker_read(self->broker, 0, arena, &frame, error))
            return false;
    }
    return true;
}

bool stomp_receive(void *data, Arena *arena, PushMessages *pushes, GError **error)
{
    return gather(data, arena, pushes, error) || stomp_hang_up(data);
}

bool stomp_acknowledge(void *data, const PushMessages *pushes, GError **error)
{
    Stomp *self = data;
    for (size_t i = 0; i < pushes->n; i++)
        broker_queue(self->broker, FRAME("ACK", {"id", pushes->items[i].ticket}));
    return pushes->n == 0 || broker_flush(self->broker, error) || stomp_hang_up(self);
}

PushWait stomp_next_wait(void *data)
{
    const Broker *broker = ((const Stomp *)data)->broker;
    return (PushWait){.descriptor = broker_descriptor(broker), .due = broker_next_due(broker)};
}
