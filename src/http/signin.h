/* Finding out who is calling. */
#pragma once

#include "auth/user.h"
#include "http/route.h"

#define SESSION_COOKIE "crossdock"

/* The bearer token, or else the session's cookie; or empty. */
Str request_secret(const Request *request);

/* Refuses a request that a page of another site has made. */
bool request_check_origin(Request *request);

/* Whether the caller reached the hub by TLS, its own or a proxy's. */
bool request_is_secure(const Request *request);

typedef enum {
    PASSWORD_RIGHT,
    PASSWORD_WRONG,
    PASSWORD_LATER,   /* There were too many tries, so it was not looked at. */
    PASSWORD_BUSY,    /* Too many others wait to be hashed. */
    PASSWORD_FAILED,  /* The error is set. */
    PASSWORD_PENDING, /* It must be hashed first. */
} PasswordCheck;

enum { SECONDS_A_TRY = 30 };

/* For a route's `handle`, once in a request. After five wrong passwords for a name from one address, there is
 * one try in SECONDS_A_TRY.
 *
 * On PASSWORD_PENDING `handle` returns with no answer. It is called again once the password has been hashed,
 * and then gets the verdict. */
PasswordCheck request_check_password(Request *request, const char *name, const char *password,
                                     Account *account, GError **error);
