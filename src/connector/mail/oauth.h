/* OAuth 2's grant for client credentials: RFC 6749, section 4.4. */
#pragma once

#include "connector/mail/options.h"

/* Asks for a new token. Fails with ERROR_AWAY. */
bool oauth_get_token(const MailAccess *server, Arena *arena, const char **token, GError **error);
