/* An arrival's origin: who sent it, by which way, and when it was made. It is fixed as the arrival is stored,
 * and a replay copies it, so no retry, edit or replay changes what the data may do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SENDER_SOURCE,   /* One of the flow's own `from`. */
    SENDER_PARTNER,  /* A side's `from`, or a user or a token with that role. */
    SENDER_OPERATOR, /* An operator or an admin, as a user or by a token. */
    SENDER_DRIVER,
    SENDER_FLOW, /* Another flow of this hub. */
} SenderKind;

typedef enum {
    FORMAT_FILE, /* Bytes as their sender saved them. */
    FORMAT_TEXT, /* UTF-8, whatever it or the setting `encoding` says: a JMS text, or a mail's. */
    FORMAT_JSON, /* A JSON object. */
    FORMAT_EDIT, /* A JSON object that an operator's PUT or DELETE made. It is never a repeat. */
    FORMAT_ACT,  /* A JSON object with an `action`; see engine/process/act.h. */
} ArrivalFormat;

/* As the store and the API spell them. */
extern const char *const sender_kind_names[], *const arrival_format_names[];

typedef struct {
    const char *source; /* Where it came from, in words. */
    SenderKind sender;
    const char *partner;  /* The partner whose it is, and who may see it; or NULL. */
    const char *actor;    /* The user or the token that sent it; or NULL. */
    int64_t endpoint;     /* The `from` that gave it; or 0. */
    ArrivalFormat format; /* As far as the way in tells. */
    int64_t
        own_time;  /* When it was modified or mailed, and at most when it came. 0 is stored as the latter. */
    int64_t cause; /* The message of another flow that made it; or 0. */
    bool is_addressed; /* That flow wrote it for this one, as for `loads_to`, and not for any `to`. */

    /* How new its data is: the id of the arrival that first brought it. So a replay ranks where its original
     * did. 0 is stored as the arrival's own id. */
    int64_t rank;
} ArrivalOrigin;
