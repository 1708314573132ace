/* user add, list, passwd, disable and enable. */
#include "app/callers.h"
#include "auth/user.h"
#include "base/file.h"

#include <unistd.h>

typedef struct {
    RightsFlags rights;
    bool password_stdin;
} Flags;

#define PASSWORD_FLAG                                                                                        \
    FIELD(Flags, password_stdin, FIELD_BOOL,                                                                 \
          .help = "Read the password from standard input, and do not ask for it")

static const char *ask_password(Arena *arena, GError **error)
{
    if (!isatty(STDIN_FILENO)) {
        fail(error, ERROR_SETUP, "give --password-stdin, and the password on standard input");
        return NULL;
    }
    const char *password = arena_strdup(arena, str_of(getpass("New password: ")).p);
    if (g_strcmp0(password, getpass("The same again: ")) == 0)
        return password;
    fail(error, ERROR_SETUP, "the two passwords differ, and nothing was changed");
    return NULL;
}

static const char *read_password(const Call *call, GError **error)
{
    enum { MAX_LINE = 4096 };
    Str line;
    if (!((const Flags *)call->flags)->password_stdin)
        return ask_password(call->arena, error);
    if (!file_read("-", MAX_LINE, call->arena, &line, error))
        return NULL;
    line = without_bom(line);
    return arena_copy(call->arena, str_head(line, strcspn(line.p, "\r\n"))).p;
}

static ExitStatus add(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    const RightsFlags *rights = &flags->rights;
    UserChange user = {.name = call->operands[0],
                       .role = &rights->role,
                       .partner = rights->partner,
                       .flows = &rights->flow,
                       .password = read_password(call, error)};
    if (!user.password || !user_add(call->hub, &user, call_user(), error))
        return EXIT_WRONG;
    callers_warn_of_unlisted(call, rights);
    say("%s can sign in.", user.name);
    return EXIT_FINE;
}

const Command user_add_command = {
    .name = "user add",
    .operands = "NAME",
    .summary = "Let a person sign in to the console, or a driver to the app",
    .example = "crossdock user add ana --role admin\n"
               "crossdock user add jens --partner nordluft\n"
               "crossdock user add ben --role viewer --password-stdin < password.txt",
    .flags = SHAPE(Flags, FIELD(Flags, rights, FIELD_GROUP, .group = &rights_flags_shape), PASSWORD_FLAG),
    .opens_hub = true,
    .needs_only_store = true,
    .run = add,
};

static ExitStatus list_users(const Call *call, GError **error)
{
    return callers_list(call, user_list, error);
}

const Command user_list_command = {
    .name = "user list",
    .summary = "List the users' names and roles",
    .example = "crossdock user list",
    .flags = &json_flag_shape,
    .opens_hub = true,
    .needs_only_store = true,
    .run = list_users,
};

static ExitStatus change(const Call *call, const UserChange *what, const char *result, GError **error)
{
    if (!user_change(call->hub, what, call_user(), error))
        return EXIT_WRONG;
    say("%s %s.", what->name, result);
    return EXIT_FINE;
}

static ExitStatus passwd(const Call *call, GError **error)
{
    UserChange what = {call->operands[0], .password = read_password(call, error)};
    return what.password ? change(call, &what, "has a new password, and is signed out everywhere", error)
                         : EXIT_WRONG;
}

const Command user_passwd_command = {
    .name = "user passwd",
    .operands = "NAME",
    .summary = "Set a user's password, and end their sessions",
    .example = "crossdock user passwd ana",
    .flags = SHAPE(Flags, PASSWORD_FLAG),
    .opens_hub = true,
    .needs_only_store = true,
    .run = passwd,
};

static ExitStatus disable(const Call *call, GError **error)
{
    return change(call, &(UserChange){call->operands[0], .disabled = &(bool){true}},
                  "is signed out everywhere, and cannot sign in", error);
}

const Command user_disable_command = {
    .name = "user disable",
    .operands = "NAME",
    .summary = "Shut a user out, at once and on every node",
    .example = "crossdock user disable ana",
    .opens_hub = true,
    .needs_only_store = true,
    .run = disable,
};

static ExitStatus enable(const Call *call, GError **error)
{
    return change(call, &(UserChange){call->operands[0], .disabled = &(bool){false}}, "can sign in again",
                  error);
}

const Command user_enable_command = {
    .name = "user enable",
    .operands = "NAME",
    .summary = "Let a disabled user sign in again",
    .example = "crossdock user enable ana",
    .opens_hub = true,
    .needs_only_store = true,
    .run = enable,
};
