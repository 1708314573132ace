/* Users, tokens and the audit trail. */
#include "api/api.h"
#include "auth/token.h"
#include "auth/user.h"
#include "engine/trace/audit.h"
#include "format/json/values.h"

/* An admin of some flows could otherwise make one of all. */
static void admit(Request *request)
{
    if (request->caller.flows.n > 0)
        request_refuse(request, MHD_HTTP_FORBIDDEN,
                       "Only an admin of every flow may manage users and tokens.");
}

/* Each gives NULL for what was not given. */

static const UserRole *read_role(Request *request, const char *name)
{
    int index = choice_index(user_role_names, name);
    if (name && index < 0)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The role must be %s.",
                       choices_text(user_role_names, request->arena));
    UserRole *role = arena_make(request->arena, UserRole, 1);
    *role = (UserRole)MAX(index, 0);
    return name ? role : NULL;
}

static const Strs *read_flows(Request *request, const json_t *list)
{
    Strs *flows = arena_make(request->arena, Strs, 1);
    EACH_IN (flow, list)
        if (json_is_string(flow))
            list_add(request->arena, flows, str_of(json_string_value(flow)));
    if (list && (!json_is_array(list) || flows->n != json_array_size(list)))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "`flows` must be a list of names.");
    return list ? flows : NULL;
}

static json_t *list_users(Tx *tx, Request *request)
{
    Page page = request_page(request);
    return user_list(tx, request->hub->config, &page);
}

static void add_user(Request *request)
{
    UserChange user = {0};
    const char *role = NULL;
    const json_t *flows = NULL;
    request_unpack(request, "{ss s?s s?s s?o ss}", "name", &user.name, "role", &role, "partner",
                   &user.partner, "flows", &flows, "password", &user.password);
    user.role = read_role(request, role);
    user.flows = read_flows(request, flows);
    if (request->status)
        return;
    GError *error = NULL;
    user_add(request->hub, &user, request->caller.name, &error);
    request_conclude(request, error);
}

static void change_user(Request *request)
{
    UserChange change = {request->operands[0]};
    const char *role = NULL;
    const json_t *flows = NULL;
    int disabled = -1;
    request_unpack(request, "{s?s s?s s?o s?s s?b}", "role", &role, "partner", &change.partner, "flows",
                   &flows, "password", &change.password, "disabled", &disabled);
    change.role = read_role(request, role);
    change.flows = read_flows(request, flows);
    change.disabled = disabled >= 0 ? &(bool){disabled} : NULL;
    bool loses_rights = disabled > 0 || (change.role && *change.role != AS_ADMIN) ||
                        json_array_size(flows) > 0 || str_of(change.partner).n > 0;
    if (loses_rights && request->caller.is_user && g_str_equal(change.name, request->caller.name))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "That would lock you out. Have another admin do it.");
    if (request->status)
        return;
    GError *error = NULL;
    user_change(request->hub, &change, request->caller.name, &error);
    request_conclude(request, error);
}

static json_t *list_tokens(Tx *tx, Request *request)
{
    Page page = request_page(request);
    return token_list(tx, request->hub->config, &page);
}

static void add_token(Request *request)
{
    const char *name = NULL, *role_name = NULL, *partner = "";
    const json_t *list = NULL;
    request_unpack(request, "{ss s?s s?s s?o}", "name", &name, "role", &role_name, "partner", &partner,
                   "flows", &list);
    const UserRole *role = read_role(request, role_name);
    const Strs *flows = read_flows(request, list);
    if (!role && !*partner)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "A token needs a `role` or a `partner`.");
    if (request->status)
        return;
    g_autoptr(GError) error = NULL;
    Caller holder = {.name = name,
                     .role = role ? *role : AS_PARTNER,
                     .flows = flows ? *flows : (Strs){0},
                     .partner = *partner ? partner : NULL};
    const char *token = token_create(request->hub, &holder, request->caller.name, request->arena, &error);
    if (token)
        request_answer(request, MHD_HTTP_OK, json_pack("{ss}", "token", token));
    else
        request_fail(request, error);
}

static void revoke_token(Request *request)
{
    GError *error = NULL;
    token_revoke(request->hub, request->operands[0], request->caller.name, &error);
    request_conclude(request, error);
}

static json_t *list_audit(Tx *tx, Request *request)
{
    Page page = request_page(request);
    const Caller *caller = &request->caller;
    const char *only = request_argument(request, "flow");
    /* The whole hub's lines tell of users and tokens. */
    Strs flows =
        caller->role == AS_ADMIN ? caller_flows_and_hub(tx, caller, only) : caller_flows(tx, caller, only);
    return audit_list(tx, &flows, &page);
}

const Route *const access_routes[] = {
    &(const Route){"GET", API "/users", ADMINS, admit, .read = list_users},
    &(const Route){"POST", API "/users", ADMINS, admit, .handle = add_user, .max_body = MAX_FORM},
    &(const Route){"PATCH", API "/users/*", ADMINS, admit, .handle = change_user, .max_body = MAX_FORM},
    &(const Route){"GET", API "/tokens", ADMINS, admit, .read = list_tokens},
    &(const Route){"POST", API "/tokens", ADMINS, admit, .handle = add_token, .max_body = MAX_FORM},
    &(const Route){"DELETE", API "/tokens/*", ADMINS, admit, .handle = revoke_token},
    &(const Route){"GET", API "/audit", READERS, .read = list_audit},
    NULL,
};
