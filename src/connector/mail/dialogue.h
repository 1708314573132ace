/* A connection to a mail server. libcurl connects, starts TLS and signs in; the commands are our own, since
 * its IMAP marks what it fetches as \Seen, and its SMTP does not say which command was refused.
 *
 * Whatever fails here closes the dialogue, and is ERROR_AWAY. */
#pragma once

#include "connector/easy.h"
#include "connector/mail/options.h"

typedef struct {
    const ConnectorSetup *setup;
    const MailAccess *server;
    OAuthGrant grant;
    bool is_open;
    Easy easy;
    GString *line; /* The last that the server sent, without its end. */
    char buffer[16 * 1024];
    Str unread; /* In `buffer`. */
} Dialogue;

void dialogue_init(Dialogue *dialogue, const ConnectorSetup *setup, const MailAccess *server);
void dialogue_clear(Dialogue *dialogue);

/* Makes a new connection, in place of any that it has. */
bool dialogue_open(Dialogue *dialogue, GError **error);
void dialogue_close(Dialogue *dialogue);

bool dialogue_write(Dialogue *dialogue, Str bytes, GError **error);
bool dialogue_read_line(Dialogue *dialogue, GError **error);

/* Adds the next `n` bytes to `bytes`; or with NULL, passes over them. */
bool dialogue_read(Dialogue *dialogue, uint64_t n, GByteArray *bytes, GError **error);

/* Waits up to `timeout`, and says whether nothing has come. The dialogue stays open. */
bool dialogue_stays_silent(Dialogue *dialogue);

/* Closes the dialogue because the server does not keep to the protocol, and returns false. */
bool dialogue_give_up(Dialogue *dialogue, GError **error);

/* Whether the last line says that the client asks too much, as Microsoft 365's "Request is throttled" does.
 */
bool dialogue_is_throttled(const Dialogue *dialogue);

/* How long such a line asks the client to stay away; or 0. */
int64_t dialogue_asked_wait(const Dialogue *dialogue);

/* Says so with ERROR_AWAY, and returns false. The dialogue stays as it is. */
bool dialogue_fail_throttled(const Dialogue *dialogue, GError **error);

/* The last line from `start` on, fit to show. It lasts as long as `arena`. */
const char *dialogue_words(const Dialogue *dialogue, size_t start, Arena *arena);
