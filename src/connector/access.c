#include "connector/access.h"

#include "base/file.h"

enum { MAX_SECRET = 16 * 1024 };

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
    FIELD(Access, user, FIELD_TEXT, .help = "Whom to sign in as"),
    FIELD(Access, password_file, FIELD_PATH, .help = "A file that holds the password"),
    FIELD(Access, password_env, FIELD_TEXT, .help = "An environment variable that holds it"),
    FIELD(Access, ca_file, FIELD_PATH, .help = "The certificates to trust, in place of the system's"),
    FIELD(Access, timeout, FIELD_DURATION, .fallback = "30s", .help = "How long to wait without progress"),
    {0},
};

const Shape access_shape = {sizeof(Access), fields, check_access};

bool access_read_secret(const char *path, Arena *arena, const char **secret, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Str text;
    if (!file_read(path, MAX_SECRET, arena, &text, &failure))
        return fail(error, ERROR_AWAY, "%s", failure->message);
    text = without_bom(text);
    size_t line = strcspn(text.p, "\r\n");
    if (line == 0 || str_trim(str_skip(text, line)).n > 0)
        return fail(error, ERROR_AWAY, "%s must hold the secret alone, on one line", path);
    *secret = arena_copy(arena, str_head(text, line)).p;
    return true;
}

bool access_password(const Access *access, Arena *arena, const char **password, GError **error)
{
    *password = access->password_env ? g_getenv(access->password_env) : NULL;
    if (access->password_env && !*password)
        return fail(error, ERROR_AWAY, "the environment variable %s is not set", access->password_env);
    return !access->password_file || access_read_secret(access->password_file, arena, password, error);
}
