#include "connector/stomp/broker.h"

#include "base/clock.h"
#include "connector/stomp/wire.h"

#include <inttypes.h>

enum {
    BEATS_A_TIMEOUT = 3, /* So that one late beat is no failure, on either side. */
    SHORTEST_BEAT_LIMIT = 1 * SECOND,
    DISCONNECT_TIME = 2 * SECOND,
    MAX_WORDS = 400,
};

struct Broker {
    Wire *wire;
    FrameReader *reader;
    Str unread;
    bool is_drained; /* The last read gave nothing, so TLS holds nothing back either. */
    GString *queued;
    bool failed;

    int64_t timeout;
    int64_t beat;     /* How often we show that we are alive; 0 for never. */
    int64_t patience; /* How long the broker may be silent between frames; 0 for ever. */
    int64_t wrote_at, heard_at;
    const Dialect *dialect; /* NULL until it is signed in. */
};

void broker_queue(Broker *broker, const Frame *frame)
{
    frame_write(broker->queued, frame);
}

const Dialect *broker_dialect(const Broker *broker)
{
    return broker->dialect;
}

static Str first_line(Str text)
{
    return str_head(str_trim(str_cut(&text, '\n')), MAX_WORDS);
}

/* ActiveMQ's body repeats its `message`. RabbitMQ's has the cause, and its `message` only a title. */
static void append_error_words(GString *words, const Frame *frame)
{
    Str title = first_line(str_of(headers_get(&frame->headers, "message"))), body = first_line(frame->body);
    string_append_visible(words, title);
    if (body.n == 0 || (title.n > 0 && memmem(frame->body.p, frame->body.n, title.p, title.n)))
        return;
    g_string_append(words, title.n > 0 ? ": " : "");
    string_append_visible(words, body);
}

static bool report_error_frame(const Broker *broker, const Frame *frame, GError **error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    append_error_words(words, frame);
    if (!broker->dialect)
        return fail(error, ERROR_AWAY,
                    "the broker refused the sign-in with \"%s\"; check `user`, the password and any `vhost`, "
                    "and for a source that no other hub has its `client_id`",
                    words->str);
    return fail(error, ERROR_AWAY, "the broker said \"%s\"; check its log, its limits and the user's rights",
                words->str);
}

/* A broker that refuses a frame may hang up in the middle of it, and what it said first is the real cause. */
static bool report_write_failure(Broker *broker, const GError *cause, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Frame *frame;
    while ((broker->unread.n > 0 || wire_read(broker->wire, 0, &broker->unread, NULL)) &&
           broker->unread.n > 0 && frame_read(broker->reader, &broker->unread, arena, &frame, NULL))
        if (frame && g_str_equal(frame->command, "ERROR"))
            return report_error_frame(broker, frame, error);
    return fail_with(error, g_error_copy(cause));
}

bool broker_flush(Broker *broker, GError **error)
{
    g_autoptr(GString) queued = broker->queued;
    broker->queued = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    if (!wire_write(broker->wire, str_of_string(queued), &cause)) {
        broker->failed = true;
        return report_write_failure(broker, cause, error);
    }
    broker->wrote_at = clock_steady();
    return true;
}

static int64_t next_beat(const Broker *broker)
{
    return broker->beat ? broker->wrote_at + broker->beat : NEVER;
}

/* When its silence becomes a failure. */
static int64_t silence_ends(const Broker *broker)
{
    int64_t patience = frame_reader_is_inside(broker->reader) ? broker->timeout : broker->patience;
    return patience ? broker->heard_at + patience : NEVER;
}

int broker_descriptor(const Broker *broker)
{
    return wire_descriptor(broker->wire);
}

int64_t broker_next_due(const Broker *broker)
{
    return broker->is_drained ? MIN(next_beat(broker), silence_ends(broker)) : clock_steady();
}

/* Waits for more bytes, but no longer than until the next heart-beat is due. */
static bool listen_for_more(Broker *broker, int64_t until, GError **error)
{
    if (clock_steady() >= next_beat(broker)) {
        g_string_append_c(broker->queued, '\n');
        if (!broker_flush(broker, error))
            return false;
    }
    int64_t give_up = silence_ends(broker);
    int64_t wait_until = MIN(give_up, next_beat(broker));
    if (!frame_reader_is_inside(broker->reader))
        wait_until = MIN(wait_until, until);
    if (!wire_read(broker->wire, wait_until, &broker->unread, error))
        return false;

    broker->is_drained = broker->unread.n == 0;
    if (broker->is_drained)
        return clock_steady() < give_up || wire_fail_silent(error);
    broker->heard_at = clock_steady();
    return true;
}

static bool read_frame(Broker *broker, int64_t until, Arena *arena, Frame **frame, GError **error)
{
    for (bool listened = false;; listened = true) {
        g_autoptr(GError) fault = NULL;
        if (!frame_read(broker->reader, &broker->unread, arena, frame, &fault))
            return fail(error, ERROR_AWAY, "%s; check that the url's scheme and port are those of STOMP",
                        fault->message);
        if (*frame)
            return !g_str_equal((*frame)->command, "ERROR") || report_error_frame(broker, *frame, error);
        if (listened && clock_steady() >= until && !frame_reader_is_inside(broker->reader))
            return true;
        if (!listen_for_more(broker, until, error))
            return false;
    }
}

bool broker_read(Broker *broker, int64_t until, Arena *arena, Frame **frame, GError **error)
{
    bool read = read_frame(broker, until, arena, frame, error);
    if (!read)
        broker->failed = true;
    return read;
}

bool broker_await(Broker *broker, const ConnectorSetup *stoppable, Arena *arena, Frame **frame,
                  GError **error)
{
    int64_t since = clock_steady(), until = since + broker->timeout;
    do {
        if (!broker_read(broker, MIN(until, clock_steady() + ACCESS_STOP_LOOK), arena, frame, error))
            return false;
        if (*frame)
            return true;
    } while (clock_steady() < until && !access_yields_to_stop(stoppable, since));
    broker->failed = true;
    return wire_fail_silent(error);
}

static bool accept_connected(Broker *broker, const Frame *answer, int64_t beat_limit, GError **error)
{
    if (!g_str_equal(answer->command, "CONNECTED") ||
        g_strcmp0(headers_get(&answer->headers, "version"), "1.2") != 0)
        return fail(error, ERROR_AWAY, "the broker does not speak STOMP 1.2; turn that on, or upgrade it");
    const char *beats = headers_get(&answer->headers, "heart-beat");
    char *rest;
    int64_t gives = g_ascii_strtoll(beats ? beats : "", &rest, 10);
    if (gives > 0)
        broker->patience = MAX(beat_limit, MIN(gives, INT32_MAX) * MILLISECOND * BEATS_A_TIMEOUT);
    if (*rest == ',' && g_ascii_strtoll(rest + 1, NULL, 10) > 0)
        broker->beat = beat_limit / BEATS_A_TIMEOUT;
    broker->dialect = dialect_of(headers_get(&answer->headers, "server"));
    return true;
}

static bool sign_in(Broker *broker, const ConnectorSetup *setup, const Frame *request, int64_t beat_limit,
                    Arena *arena, GError **error)
{
    for (size_t i = 0; i < request->headers.n; i++) {
        const Header *header = &request->headers.items[i];
        if (header->value && strpbrk(header->value, "\r\n"))
            return fail(error, ERROR_AWAY, "the %s has a line end, which STOMP cannot carry; take that out",
                        header->name);
    }
    broker_queue(broker, request);
    Frame *answer;
    return broker_flush(broker, error) && broker_await(broker, setup, arena, &answer, error) &&
           accept_connected(broker, answer, beat_limit, error);
}

Broker *broker_open(const StompAddress *address, const ConnectorSetup *setup, const char *client_id,
                    GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const StompOptions *options = setup->options;
    const Access *access = &options->access;
    const char *password;
    Wire *wire =
        access_password(access, arena, &password, error) ? wire_open(address, access, setup, error) : NULL;
    if (!wire)
        return NULL;
    Broker *broker = g_new(Broker, 1);
    *broker = (Broker){.wire = wire,
                       .reader = frame_reader_new(setup->max_file),
                       .queued = g_string_new(NULL),
                       .timeout = access->timeout,
                       .heard_at = clock_steady()};

    int64_t beat_limit = MAX(access->timeout, SHORTEST_BEAT_LIMIT), ms = beat_limit / MILLISECOND;
    const char *beats = arena_printf(arena, "%" PRId64 ",%" PRId64, ms, ms / BEATS_A_TIMEOUT);
    if (sign_in(broker, setup,
                FRAME("CONNECT", {"accept-version", "1.2"}, {"host", options->vhost}, {"heart-beat", beats},
                      {"login", access->user}, {"passcode", password}, {"client-id", client_id}),
                beat_limit, arena, error))
        return broker;
    broker->failed = true;
    broker_close(broker);
    return NULL;
}

static void disconnect(Broker *broker)
{
    g_autoptr(Arena) arena = arena_new();
    int64_t until = clock_steady() + DISCONNECT_TIME;
    broker->timeout = MIN(broker->timeout, DISCONNECT_TIME);
    broker_queue(broker, FRAME("DISCONNECT", {"receipt", "bye"}));
    if (!broker_flush(broker, NULL))
        return;
    for (Frame *frame; clock_steady() < until && broker_read(broker, until, arena, &frame, NULL) && frame;
         arena_reset(arena))
        if (g_strcmp0(headers_get(&frame->headers, "receipt-id"), "bye") == 0)
            return;
}

void broker_close(Broker *broker)
{
    if (!broker->failed)
        disconnect(broker);
    wire_close(broker->wire);
    frame_reader_free(broker->reader);
    g_string_free(broker->queued, TRUE);
    g_free(broker);
}
