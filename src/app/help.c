#include "app/help.h"

enum { HELP_COLUMN = 28, HELP_WIDTH = 100 };

const char *flag_name(const Field *field, Arena *arena)
{
    return g_strdelimit((char *)arena_printf(arena, "--%s", field->name), "_", '-');
}

GPtrArray *command_fields(const Command *command)
{
    GPtrArray *fields = g_ptr_array_new();
    if (command->flags)
        shape_list_fields(command->flags, fields);
    if (command->settings)
        shape_list_fields(command->settings, fields);
    return fields;
}

/* A term, and its text wrapped in a second column. */
static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %s", term);
    for (Str rest = str_of(text); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        bool first = word.p == text;
        if (first ? column >= HELP_COLUMN - 1 : column + (int)word.n >= HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", MAX(HELP_COLUMN - column, 1), "", STR_ARG(word));
    }
    fputc('\n', out);
}

void help_overview(FILE *out, const Commands *all, const char *prefix)
{
    fputs("Crossdock takes what freight partners send, checks it, keeps it, converts it and delivers it.\n\n"
          "Usage: crossdock COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < all->n; i++)
        if (g_str_has_prefix(all->items[i]->name, prefix))
            print_entry(out, all->items[i]->name, all->items[i]->summary);
    fputs("\nExit status: 0 fine; 1 some data was refused or is still undelivered; 2 the call, the\n"
          "configuration or the environment is wrong.\n\n"
          "Examples:\n  crossdock demo\n  crossdock air check --help\n",
          out);
}

const char *field_placeholder(const Field *field, Arena *arena)
{
    if (field->repeats)
        return " FILE";
    static const char *const by_type[] = {
        [FIELD_TEXT] = " TEXT", [FIELD_PATH] = " PATH",     [FIELD_BOOL] = "",     [FIELD_INT] = " N",
        [FIELD_SIZE] = " SIZE", [FIELD_DURATION] = " TIME", [FIELD_LIST] = " A,B", [FIELD_NODE] = " VALUE"};
    if (field->type != FIELD_CHOICE)
        return by_type[field->type];
    g_autofree char *choices = g_strjoinv("|", (char **)field->choices);
    return arena_printf(arena, " %s", choices);
}

const char *field_help(const Field *field, Arena *arena)
{
    GString *text = arena_string(arena);
    g_string_append(text, field->help ? field->help : "");
    if (text->len > 0 && text->str[text->len - 1] == '.')
        g_string_truncate(text, text->len - 1);
    if (field->required)
        g_string_append(text, " (required)");
    else if (field->fallback && *field->fallback)
        g_string_append_printf(text, " (default: %s)", field->fallback);
    return text->str + (*text->str == ' ');
}

Options command_options(const Command *command, Arena *arena)
{
    Options options = {0};
    g_autoptr(GPtrArray) fields = command_fields(command);
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        const char *term =
            arena_printf(arena, "%s%s", flag_name(field, arena), field_placeholder(field, arena));
        list_add(arena, &options, (Option){term, field_help(field, arena)});
    }
    if (command->settings) {
        list_add(
            arena, &options,
            (Option){"-c, --config FILE", "Take settings from a flow of this file; flags override them"});
        list_add(arena, &options, (Option){"--flow NAME", "Which flow of that file, if several fit"});
        list_add(arena, &options,
                 (Option){"--partner NAME", "Take them from this partner's side of that flow"});
    } else if (command->reads_config || command->opens_hub) {
        list_add(arena, &options,
                 (Option){"-c, --config FILE", "The configuration (default: crossdock.yaml)"});
    }
    return options;
}

void help_command(const Command *command, Arena *arena)
{
    printf("Usage: crossdock %s [OPTION...]%s%s\n\n%s\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details)
        printf("\n%.*s\n", STR_ARG(str_trim(str_of(command->details))));

    puts("\nOptions:");
    Options options = command_options(command, arena);
    for (size_t i = 0; i < options.n; i++)
        print_entry(stdout, options.items[i].term, options.items[i].text);
    print_entry(stdout, "-h, --help", "Show this text");

    puts("\nExample:");
    for (Str rest = str_of(command->example); rest.n > 0;) {
        Str line = str_trim(str_cut(&rest, '\n'));
        printf("  %.*s\n", STR_ARG(line));
    }
}
