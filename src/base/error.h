/* A GError says that an operation failed. That data is wrong is a Problem: see base/problem.h.
 *
 * A message is read by a person. It says what failed, on what, and what to try next. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CROSSDOCK_ERROR crossdock_error_quark()
GQuark crossdock_error_quark(void);

typedef enum {
    ERROR_SETUP,     /* The call, the configuration or the environment is wrong. */
    ERROR_REFUSED,   /* This data is refused, and trying again cannot cure it. */
    ERROR_PASSING,   /* This one item cannot be handled for now; others may be. */
    ERROR_AWAY,      /* A whole endpoint cannot be used for now. */
    ERROR_STORE,     /* The store is away or full. */
    ERROR_STALE,     /* Someone else changed what the work was based on: read it again. */
    ERROR_REQUEST,   /* What a person asked for cannot be done. The message is fit for a stranger. */
    ERROR_NOT_FOUND, /* The same, because there is no such thing. */
    ERROR_TOO_SLOW,  /* A read ran past its time limit. The store itself works. */
    ERROR_BUG,       /* The store refused a statement of ours. */
} ErrorCode;

/* Sets *error and returns false, for `return fail(...)`. */
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, followed by ": " and the text for errno. A missing right also names the account. */
bool fail_errno(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Moves `cause` into *error and returns false. */
bool fail_with(GError **error, GError *cause);

static inline bool error_is(const GError *error, ErrorCode code)
{
    return error && error->domain == CROSSDOCK_ERROR && error->code == (int)code;
}
