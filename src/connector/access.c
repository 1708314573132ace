#include "connector/access.h"

#include "base/clock.h"
#include "base/secret.h"

enum { STOP_PATIENCE = 2 * SECOND };

static bool check_access(void *value, const Node *map, Arena *arena G_GNUC_UNUSED, GError **error)
{
    const Access *access = value;
    if (access->password_file && access->password_env)
        return node_fail(map, error, "give password_file or password_env, not both");
    if ((access->password_file || access->password_env) && !access->user)
        return node_fail(map, error, "a password needs a user");
    return access->timeout > 0 || node_fail(node_get(map, "timeout"), error, "timeout must be more than 0s");
}

static const Field fields[] = {
    FIELD(Access, user, FIELD_TEXT, .tells_apart = true, .help = "Whom to sign in as"),
    FIELD(Access, password_file, FIELD_PATH, .help = "A file that holds the password"),
    FIELD(Access, password_env, FIELD_TEXT, .help = "An environment variable that holds it"),
    FIELD(Access, ca_file, FIELD_PATH, .help = "The certificates to trust, in place of the system's"),
    FIELD(Access, timeout, FIELD_DURATION, .fallback = "30s", .help = "How long to wait without progress"),
    {0},
};

const Shape access_shape = {sizeof(Access), fields, check_access};

bool access_password(const Access *access, Arena *arena, const char **password, GError **error)
{
    *password = access->password_env ? g_getenv(access->password_env) : NULL;
    if (access->password_env && !*password)
        return fail(error, ERROR_AWAY, "the environment variable %s is not set", access->password_env);
    return !access->password_file || secret_read(access->password_file, arena, password, error);
}

bool access_yields_to_stop(const ConnectorSetup *stoppable, int64_t silent_since)
{
    return stoppable && connector_is_stopping(stoppable) && clock_steady() - silent_since > STOP_PATIENCE;
}
