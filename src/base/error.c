#include "base/error.h"

#include <errno.h>

GQuark crossdock_error_quark(void)
{
    return g_quark_from_static_string("crossdock-error");
}

bool fail(GError **error, ErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    GError *cause = g_error_new_valist(CROSSDOCK_ERROR, (int)code, format, args);
    va_end(args);
    return fail_with(error, cause);
}

bool fail_errno(GError **error, ErrorCode code, const char *format, ...)
{
    int number = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    fail(error, code, "%s: %s", what, g_strerror(number));
    errno = number;
    return false;
}

bool fail_with(GError **error, GError *cause)
{
    g_propagate_error(error, cause);
    return false;
}
