/* token create, list and revoke. */
#include "app/commands.h"
#include "auth/token.h"

typedef struct {
    UserRole role;
    Strs flow;
} CreateFlags;

static ExitStatus create(const Call *call, GError **error)
{
    const CreateFlags *flags = call->flags;
    Hub *hub = call->hub;
    const char *token = token_create(hub, &(Caller){call->operands[0], flags->role, flags->flow}, call_user(),
                                     call->arena, error);
    if (token)
        puts(token);
    return exit_fine_if(token != NULL);
}

const Command token_create_command = {
    .name = "token create",
    .operands = "NAME",
    .summary = "Make a token for the API, and print it this once",
    .details = "A partner, an operator or an admin may send to flows.",
    .example = "crossdock token create rheinfracht --role partner --flow manifests",
    .flags = SHAPE(CreateFlags,
                   FIELD(CreateFlags, role, FIELD_CHOICE, .choices = user_role_names, .required = true,
                         .help = "What it may do"),
                   FIELD(CreateFlags, flow, FIELD_LIST,
                         .help = "The flows that it is limited to; a partner needs them")),
    .opens_hub = true,
    .needs_only_store = true,
    .run = create,
};

static ExitStatus list(const Call *call, GError **error)
{
    return list_callers(call, token_list, error);
}

const Command token_list_command = {
    .name = "token list",
    .summary = "List the tokens' names and roles",
    .example = "crossdock token list",
    .flags = &json_flag_shape,
    .opens_hub = true,
    .needs_only_store = true,
    .run = list,
};

static ExitStatus withdraw(const Call *call, GError **error)
{
    Hub *hub = call->hub;
    if (!token_revoke(hub, call->operands[0], call_user(), error))
        return EXIT_WRONG;
    say("The token %s no longer works.", call->operands[0]);
    return EXIT_FINE;
}

const Command token_revoke_command = {
    .name = "token revoke",
    .operands = "NAME",
    .summary = "End a token, at once and on every node",
    .example = "crossdock token revoke rheinfracht",
    .opens_hub = true,
    .needs_only_store = true,
    .run = withdraw,
};
