/* Signing in and out. */
#include "api/api.h"
#include "auth/partner.h"
#include "http/signin.h"

#include <inttypes.h>

#define SESSION_LIFE (7 * G_TIME_SPAN_DAY)

static void describe_caller(Request *request)
{
    const Config *config = request->hub->config;
    const Caller *caller = &request->caller;
    json_t *flows = json_array();
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        if (caller_may_use(caller, flow->name))
            json_array_append_new(flows, json_pack("{ss ss}", "name", flow->name, "kind", flow->kind->name));
    }
    request_answer(request, MHD_HTTP_OK,
                   json_pack("{ss ss ss? sb so ss ss?}", "name", caller->name, "role",
                             user_role_names[caller->role], "partner", caller->partner, "limited",
                             caller->flows.n > 0 || caller->partner, "flows", flows, "version",
                             CROSSDOCK_VERSION, "public_url", config->public_url));
}

static void set_cookie(Request *request, const char *secret, int64_t life)
{
    request_set_header(
        request, MHD_HTTP_HEADER_SET_COOKIE,
        arena_printf(request->arena,
                     SESSION_COOKIE "=%s; Path=/; Max-Age=%" PRId64 "; HttpOnly; SameSite=Strict%s", secret,
                     life / G_TIME_SPAN_SECOND, request_is_secure(request) ? "; Secure" : ""));
}

static bool check_password(Request *request, const char *name, const char *password, unsigned if_wrong,
                           Account *account)
{
    g_autoptr(GError) error = NULL;
    PasswordCheck check = request_check_password(request, name, password, account, &error);
    if (check == PASSWORD_FAILED)
        request_fail(request, error);
    if (check == PASSWORD_WRONG)
        request_refuse(request, if_wrong, "The name or the password is wrong.");
    if (check == PASSWORD_LATER || check == PASSWORD_BUSY) {
        request_set_header(request, MHD_HTTP_HEADER_RETRY_AFTER,
                           arena_printf(request->arena, "%d", SECONDS_A_TRY));
        request_refuse(request, MHD_HTTP_TOO_MANY_REQUESTS,
                       "There have been too many tries. Wait %d seconds.", SECONDS_A_TRY);
    }
    return check == PASSWORD_RIGHT;
}

static void open_session(Request *request, const Account *account)
{
    g_autoptr(GError) error = NULL;
    const char *secret = user_sign_in(request->hub, account, SESSION_LIFE, request->arena, &error);
    if (!secret) {
        request_fail(request, error);
        return;
    }
    request->caller = account->caller;
    partner_follow_config(&request->caller, request->hub->config, request->arena);
    set_cookie(request, secret, SESSION_LIFE);
    describe_caller(request);
}

static void sign_in(Request *request)
{
    const char *name, *password;
    Account account;
    if (request_check_origin(request) &&
        request_unpack(request, "{ss ss}", "name", &name, "password", &password) &&
        check_password(request, name, password, MHD_HTTP_UNAUTHORIZED, &account))
        open_session(request, &account);
}

static void sign_out(Request *request)
{
    GError *error = NULL;
    if (user_sign_out(request->hub, request_secret(request), &error))
        set_cookie(request, "", 0);
    request_conclude(request, error);
}

static void reread_account(Tx *tx, Request *request)
{
    *(Account *)request->state = account_read(tx, request->caller.name);
}

static void change_password(Request *request)
{
    const char *old;
    UserChange change = {request->caller.name};
    Account *account = request->state = arena_make(request->arena, Account, 1);
    if (!request->caller.is_user)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "A token has no password.");
    if (!request_unpack(request, "{ss ss}", "old", &old, "new", &change.password) ||
        !check_password(request, change.name, old, MHD_HTTP_BAD_REQUEST, account))
        return;
    g_autoptr(GError) error = NULL;
    if (user_change(request->hub, &change, change.name, &error) &&
        request_read(request, reread_account, &error))
        open_session(request, account);
    else
        request_fail(request, error);
}

const Route *const session_routes[] = {
    &(const Route){"POST", API "/session", .handle = sign_in, .max_body = MAX_FORM},
    &(const Route){"GET", API "/session", EVERYONE, .handle = describe_caller},
    &(const Route){"DELETE", API "/session", EVERYONE, .handle = sign_out},
    &(const Route){"PUT", API "/session/password", EVERYONE, .handle = change_password, .lane = LANE_PASSWORD,
                   .max_body = MAX_FORM},
    NULL,
};
