/* demo: plays data/demo/script.txt in a throwaway copy of that folder, with the real commands. */
#include "app/commands.h"
#include "app/dispatch.h"
#include "auth/user.h"
#include "base/builtin.h"
#include "base/file.h"

#include <gio/gio.h>
#include <glob.h>
#include <unistd.h>

typedef struct {
    bool serve;
} Flags;

/* The dispatch board opens on today. */
static Str dated_file(const char *path, Arena *arena)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *today = g_date_time_format(now, "%F");
    GString *text = arena_string(arena);
    string_append(text, builtin_file(arena_printf(arena, "demo/%s", path)));
    g_string_replace(text, "{today}", today, 0);
    return str_of_string(text);
}

/* `folder` is empty or ends in a slash. */
static bool unpack(const char *folder, Arena *arena, GError **error)
{
    Strs names = builtin_list(arena_printf(arena, "demo/%s", folder), arena);
    for (size_t i = 0; i < names.n; i++) {
        const char *path = arena_printf(arena, "%s%s", folder, names.items[i].p);
        if (g_str_has_suffix(path, "/") ? !folder_make(path, false, error) || !unpack(path, arena, error)
                                        : !file_write(path, dated_file(path, arena), false, error))
            return false;
    }
    return true;
}

/* As `head` shows several files. */
static bool show_files(const char *pattern, Arena *arena, GError **error)
{
    glob_t found;
    bool shown =
        glob(pattern, 0, NULL, &found) == 0 || fail(error, ERROR_SETUP, "the demo made no %s", pattern);
    for (size_t i = 0; shown && i < found.gl_pathc; i++) {
        Str rest = STR("");
        shown = file_read(found.gl_pathv[i], INT32_MAX, arena, &rest, error);
        printf("%s==> %s <==\n", i > 0 ? "\n" : "", found.gl_pathv[i]);
        while (rest.n > 0) {
            Str line = str_cut(&rest, '\n');
            printf("%.*s\n", (int)strcspn(line.p, "\r\n"), line.p);
        }
    }
    globfree(&found);
    return shown;
}

static bool play_line(const char *line, Arena *arena, GError **error)
{
    if (*line != '$') {
        puts(line);
        return true;
    }
    printf("%s\n", line);
    g_auto(GStrv) words = g_strsplit(line + strlen("$ "), " ", -1);
    if (g_str_equal(words[0], "head"))
        return show_files(words[g_strv_length(words) - 1], arena, error);
    g_autoptr(Arena) call_arena = arena_new();
    return dispatch(words + 1, call_arena) != EXIT_WRONG ||
           fail(error, ERROR_SETUP, "the demo stopped at `%s`", line);
}

/* Gives the hub a `listen` on a port of loopback that is free now, and returns that address. */
static const char *choose_address(Arena *arena, GError **error)
{
    g_autoptr(GSocketListener) probe = g_socket_listener_new();
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_autoptr(GSocketAddress) bound = NULL;
    if (!g_socket_listener_add_address(probe, any, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL, &bound,
                                       error))
        return NULL;
    const char *address =
        arena_printf(arena, "127.0.0.1:%d", g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    const char *config =
        arena_printf(arena, "listen: %s\n%s", address, builtin_file("demo/crossdock.yaml").p);
    return file_write("crossdock.yaml", str_of(config), false, error) ? address : NULL;
}

static bool add_user(const char *name, UserRole role, const char *password, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Hub *hub = call_hub(&(Call){arena}, error);
    return hub && hub_open(hub, error) &&
           user_add(hub, &(UserChange){name, &role, &(Strs){0}, password}, call_user(), error);
}

static bool serve_console(Arena *arena, GError **error)
{
    enum { PASSWORD_LENGTH = 16 };
    const char *password = arena_printf(arena, "%.*s", PASSWORD_LENGTH, secret_new("", arena));
    const char *address = choose_address(arena, error);
    if (!address || !add_user("demo", AS_ADMIN, password, error) ||
        !add_user("driver1", AS_DRIVER, password, error))
        return false;
    printf("\nSee all this in the console, and mend that house. Ctrl-C ends the demo.\n\n"
           "    Address   http://%s\n    Name      demo\n    Password  %s\n",
           address, password);
    printf("\nDeliver the load as driver1, with the same password, in a narrow window:\n\n"
           "    http://%s/driver/#site=DEPOT1&user=driver1\n",
           address);
    fflush(stdout);
    g_autoptr(Arena) call_arena = arena_new();
    return dispatch((char *[]){"serve", NULL}, call_arena) == EXIT_FINE;
}

static ExitStatus demo(const Call *call, GError **error)
{
    const char *folder = folder_scratch("crossdock-demo-XXXXXX", call->arena, error);
    if (!folder)
        return EXIT_WRONG;
    bool played = (chdir(folder) == 0 || fail_errno(error, ERROR_SETUP, "cannot enter %s", folder)) &&
                  unpack("", call->arena, error);
    for (Str rest = builtin_file("demo/script.txt"); played && rest.n > 0;)
        played = play_line(arena_copy(call->arena, str_cut(&rest, '\n')).p, call->arena, error);
    if (played && (((const Flags *)call->flags)->serve || isatty(STDOUT_FILENO)))
        played = serve_console(call->arena, error);
    if (played)
        puts("\nThat hub is gone now. `crossdock init DIR` starts one of your own.");
    return exit_fine_if(played);
}

const Command demo_command = {
    .name = "demo",
    .summary = "Take sample traffic through a throwaway hub, and show what came out",
    .details = "On a terminal, it then serves the console until it is stopped.",
    .example = "crossdock demo",
    .flags = SHAPE(Flags, FIELD(Flags, serve, FIELD_BOOL, .help = "Serve the console, on a terminal or not")),
    .run = demo,
};
