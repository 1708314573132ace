/* token create, list and revoke. */
#include "app/callers.h"
#include "auth/token.h"

static ExitStatus create(const Call *call, GError **error)
{
    const RightsFlags *rights = call->flags;
    Caller holder = {
        .name = call->operands[0], .role = rights->role, .flows = rights->flow, .partner = rights->partner};
    const char *token = token_create(call->hub, &holder, call_user(), call->arena, error);
    if (!token)
        return EXIT_WRONG;
    callers_warn_of_unlisted(call, rights);
    puts(token);
    return EXIT_FINE;
}

const Command token_create_command = {
    .name = "token create",
    .operands = "NAME",
    .summary = "Make a token for the API, and print it this once",
    .details = "A partner, an operator or an admin may send to flows.",
    .example = "crossdock token create nordluft-2027 --partner nordluft\n"
               "crossdock token create rheinfracht --role partner --flow manifests",
    .flags = &rights_flags_shape,
    .opens_hub = true,
    .needs_only_store = true,
    .run = create,
};

static ExitStatus list(const Call *call, GError **error)
{
    return callers_list(call, token_list, error);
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
