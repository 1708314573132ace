#include "connector/mail/dialogue.h"

#include "base/clock.h"
#include "connector/mail/address.h"

enum { MAX_LINE = 1 << 20 };

void dialogue_init(Dialogue *dialogue, const ConnectorSetup *setup, const MailAccess *server)
{
    *dialogue = (Dialogue){.setup = setup, .server = server, .line = g_string_new(NULL)};
}

void dialogue_clear(Dialogue *dialogue)
{
    dialogue_close(dialogue);
    oauth_grant_drop(&dialogue->grant);
    g_string_free(dialogue->line, TRUE);
}

void dialogue_close(Dialogue *dialogue)
{
    if (dialogue->is_open)
        easy_clear(&dialogue->easy);
    dialogue->is_open = false;
    dialogue->unread.n = 0;
}

const char *dialogue_words(const Dialogue *dialogue, size_t start, Arena *arena)
{
    return header_text(str_skip(str_of_string(dialogue->line), start).p, arena);
}

bool dialogue_is_throttled(const Dialogue *dialogue)
{
    return strcasestr(dialogue->line->str, "is throttled") || strcasestr(dialogue->line->str, "[THROTTLED]");
}

int64_t dialogue_asked_wait(const Dialogue *dialogue)
{
    static const char label[] = "Suggested Backoff Time:";
    const char *found = strcasestr(dialogue->line->str, label);
    uint64_t ms = found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
    return (int64_t)MIN(ms, INT32_MAX) * MILLISECOND;
}

bool dialogue_fail_throttled(const Dialogue *dialogue, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return fail(
        error, ERROR_AWAY,
        "the server wants a pause: \"%s\"; if it goes on, raise `poll`, or check what else uses the account",
        dialogue_words(dialogue, strcspn(dialogue->line->str, " "), arena));
}

static size_t note_line(const char *bytes, size_t size, size_t count, void *line)
{
    string_append(g_string_truncate(line, 0), str_trim((Str){bytes, size * count}));
    return size * count;
}

/* libcurl reports a refused sign-in also when it tried none, after the list of what the server offers. */
static bool found_no_way_in(const Dialogue *dialogue, CURLcode result)
{
    const char *line = dialogue->line->str;
    return result == CURLE_LOGIN_DENIED &&
           (g_str_has_prefix(line, "250") ||
            g_ascii_strncasecmp(strchrnul(line, ' '), " OK", strlen(" OK")) == 0);
}

static bool fail_to_open(Dialogue *dialogue, CURLcode result, Arena *arena, GError **error)
{
    if (dialogue_is_throttled(dialogue))
        dialogue_fail_throttled(dialogue, error);
    else if (found_no_way_in(dialogue, result))
        fail(error, ERROR_AWAY, "the server offers no sign-in by %s; ask its keeper to allow that, or use %s",
             dialogue->server->client ? "OAuth" : "password",
             dialogue->server->client ? "a password" : "`oauth`");
    else if (result == CURLE_LOGIN_DENIED)
        fail(error, ERROR_AWAY, "the server refused the sign-in with \"%s\"; check `user` and %s",
             dialogue_words(dialogue, 0, arena),
             dialogue->server->client ? "the client's rights to that mailbox" : "the password");
    else if (result == CURLE_USE_SSL_FAILED)
        fail(error, ERROR_AWAY,
             "the server offers no STARTTLS; check the url's scheme and port, or set `starttls: false` to do "
             "without encryption");
    else
        easy_fail(&dialogue->easy, result, ERROR_AWAY, error);
    dialogue_close(dialogue);
    return false;
}

static CURLcode connect_and_sign_in(Dialogue *dialogue, const char *password)
{
    const MailAccess *server = dialogue->server;
    const char *token = dialogue->grant.token;
    easy_init(&dialogue->easy, &server->access, dialogue->setup);
    easy_begin(&dialogue->easy, password);
    dialogue->is_open = true;
    CURL *curl = dialogue->easy.curl;
    curl_easy_setopt(curl, CURLOPT_URL, dialogue->setup->location);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)(server->starttls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
    /* Left to itself, libcurl would choose Kerberos wherever that is offered. */
    curl_easy_setopt(curl, CURLOPT_LOGIN_OPTIONS,
                     token ? "AUTH=XOAUTH2;AUTH=OAUTHBEARER" : "AUTH=PLAIN;AUTH=LOGIN;AUTH=CRAM-MD5");
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_line);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, dialogue->line);
    CURLcode result = curl_easy_perform(curl);
    /* Only left to itself does it fall back on IMAP's own LOGIN command. */
    if (!token && found_no_way_in(dialogue, result) && g_str_has_prefix(dialogue->setup->location, "imap")) {
        curl_easy_setopt(curl, CURLOPT_LOGIN_OPTIONS, NULL);
        result = curl_easy_perform(curl);
    }
    return result;
}

bool dialogue_open(Dialogue *dialogue, GError **error)
{
    const MailAccess *server = dialogue->server;
    g_autoptr(Arena) arena = arena_new();
    dialogue_close(dialogue);
    g_string_truncate(dialogue->line, 0);

    const char *password;
    int64_t earlier_grant = dialogue->grant.number;
    if (!access_password(&server->access, arena, &password, error))
        return false;
    if (server->client &&
        !oauth_grant_refresh(&dialogue->grant, server->client, &server->access, dialogue->setup, error))
        return false;
    CURLcode result = connect_and_sign_in(dialogue, password);
    if (result == CURLE_OK)
        return true;

    /* A kept token may have been revoked before its time, so a new one is tried at once. */
    if (server->client && result == CURLE_LOGIN_DENIED && !dialogue_is_throttled(dialogue)) {
        oauth_grant_drop(&dialogue->grant);
        if (dialogue->grant.number == earlier_grant)
            return dialogue_open(dialogue, error);
    }
    return fail_to_open(dialogue, result, arena, error);
}

static bool fail_in_use(Dialogue *dialogue, CURLcode result, GError **error)
{
    if (result == CURLE_AGAIN)
        easy_fail(&dialogue->easy, CURLE_OPERATION_TIMEDOUT, ERROR_AWAY, error);
    else
        fail(error, ERROR_AWAY,
             "the connection was lost; if it goes on, check the server's log and the network");
    dialogue_close(dialogue);
    return false;
}

bool dialogue_give_up(Dialogue *dialogue, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    fail(error, ERROR_AWAY, "the server's answer \"%s\" cannot be read; check the url's scheme and port",
         dialogue_words(dialogue, 0, arena));
    dialogue_close(dialogue);
    return false;
}

bool dialogue_write(Dialogue *dialogue, Str bytes, GError **error)
{
    CURLcode result = easy_write(&dialogue->easy, bytes);
    return result == CURLE_OK || fail_in_use(dialogue, result, error);
}

/* Sees to it that something is unread. Gives CURLE_AGAIN if the server was silent for `timeout`. */
static CURLcode receive(Dialogue *dialogue)
{
    if (dialogue->unread.n > 0)
        return CURLE_OK;
    return easy_read(&dialogue->easy, clock_steady() + dialogue->server->access.timeout, dialogue->buffer,
                     sizeof dialogue->buffer, &dialogue->unread);
}

bool dialogue_stays_silent(Dialogue *dialogue)
{
    return receive(dialogue) == CURLE_AGAIN;
}

static bool fill(Dialogue *dialogue, GError **error)
{
    CURLcode result = receive(dialogue);
    return result == CURLE_OK || fail_in_use(dialogue, result, error);
}

bool dialogue_read_line(Dialogue *dialogue, GError **error)
{
    GString *line = g_string_truncate(dialogue->line, 0);
    for (bool ended = false; !ended;) {
        if (line->len > MAX_LINE)
            return dialogue_give_up(dialogue, error);
        if (!fill(dialogue, error))
            return false;
        ended = memchr(dialogue->unread.p, '\n', dialogue->unread.n);
        string_append(line, str_cut(&dialogue->unread, '\n'));
    }
    if (line->len > 0 && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    return true;
}

bool dialogue_read(Dialogue *dialogue, uint64_t n, GByteArray *bytes, GError **error)
{
    while (n > 0) {
        if (!fill(dialogue, error))
            return false;
        Str piece = str_head(dialogue->unread, n);
        if (bytes)
            g_byte_array_append(bytes, (const guint8 *)piece.p, (guint)piece.n);
        dialogue->unread = str_skip(dialogue->unread, piece.n);
        n -= piece.n;
    }
    return true;
}
