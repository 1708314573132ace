/* Writes what the commands, flows and connectors declare: describe man|bash|markdown */
#include "app/help.h"
#include "app/registry.h"
#include "config/load.h"
#include "connector/access.h"
#include "format/records/reading.h"

/* The manual page */

static void print_roff(const char *macro, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    printf("%s\\&%s\n", macro, escaped->str);
}

static void write_man(const Commands *all, Arena *arena)
{
    puts(".TH CROSSDOCK 1 \"\" \"Crossdock " CROSSDOCK_VERSION
         "\"\n.SH NAME\ncrossdock \\- freight integration hub\n"
         ".SH SYNOPSIS\n.B crossdock\n.IR COMMAND \" [\" OPTION ...]\n.SH DESCRIPTION\n"
         "Crossdock takes what freight partners send, checks it, keeps it, converts it and delivers it.\n"
         ".B crossdock demo\nshows it at work.\n.SH COMMANDS");
    for (size_t c = 0; c < all->n; c++) {
        const Command *command = all->items[c];
        print_roff(".SS ", arena_printf(arena, "%s %s", command->name, str_of(command->operands).p));
        print_roff("", arena_printf(arena, "%s. %s", command->summary, str_of(command->details).p));
        Options options = command_options(command, arena);
        for (size_t i = 0; i < options.n; i++) {
            print_roff(".TP\n.B ", options.items[i].term);
            print_roff("", options.items[i].text);
        }
        print_roff(".PP\nExample:\n.IP\n.EX\n", command->example);
        puts(".EE");
    }
    puts(".SH EXIT STATUS\n.TP\n0\nFine.\n.TP\n1\nSome data was refused or is still undelivered.\n.TP\n2\n"
         "The call, the configuration or the environment is wrong.\n.SH FILES\n"
         ".TP\n.I crossdock.yaml\nA hub's configuration, in the current folder unless\n.B \\-c\nnames "
         "another.\n"
         ".TP\n.I /etc/crossdock/crossdock.yaml\nThe service's, where the Debian package is installed.\n"
         ".SH SEE ALSO\nThe manual, in\n.I /usr/share/doc/crossdock\nor\n.IR /usr/local/share/doc/crossdock "
         ".");
}

/* Completion */

/* Lines of a Bash map: from a command to its options, and from an option to its choices. */
static void print_offers(const Command *command, Arena *arena)
{
    GString *flags = arena_string(arena);
    Options options = command_options(command, arena);
    for (size_t i = 0; i < options.n; i++) {
        Str rest = str_of(strstr(options.items[i].term, "--")), flag = str_cut(&rest, ' ');
        g_string_append_printf(flags, "%.*s ", STR_ARG(flag));
        if (rest.n > 0 && memchr(rest.p, '|', rest.n))
            printf("        ['%s %.*s']='%.*s'\n", command->name, STR_ARG(flag), STR_ARG(rest));
    }
    printf("        ['%s']='%s--help'\n", command->name, flags->str);
}

static void write_bash(const Commands *all, Arena *arena)
{
    puts("_crossdock() {\n"
         "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1} \" word=${COMP_WORDS[COMP_CWORD]} choices= name\n"
         "    local -A offers=(");
    for (size_t c = 0; c < all->n; c++)
        print_offers(all->items[c], arena);
    puts("    )\n"
         "    for name in \"${!offers[@]}\"; do\n"
         "        if [[ $name == *' --'* ]]; then\n"
         "            continue\n"
         "        elif [[ $typed == \"$name \"* ]]; then\n"
         "            choices=${offers[$name ${COMP_WORDS[COMP_CWORD-1]}]-}\n"
         "            [[ $word == -* ]] && choices=${offers[$name]}\n"
         "        elif [[ $COMP_CWORD == 1 ]]; then\n"
         "            choices+=\" ${name%% *}\"\n"
         "        elif [[ $name == \"$typed\"* ]]; then\n"
         "            choices+=\" ${name#* }\"\n"
         "        fi\n"
         "    done\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"${choices//|/ }\" -- \"$word\" | sort -u)\n"
         "}\n"
         "complete -o default -F _crossdock crossdock");
}

/* The reference */

static void print_row(const char *term, const char *text)
{
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "`%s`\t%s", term, text);
    g_string_replace(row, "|", "\\|", 0);
    g_string_replace(row, "\t", " | ", 0);
    printf("| %s |\n", row->str);
}

/* Groups of settings that many have. Each is written once, and the others link to it. */
static const struct {
    const Shape *shape;
    const char *title, *anchor;
} shared[] = {{&reading_shape, "Reading files", "reading-files"},
              {&access_shape, "Any server", "any-server"}};

static void print_setting(const Field *field, Arena *arena)
{
    const char *help = field_help(field, arena);
    print_row(arena_printf(arena, "%s:%s", field->name,
                           field->type == FIELD_BOOL ? " true|false" : field_placeholder(field, arena)),
              field->per_side ? arena_printf(arena, "%s (side)", help) : help);
}

static void print_fields(const Shape *shape, Arena *arena)
{
    for (const Field *field = shape->fields; field->name; field++) {
        size_t s = 0;
        while (s < G_N_ELEMENTS(shared) && shared[s].shape != field->group)
            s++;
        if (s < G_N_ELEMENTS(shared))
            printf("| [%s](#%s) | All of those |\n", shared[s].title, shared[s].anchor);
        else if (field->type == FIELD_GROUP)
            print_fields(field->group, arena);
        else
            print_setting(field, arena);
    }
}

static void print_settings(const char *title, const Shape *shape, Arena *arena)
{
    if (!shape)
        return;
    printf("\n### %s\n\n| Setting | Meaning |\n|---|---|\n", title);
    print_fields(shape, arena);
}

static void write_markdown(const Commands *all, Arena *arena)
{
    puts("# Reference\n\n`make reference` writes this page from the program's own declarations. "
         "[Configuration](configuration.md) has the keys\nthat every hub and flow has.\n\n## Commands\n\n"
         "`crossdock COMMAND --help` and `man crossdock` give each one's options.\n\n| Command | Does "
         "|\n|---|---|");
    for (size_t c = 0; c < all->n; c++) {
        const Command *command = all->items[c];
        print_row(command->operands ? arena_printf(arena, "%s %s", command->name, command->operands)
                                    : command->name,
                  command->summary);
    }
    puts("\n## Flows\n\nA [partner's side](partners.md#a-sides-keys) may have its own of each setting that "
         "is marked (side).");
    for (const FlowKind *const *kind = flow_kinds; *kind; kind++)
        print_settings((*kind)->name, (*kind)->settings, arena);
    puts("\n## Endpoints");
    print_settings("Any source", &source_shape, arena);
    print_settings("Any destination", &destination_shape, arena);
    for (const Plugin *plugin = connectors; plugin_connector(plugin); plugin++) {
        const Connector *connector = plugin_connector(plugin);
        g_autofree char *schemes = g_strjoinv(", ", (char **)connector->schemes);
        const char *name = *connector->schemes[0] ? schemes : "A folder";
        const char *role = plugin->destination ? "destination" : "source";
        print_settings(arena_printf(arena, "%s, as a %s", name, role), connector->options, arena);
    }
    puts("\n## Shared settings");
    for (size_t s = 0; s < G_N_ELEMENTS(shared); s++)
        print_settings(shared[s].title, shared[s].shape, arena);
}

int main(int argc, char **argv)
{
    int form = choice_index(CHOICES("man", "bash", "markdown"), argc == 2 ? argv[1] : NULL);
    if (form < 0) {
        fputs("Usage: describe man|bash|markdown\n", stderr);
        return EXIT_WRONG;
    }
    g_autoptr(Arena) arena = arena_new();
    Commands all = all_commands(arena);
    (form == 0 ? write_man : form == 1 ? write_bash : write_markdown)(&all, arena);
    return exit_fine_if(fflush(stdout) == 0);
}
