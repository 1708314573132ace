/* An SMTP server as a destination: one mail for each parcel, to all of its receivers or to none. */
#include "base/clock.h"
#include "connector/mail/compose.h"
#include "connector/mail/dialogue.h"
#include "connector/mail/mail.h"

/* After so long the engine gets its turn, and records what has gone. */
enum { SEND_TIME = 100 * MILLISECOND };

enum { MAX_ANSWER_LINES = 100, CLOSING = 421, SIGN_IN_FIRST = 530 };

/* RFC 5321, 4.5.3.2.6. The server may have taken the mail by then, so to give up sooner sends it twice. */
#define FINAL_ANSWER_TIME (10 * G_TIME_SPAN_MINUTE)

typedef struct {
    const SmtpOptions *options;
    Dialogue dialogue;
} Smtp;

typedef struct {
    int code;
    const char *text; /* With the code. */
} Answer;

static void *smtp_open(const ConnectorSetup *setup)
{
    Smtp *self = g_new(Smtp, 1);
    self->options = setup->options;
    dialogue_init(&self->dialogue, setup, &self->options->server);
    return self;
}

static void smtp_close(void *data)
{
    dialogue_clear(&((Smtp *)data)->dialogue);
    g_free(data);
}

static void smtp_disconnect(void *data)
{
    dialogue_close(&((Smtp *)data)->dialogue);
}

static bool read_answer(Smtp *self, Arena *arena, Answer *answer, GError **error)
{
    Dialogue *dialogue = &self->dialogue;
    GString *text = arena_string(arena);
    for (int n = 0; n < MAX_ANSWER_LINES; n++) {
        if (!dialogue_read_line(dialogue, error))
            return false;
        const char *line = dialogue->line->str;
        if (strspn(line, G_CSET_DIGITS) != 3)
            break;
        g_string_append_printf(text, "%.*s %s", n == 0 ? 3 : 0, line, dialogue_words(dialogue, 4, arena));
        *answer = (Answer){(int)g_ascii_strtoll(line, NULL, 10), text->str};
        if (line[3] != '-')
            return true;
    }
    return dialogue_give_up(dialogue, error);
}

static bool ask(Smtp *self, Str request, Arena *arena, Answer *answer, GError **error)
{
    return dialogue_write(&self->dialogue, request, error) && read_answer(self, arena, answer, error);
}

/* Gmail and Microsoft 365 tell of a spent daily allowance with a code that would otherwise be final. */
static bool is_over_quota(const Answer *answer)
{
    return answer->code / 100 == 5 &&
           (g_str_has_prefix(answer->text + 3, " 5.4.5") || strstr(answer->text, "SubmissionQuotaExceeded"));
}

static bool fail_over_quota(const Answer *answer, GError **error)
{
    return fail(
        error, ERROR_AWAY,
        "the server takes no more mail from this account for now: %s; if it goes on, ask its keeper for "
        "a higher sending limit",
        answer->text);
}

/* Begins a mail. Nothing that goes wrong so far is the fault of a parcel. */
static bool begin(Smtp *self, Arena *arena, GError **error)
{
    /* RSET also shows whether a kept connection is still there. */
    Answer answer = {0};
    bool ready =
        self->dialogue.is_open && ask(self, STR("RSET\r\n"), arena, &answer, NULL) && answer.code / 100 == 2;
    if (!ready && !dialogue_open(&self->dialogue, error))
        return false;
    const char *sender = self->options->sender;
    if (!ask(self, str_of(arena_printf(arena, "MAIL FROM:<%s>\r\n", sender)), arena, &answer, error))
        return false;
    if (answer.code / 100 == 2)
        return true;
    dialogue_close(&self->dialogue);
    if (is_over_quota(&answer))
        return fail_over_quota(&answer, error);
    return fail(error, ERROR_AWAY, "the server takes no mail from %s: %s; check `mail_from` and the sign-in",
                sender, answer.text);
}

/* Sends a step of a mail that has begun. */
static bool write_step(Smtp *self, Str request, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return dialogue_write(&self->dialogue, request, &failure) ||
           fail(error, ERROR_PASSING, "%s", failure->message);
}

/* Reads the answer to such a step. `wanted` is the first digit that lets the mail go on. */
static bool expect_answer(Smtp *self, int wanted, const char *what, Arena *arena, GError **error)
{
    Answer answer = {0};
    g_autoptr(GError) failure = NULL;
    if (!read_answer(self, arena, &answer, &failure))
        return fail(error, ERROR_PASSING, "%s", failure->message);
    if (answer.code / 100 == wanted)
        return true;
    if (is_over_quota(&answer))
        return fail_over_quota(&answer, error);
    if (answer.code == SIGN_IN_FIRST)
        return fail(error, ERROR_AWAY, "the server wants a sign-in: %s; give `user` and its password",
                    answer.text);
    if (answer.code / 100 == 5)
        return fail(error, ERROR_REFUSED, "The server refused %s with SMTP %s", what, answer.text);
    return fail(error, answer.code == CLOSING ? ERROR_AWAY : ERROR_PASSING,
                "the server put off %s with SMTP %s; if it goes on, ask the server's keeper", what,
                answer.text);
}

/* Leaves the last `timeout` to the reading, which is thus also the least that a stop has to wait. */
static void await_final_answer(Smtp *self)
{
    int64_t until = clock_steady() + FINAL_ANSWER_TIME - self->options->server.access.timeout;
    for (bool silent = true;
         silent && clock_steady() < until && !connector_is_stopping(self->dialogue.setup);)
        silent = dialogue_stays_silent(&self->dialogue);
}

/* From here on the server may have the mail, and to give up for a stop could send it twice. */
static bool send_content(Smtp *self, Str content, Arena *arena, GError **error)
{
    self->dialogue.easy.stoppable = NULL;
    bool taken = write_step(self, content, error);
    if (taken) {
        await_final_answer(self);
        taken = expect_answer(self, 2, "the mail", arena, error);
    }
    self->dialogue.easy.stoppable = self->dialogue.setup;
    return taken;
}

static bool deliver(Smtp *self, Parcel *parcel, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    OutgoingMail mail;
    if (!mail_compose(parcel, self->options, arena, &mail, error) || !begin(self, arena, error))
        return false;
    for (size_t i = 0; i < mail.receivers.n; i++) {
        const char *to = mail.receivers.items[i].p;
        if (!write_step(self, str_of(arena_printf(arena, "RCPT TO:<%s>\r\n", to)), error) ||
            !expect_answer(self, 2, arena_printf(arena, "mail to %s", to), arena, error))
            return false;
    }
    return write_step(self, STR("DATA\r\n"), error) && expect_answer(self, 3, "the mail", arena, error) &&
           send_content(self, mail.data, arena, error);
}

static void smtp_send(void *data, Parcel *const *parcels, size_t n)
{
    const GError *away = NULL;
    int64_t deadline = clock_steady() + SEND_TIME;
    for (size_t i = 0; i < n && (away || i == 0 || clock_steady() < deadline); i++) {
        GError *error = away ? g_error_copy(away) : NULL;
        if (!away && deliver(data, parcels[i], &error))
            parcels[i]->state = PARCEL_DELIVERED;
        else
            parcel_fail(parcels[i], error);
        if (error_is(error, ERROR_AWAY))
            away = error;
    }
}

/* Goes as far as MAIL FROM, where a server that wants a sign-in says so. */
static bool smtp_check(void *data, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return begin(data, arena, error);
}

static bool smtp_only_replies(const void *options)
{
    return ((const SmtpOptions *)options)->receivers.n == 0;
}

static int by_text(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static const char *smtp_receivers(const void *options, Arena *arena)
{
    const Strs *written = &((const SmtpOptions *)options)->receivers;
    Strs addresses = {0};
    for (size_t i = 0; i < written->n; i++)
        list_add(arena, &addresses,
                 str_of(arena_own(arena, g_ascii_strdown(written->items[i].p, -1), g_free)));
    list_sort(&addresses, by_text);
    return arena_join(arena, &addresses, ", ");
}

const Destination smtp_destination = {
    .connector = {.schemes = CHOICES("smtp", "smtps"),
                  .options = &smtp_options_shape,
                  .open = smtp_open,
                  .close = smtp_close,
                  .check = smtp_check},
    .send = smtp_send,
    .disconnect = smtp_disconnect,
    .only_replies = smtp_only_replies,
    .receivers = smtp_receivers,
    .reaches_people = true,
};
