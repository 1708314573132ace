/* Which mail gets a reply, and what a reply must know of it. */
#pragma once

#include "connector/mail/address.h"

/* How the Message-ID of each mail that a hub sends starts. */
#define OWN_ID_START "crossdock."

typedef struct {
    const char *to;
    const char *message_id, *subject; /* Those of the mail that is answered. Either may be empty. */
} Reply;

/* A mail's return address; NULL for automatic mail, and for mail that names nobody to answer. */
const char *reply_address_of(GMimeMessage *mail, bool has_attachments, Arena *arena);

Reply reply_parse(const char *return_address, Arena *arena);
