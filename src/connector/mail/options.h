/* The options of mail endpoints. */
#pragma once

#include "connector/oauth.h"

/* How to reach either kind of server. */
typedef struct {
    Access access;
    bool starttls;
    const Node *oauth;

    const OAuth *client; /* What `oauth` says; or NULL. */
} MailAccess;

typedef struct {
    MailAccess server;
    Strs senders;
    const char *pattern, *move_to;
    int64_t since;
    enum { MAIL_KEEP, MAIL_MOVE, MAIL_DELETE } after;

    const char *box, *done_box; /* The url's mailbox and `move_to`, as an IMAP command has them. */
} ImapOptions;

typedef struct {
    MailAccess server;
    const char *mail_from, *subject;
    Strs mail_to;
    int64_t max_size;

    const char *sender; /* These two are the bare addresses. */
    Strs receivers;
} SmtpOptions;

extern const Shape imap_options_shape, smtp_options_shape;
