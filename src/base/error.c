#include "base/error.h"

#include <errno.h>
#include <pwd.h>
#include <unistd.h>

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
    struct passwd entry, *account = NULL;
    char room[1024];
    if (number == EACCES)
        getpwuid_r(geteuid(), &entry, room, sizeof room, &account);
    fail(error, code, "%s: %s%s%s", what, g_strerror(number), account ? " to the account " : "",
         account ? account->pw_name : "");
    errno = number;
    return false;
}

bool fail_with(GError **error, GError *cause)
{
    g_propagate_error(error, cause);
    return false;
}
