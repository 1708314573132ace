#include "connector/mail/mailbox.h"

#include <inttypes.h>
#include <time.h>

/* One command runs at a time, so one tag serves. */
#define TAG "c "

enum { MAX_LINES = 2 * 1000 * 1000 };

/* What to keep of a command's answer. Each is optional. */
typedef struct {
    MailboxState *state;
    GArray *mails;
    GByteArray *body;
    uint64_t max_body;

    bool has_body; /* These two are results. */
    uint64_t body_size;
} Answer;

static bool number_after(const char *line, const char *label, uint64_t *number)
{
    const char *found = strcasestr(line, label);
    if (found)
        *number = g_ascii_strtoull(found + strlen(label), NULL, 10);
    return found;
}

static bool starts_with(const char *line, const char *start)
{
    return g_ascii_strncasecmp(line, start, strlen(start)) == 0;
}

/* What follows the number in a line such as "* 3 EXISTS"; or nothing. */
static const char *after_number(const char *line)
{
    size_t digits = starts_with(line, "* ") ? strspn(line + 2, G_CSET_DIGITS) : 0;
    return digits > 0 ? line + 2 + digits : "";
}

static int64_t internal_date(const char *line)
{
    const char *found = strcasestr(line, "INTERNALDATE \"");
    struct tm parts = {0};
    if (!found || !strptime(strchr(found, '"') + 1, "%d-%b-%Y %H:%M:%S %z", &parts))
        return 0;
    long offset = parts.tm_gmtoff;
    return (timegm(&parts) - offset) * G_TIME_SPAN_SECOND;
}

static void note_line(const char *line, Answer *answer)
{
    Mail mail = {.received = answer->mails ? internal_date(line) : 0};
    if (answer->mails && starts_with(after_number(line), " FETCH ") &&
        number_after(line, "UID ", &mail.uid) && number_after(line, "RFC822.SIZE ", &mail.size))
        g_array_append_val(answer->mails, mail);
    if (!answer->state)
        return;
    number_after(line, "* OK [UIDVALIDITY ", &answer->state->validity);
    number_after(line, "* OK [UIDNEXT ", &answer->state->next_uid);
    if (starts_with(after_number(line), " EXISTS"))
        number_after(line, "* ", &answer->state->count);
}

/* A mail comes as a literal: a line that ends in {N}, and then N bytes. */
static bool read_body(Mailbox *box, Answer *answer, GError **error)
{
    const char *line = box->dialogue.line->str;
    if (!answer->body || !starts_with(after_number(line), " FETCH ") ||
        !number_after(line, "BODY[] {", &answer->body_size))
        return true;
    answer->has_body = true;
    g_byte_array_set_size(answer->body, 0);
    return dialogue_read(&box->dialogue, answer->body_size,
                         answer->body_size <= answer->max_body ? answer->body : NULL, error);
}

static bool read_answer(Mailbox *box, Answer *answer, Arena *arena, GError **error)
{
    Dialogue *dialogue = &box->dialogue;
    for (int n = 0; n < MAX_LINES; n++) {
        if (!dialogue_read_line(dialogue, error))
            return false;
        const char *line = dialogue->line->str;
        if (starts_with(line, TAG "OK"))
            return true;
        if (starts_with(line, TAG) && dialogue_is_throttled(dialogue))
            return dialogue_fail_throttled(dialogue, error);
        if (starts_with(line, TAG))
            return fail(error, ERROR_PASSING, "the server answered \"%s\"",
                        dialogue_words(dialogue, strlen(TAG), arena));
        box->said_bye = starts_with(line, "* BYE");
        if (box->said_bye) {
            dialogue_close(dialogue);
            return fail(error, ERROR_AWAY,
                        "the server ended the connection with \"%s\"; if it goes on, check its log",
                        dialogue_words(dialogue, strlen("* "), arena));
        }
        note_line(line, answer);
        if (!read_body(box, answer, error))
            return false;
    }
    return dialogue_give_up(dialogue, error);
}

G_GNUC_PRINTF(4, 5) static bool command(Mailbox *box, Answer *answer, GError **error, const char *format, ...)
{
    g_autoptr(Arena) arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *line = arena_printf(arena, TAG "%s\r\n", arena_vprintf(arena, format, args));
    va_end(args);
    box->said_bye = false;
    return dialogue_write(&box->dialogue, str_of(line), error) &&
           read_answer(box, answer ? answer : &(Answer){0}, arena, error);
}

/* For a command without which no mail can be taken. */
static bool fail_for_all(GError **error, const char *verb, const char *what_to_check)
{
    if (!error || !error_is(*error, ERROR_PASSING))
        return false;
    g_autoptr(GError) refusal = g_steal_pointer(error);
    return fail(error, ERROR_AWAY, "cannot %s the mailbox: %s; check %s", verb, refusal->message,
                what_to_check);
}

static bool select_box(Mailbox *box, GError **error)
{
    box->state = (MailboxState){0};
    return command(box, &(Answer){.state = &box->state}, error, "%s %s",
                   box->options->after == MAIL_KEEP ? "EXAMINE" : "SELECT", box->options->box) &&
           (box->state.validity || dialogue_give_up(&box->dialogue, error));
}

bool mailbox_select(Mailbox *box, GError **error)
{
    /* A kept connection may have been closed since, which is no fault. */
    if (box->dialogue.is_open) {
        g_string_truncate(box->dialogue.line, 0);
        if (select_box(box, NULL))
            return true;
        if (dialogue_is_throttled(&box->dialogue))
            return dialogue_fail_throttled(&box->dialogue, error);
    }
    return (dialogue_open(&box->dialogue, error) && select_box(box, error)) ||
           fail_for_all(error, "open", "its name in the url, and the user's rights");
}

static int by_uid(const void *a, const void *b)
{
    const Mail *x = a, *y = b;
    return (x->uid > y->uid) - (x->uid < y->uid);
}

bool mailbox_list(Mailbox *box, const char *uids, GArray *mails, GError **error)
{
    if (!command(box, &(Answer){.mails = mails}, error, "UID FETCH %s (RFC822.SIZE INTERNALDATE)", uids))
        return fail_for_all(error, "list", "the server's log");
    g_array_sort(mails, by_uid);
    return true;
}

bool mailbox_fetch(Mailbox *box, uint64_t uid, int64_t max, GByteArray *raw, GError **error)
{
    Answer answer = {.body = raw, .max_body = (uint64_t)MIN(max, INT32_MAX)};
    if (!command(box, &answer, error, "UID FETCH %" PRIu64 " (BODY.PEEK[])", uid))
        return false;
    if (!answer.has_body)
        return fail(error, ERROR_STALE, "it is gone");
    /* Exchange lists a size that is only an estimate. */
    return answer.body_size <= answer.max_body ||
           fail(error, ERROR_REFUSED,
                "it has %" PRIu64 " bytes, and max_file allows %" PRIu64 "; raise that, or take it away",
                answer.body_size, answer.max_body);
}

bool mailbox_move(Mailbox *box, const char *uids, GError **error)
{
    /* CREATE is turned down when the mailbox is there, and MOVE tells of any other cause. */
    g_autoptr(GError) failure = NULL;
    command(box, NULL, &failure, "CREATE %s", box->options->done_box);
    if (error_is(failure, ERROR_AWAY))
        return fail_with(error, g_steal_pointer(&failure));
    return command(box, NULL, error, "UID MOVE %s %s", uids, box->options->done_box);
}

bool mailbox_delete(Mailbox *box, const char *uids, GError **error)
{
    /* A plain EXPUNGE would also take what a person has marked as deleted. */
    return command(box, NULL, error, "UID STORE %s +FLAGS.SILENT (\\Deleted)", uids) &&
           command(box, NULL, error, "UID EXPUNGE %s", uids);
}
