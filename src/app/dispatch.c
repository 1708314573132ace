#include "app/dispatch.h"

#include "app/call.h"
#include "app/commands.h"
#include "app/help.h"
#include "app/registry.h"

static bool wants_help(char **args)
{
    for (; *args && !g_str_equal(*args, "--"); args++)
        if (g_str_equal(*args, "--help") || g_str_equal(*args, "-h"))
            return true;
    return false;
}

static bool open_hub(Call *call, GError **error)
{
    call->hub = call_hub(call, error);
    return call->hub && hub_open(call->hub, error);
}

static ExitStatus invoke(const Command *command, char **args, bool help, Arena *arena)
{
    if (help) {
        help_command(command, arena);
        return EXIT_FINE;
    }
    g_autoptr(GError) error = NULL;
    Call call = {.arena = arena, .needs_only_store = command->needs_only_store};
    bool ready = call_parse(command, args, &call, &error) && (!command->opens_hub || open_hub(&call, &error));
    ExitStatus status = ready ? command->run(&call, &error) : EXIT_WRONG;
    if (!error)
        return status;

    fflush(stdout);
    fprintf(stderr, "crossdock: %s\n", arena_visible(arena, str_of(error->message)));
    return error_is(error, ERROR_REFUSED) ? EXIT_REFUSED : EXIT_WRONG;
}

static ExitStatus no_such_command(const Commands *all, const char *typed, Arena *arena)
{
    const char **names = arena_make(arena, const char *, all->n + 1);
    for (size_t i = 0; i < all->n; i++)
        names[i] = all->items[i]->name;
    const char *nearest = str_nearest(typed, names);
    if (nearest)
        fprintf(stderr, "crossdock: there is no command \"%s\"; did you mean \"%s\"?\n", typed, nearest);
    else
        fprintf(stderr, "crossdock: there is no command \"%s\"; see `crossdock --help`\n", typed);
    return EXIT_WRONG;
}

ExitStatus dispatch(char **args, Arena *arena)
{
    Commands all = all_commands(arena);
    bool help = wants_help(args);
    if (*args && g_str_equal(*args, "help")) {
        help = true;
        args++;
    }
    if (*args && g_str_equal(*args, "--version")) {
        puts("crossdock " CROSSDOCK_VERSION);
        return EXIT_FINE;
    }
    if (!*args || **args == '-') {
        help_overview(help ? stdout : stderr, &all, "");
        return help ? EXIT_FINE : EXIT_WRONG;
    }

    bool second_word = args[1] && *args[1] != '-';
    const char *group = arena_printf(arena, "%s ", args[0]);
    const char *pair = arena_printf(arena, "%s%s", group, second_word ? args[1] : "");
    bool is_group = false;
    for (size_t i = 0; i < all.n; i++) {
        const Command *command = all.items[i];
        if (g_str_equal(command->name, args[0]))
            return invoke(command, args + 1, help, arena);
        if (g_str_equal(command->name, pair))
            return invoke(command, args + 2, help, arena);
        is_group |= g_str_has_prefix(command->name, group);
    }
    if (!is_group || second_word)
        return no_such_command(&all, is_group ? pair : args[0], arena);
    help_overview(help ? stdout : stderr, &all, group);
    return help ? EXIT_FINE : EXIT_WRONG;
}
