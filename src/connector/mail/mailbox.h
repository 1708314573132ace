/* The IMAP commands that a source needs: RFC 3501, with MOVE (RFC 6851) and UID EXPUNGE (RFC 4315).
 *
 * A command that the server turns down is ERROR_PASSING, and leaves the dialogue open. But one that it
 * throttles is ERROR_AWAY, so that no later mail goes first. */
#pragma once

#include "connector/mail/dialogue.h"

typedef struct {
    uint64_t uid, size;
    int64_t received; /* By the server; 0 if it does not say. */
} Mail;

/* While these stay the same, so do the mails. */
typedef struct {
    uint64_t validity, next_uid, count;
} MailboxState;

typedef struct {
    Dialogue dialogue;
    const ImapOptions *options;
    MailboxState state;
    bool said_bye; /* The server ended the last command by hanging up, and said so. */
} Mailbox;

/* Selects the mailbox afresh, over a new connection if need be. Fails with ERROR_AWAY. */
bool mailbox_select(Mailbox *box, GError **error);

/* The rest need a selected mailbox. `uids` is a set, such as 1:* or 4,7. */

/* Adds each Mail of the set to `mails`, and sorts them by UID. Fails with ERROR_AWAY. */
bool mailbox_list(Mailbox *box, const char *uids, GArray *mails, GError **error);

/* Leaves the flags alone. A mail that is gone is ERROR_STALE, and one past `max` bytes ERROR_REFUSED. */
bool mailbox_fetch(Mailbox *box, uint64_t uid, int64_t max, GByteArray *raw, GError **error);

/* A server may say that it has done these without doing so. */
bool mailbox_move(Mailbox *box, const char *uids, GError **error);
bool mailbox_delete(Mailbox *box, const char *uids, GError **error);
