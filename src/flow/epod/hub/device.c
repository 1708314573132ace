/* POST /epod: reads a device's message, finds its site and its driver, and hands it on. */
#include "base/log.h"
#include "flow/epod/hub/device_call.h"
#include "flow/epod/hub/photos.h"
#include "flow/epod/rules/result.h"

void call_ack(DeviceCall *call, Str content)
{
    call->answer = reply_ack(&call->request, content, call->http->arena);
}

void call_nak(DeviceCall *call, Nak code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    call->answer =
        reply_nak(&call->request, code, arena_vprintf(call->http->arena, format, args), call->http->arena);
    va_end(args);
}

void call_fail(DeviceCall *call, const GError *error)
{
    if (!error_is(error, ERROR_STORE))
        log_event(LOG_WARNING, "a device's request failed: %s", error->message);
    call_nak(call, NAK_RETRY, "The hub cannot take this just now. Try again shortly.");
}

static void refuse_stranger(DeviceCall *call)
{
    call_nak(call, NAK_AUTH, "The site, the user or the password is wrong, or the sign-on has expired.");
}

static const Flow *flow_of_site(const Request *http, const char *site)
{
    Flows flows = config_flows_of_kind(http->hub->config, &epod_flow, http->arena);
    for (size_t i = 0; i < flows.n; i++) {
        const EpodSettings *settings = flow_settings(flows.items[i]);
        if (g_ascii_strcasecmp(settings->site, site) == 0)
            return flows.items[i];
    }
    return NULL;
}

static DeviceCall *read_call(Request *http)
{
    if (http->state)
        return http->state;
    DeviceCall *call = http->state = arena_make(http->arena, DeviceCall, 1);
    call->http = http;
    g_autoptr(GError) error = NULL;
    if (!device_request_read(http->bytes, http->arena, &call->request, &error))
        call_nak(call, NAK_BAD_REQUEST,
                 "The message is not well-formed XML, has a DTD or is nested too deep.");
    else if (call->request.kind == DEVICE_UNKNOWN)
        call_nak(call, NAK_BAD_REQUEST, "There is no message %s.", call->request.root->name);
    else if (!(http->flow = flow_of_site(http, call->request.site)))
        refuse_stranger(call);
    else if (!http->hub->enrolled)
        call_nak(call, NAK_RETRY, "The hub is starting. Try again shortly.");
    return call;
}

static void check_rights(DeviceCall *call)
{
    const Caller *caller = &call->account.caller;
    if (!caller->name || caller->role != AS_DRIVER || !g_str_equal(caller->name, call->request.user) ||
        !caller_may_use(caller, flow_name(call->http->flow)))
        refuse_stranger(call);
}

static bool only_reads(const DeviceCall *call)
{
    return call->request.kind == DEVICE_UPDATE || call->request.kind == DEVICE_LIST;
}

/* A token is looked up in the snapshot that answers, so a poll is one transaction. */
static void identify_and_read(Tx *tx, Request *http)
{
    DeviceCall *call = http->state;
    if (!call->account.hash) {
        secret_identify(tx, str_of(call->request.password), &call->account.caller);
        check_rights(call);
    }
    if (call->answer.n > 0)
        return;
    if (call->request.kind == DEVICE_SIGN_ON && call->account.caller.is_user && !call->account.hash)
        call->account = account_read(tx, call->request.user);
    if (only_reads(call))
        (call->request.kind == DEVICE_UPDATE ? answer_update : answer_list)(tx, call);
}

/* Returns false if the password has yet to be hashed. */
static bool check_password(DeviceCall *call)
{
    g_autoptr(GError) error = NULL;
    PasswordCheck check = request_check_password(call->http, call->request.user, call->request.password,
                                                 &call->account, &error);
    if (check == PASSWORD_RIGHT)
        check_rights(call);
    else if (check == PASSWORD_WRONG)
        refuse_stranger(call);
    else if (check == PASSWORD_LATER)
        call_nak(call, NAK_AUTH, "There have been too many tries. Wait %d seconds.", SECONDS_A_TRY);
    else if (check == PASSWORD_BUSY)
        call_nak(call, NAK_RETRY, "Many drivers are signing on. Try again shortly.");
    else if (check == PASSWORD_FAILED)
        call_fail(call, error);
    return check != PASSWORD_PENDING;
}

static void respond(DeviceCall *call)
{
    request_answer_bytes(call->http, MHD_HTTP_OK, "application/xml; charset=utf-8", call->answer);
}

static void handle(Request *http)
{
    DeviceCall *call = read_call(http);
    g_autoptr(GError) error = NULL;
    if (call->answer.n == 0 && !looks_like_secret(call->request.password) && !check_password(call))
        return;
    if (call->answer.n == 0 && !request_read(http, identify_and_read, &error))
        call_fail(call, error);
    if (call->answer.n == 0)
        (call->request.kind == DEVICE_SIGN_ON ? answer_sign_on
         : call->request.kind == DEVICE_LOCK  ? answer_lock
                                              : answer_result)(call);
    respond(call);
}

/* Nearly all traffic is polls with a token, which cost less than waking a thread. */
static bool is_quick(Request *http)
{
    const DeviceCall *call = read_call(http);
    return call->answer.n > 0 || (only_reads(call) && looks_like_secret(call->request.password));
}

/* The largest that any flow allows, since the site is not known yet. */
static int64_t largest(const Request *http, size_t setting)
{
    Flows flows = config_flows_of_kind(http->hub->config, &epod_flow, http->arena);
    int64_t most = MAX_FORM;
    for (size_t i = 0; i < flows.n; i++)
        most = MAX(most, G_STRUCT_MEMBER(int64_t, flow_settings(flows.items[i]), setting));
    return most;
}

static void admit_message(Request *http)
{
    http->max_body = largest(http, offsetof(EpodSettings, reading.max_record));
}

const Route device_route = {"POST",
                            "/epod",
                            .admit = admit_message,
                            .handle = handle,
                            .is_quick = is_quick,
                            .storeless = true,
                            .is_terse = true};

static void admit_photo(Request *http)
{
    if (!is_sha256(http->operands[0]))
        request_refuse(http, MHD_HTTP_BAD_REQUEST,
                       "A photo's address is its SHA-256, in lower-case hexadecimal.");
    http->max_body = largest(http, offsetof(EpodSettings, max_photo));
}

typedef struct {
    PhotoUpload upload;
    bool stored;
} PhotoWrite;

static void store_photo(Tx *tx, void *arg)
{
    PhotoWrite *write = arg;
    write->stored = photo_store(tx, &write->upload);
}

static void put_photo(Request *http)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)http->bytes.p, http->bytes.n);
    if (!g_str_equal(digest, http->operands[0])) {
        request_refuse(http, MHD_HTTP_BAD_REQUEST, "These bytes have another SHA-256. Send the photo again.");
        return;
    }
    GError *error = NULL;
    g_autoptr(Draft) draft = draft_new(http->hub);
    PhotoWrite write = {.upload = {.digest = digest,
                                   .driver = http->caller.name,
                                   .bytes = draft,
                                   .quota = largest(http, offsetof(EpodSettings, photo_quota))}};
    if (draft_add(draft, http->bytes, &error))
        hub_write(http->hub, store_photo, &write, &error);

    /* Not 429 or 507, since a phone then waits, and would never send the result that makes room. */
    if (!error && !write.stored)
        request_refuse(
            http, MHD_HTTP_CONFLICT,
            "This driver's photos have reached `photo_quota`. Keep the photo, send its result, and then send "
            "the photo again. If it is still refused, ask the office to settle that result's conflict.");
    else
        request_conclude(http, error);
}

const Route photo_route = {"PUT", "/epod/photos/*", ROLE_BIT(AS_DRIVER), admit_photo, .handle = put_photo};
