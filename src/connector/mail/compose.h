/* From a parcel to a mail. */
#pragma once

#include "connector/mail/options.h"
#include "engine/connector.h"

typedef struct {
    Strs receivers;
    Str data; /* All that follows DATA, up to and with the closing dot. */
} OutgoingMail;

/* Fails if the parcel cannot be read, or with ERROR_REFUSED if it cannot be mailed. */
bool mail_compose(Parcel *parcel, const SmtpOptions *options, Arena *arena, OutgoingMail *mail,
                  GError **error);
