/* What the hub does for each message of a driver who is known. */
#include "base/clock.h"
#include "flow/epod/hub/device_call.h"
#include "flow/epod/hub/results.h"
#include "flow/epod/hub/versions.h"
#include "flow/epod/hub/workset_store.h"
#include "flow/epod/rules/result.h"

#include <inttypes.h>

/* A poll that shows nothing new is recorded no more often than this, since each record is a write. */
#define CONTACT_GRAIN (2 * G_TIME_SPAN_MINUTE)

void answer_sign_on(DeviceCall *call)
{
    Request *http = call->http;
    const EpodSettings *settings = flow_settings(http->flow);
    g_autoptr(GError) error = NULL;
    const char *token = call->account.caller.is_user
                            ? user_sign_in(http->hub, &call->account, SIGN_ON_LIFE, http->arena, &error)
                            : call->request.password;
    if (!token) {
        call_fail(call, error);
        return;
    }
    GString *out = arena_string(http->arena);
    reply_element(out, "TOKEN", token);
    reply_element(out, "POLL_SECONDS", arena_printf(http->arena, "%" PRId64, settings->poll / SECOND));
    if (settings->reasons.n > 0) {
        g_string_append(out, "<REASONS>");
        for (size_t i = 0; i < settings->reasons.n; i++)
            reply_element(out, "REASON", settings->reasons.items[i].p);
        g_string_append(out, "</REASONS>");
    }
    call_ack(call, str_of_string(out));
}

void answer_list(Tx *tx, DeviceCall *call)
{
    Workset set = {tx_arena(tx)};
    workset_add_headings(&set, db_query(tx,
                                        HEADINGS_WHERE
                                        "unindexed_text(flow) = :flow AND driver_key = :key AND has_work = 1 "
                                        "ORDER BY day, unindexed_text(id)",
                                        PARAM(flow, flow_name(call->http->flow)),
                                        PARAM(key, name_folded(str_of(call->request.user), set.arena))));
    GString *out = g_string_append(arena_string(set.arena), "<EPOD_LOADS>");
    for (size_t i = 0; i < set.loads.n; i++)
        reply_heading(out, set.loads.items[i]->plan, false);
    call_ack(call, str_of_string(g_string_append(out, "</EPOD_LOADS>")));
}

/* It outlives its request, and nobody waits for it: if it is lost, the next poll makes it again. */
typedef struct {
    Write write;
    Arena *arena;
    const char *flow, *load, *driver;
    int64_t seen;
} Contact;

static void store_contact(Tx *tx, void *arg)
{
    const Contact *contact = arg;
    db_exec(tx,
            "UPDATE epod_loads SET seen = :seen, contact = :now WHERE flow = :flow AND id = :load "
            "AND unindexed_text(driver) = :driver",
            contact->seen, PARAM(now, clock_now()), contact->flow, contact->load, contact->driver);
}

static void contact_free(Write *write)
{
    g_clear_error(&write->error);
    arena_free(((Contact *)write)->arena);
}

static void note_contact(const DeviceCall *call, const Load *load, int64_t cursor, int64_t now)
{
    if ((cursor >= load->planned) == (load->seen >= load->planned) &&
        ABS(now - load->contact) < CONTACT_GRAIN)
        return;
    Arena *arena = arena_new();
    Contact *contact = arena_make(arena, Contact, 1);
    *contact = (Contact){{store_contact, contact, contact_free},
                         arena,
                         arena_strdup(arena, flow_name(call->http->flow)),
                         arena_strdup(arena, plan_key(load->plan)),
                         arena_strdup(arena, load->plan->values[LOAD_DRIVER]),
                         cursor};
    committer_post(call->http->hub->runtime->committer, &contact->write);
}

/* Answers BAD_REQUEST, and gives NULL, if it is missing. */
static const char *need(DeviceCall *call, const char *name)
{
    const char *text = element_text(call->request.root, name);
    if (!*text)
        call_nak(call, NAK_BAD_REQUEST, "The message needs a %s.", name);
    return *text ? text : NULL;
}

void answer_update(Tx *tx, DeviceCall *call)
{
    const char *id = need(call, "LOAD_ID"), *driver = call->request.user;
    if (!id)
        return;
    Work work = flow_work(call->http->flow, tx);
    Workset set = {work.arena};
    workset_add_headings(&set, db_query(tx, HEADINGS_WHERE "flow = :flow AND id = :id", work.flow, id));
    const Load *load = workset_load(&set, id);
    int64_t cursor = device_cursor(element_text(call->request.root, "LAST_UPDATE"), load);
    bool is_theirs = load_is_with(load, driver);
    if (is_theirs)
        note_contact(call, load, cursor, work.now);
    if (is_theirs && cursor == load->plan->stamp) {
        call_ack(call, STR(""));
        return;
    }

    GString *out = arena_string(work.arena);
    if (is_theirs) {
        set = workset_fetch_load(&work, id);
        Jobs jobs = workset_jobs_of(&set, load);
        reply_load(out, load, &jobs, cursor, work.arena);
    } else if (load_was_ever_with(&work, id, driver)) {
        reply_heading(out, load->plan, true);
    }
    if (out->len > 0)
        call_ack(call, str_of_string(out));
    else
        call_nak(call, NAK_NOT_FOUND, "You have no load %s.", id);
}

static bool wants_update(const DeviceCall *call)
{
    return g_ascii_strcasecmp(element_text(call->request.root, "UPDATE_REQUIRED"), "Y") == 0;
}

/* A driver who waits for the answer is shown the job that is there now. A lock that comes from the device's
 * queue is for a job that the device had fetched. NULL unless that is on this load of this driver. */
static Job *job_to_lock(Work *work, const DeviceCall *call, Workset *set)
{
    const DeviceElement *root = call->request.root;
    JobReference reference = {.load = element_text(root, "LOAD_ID"),
                              .job = element_text(root, "JOB_ID"),
                              .attempt = request_attempt(&call->request)};
    Job *job = version_fetch_job(work, &reference, set);
    if (!job || !job_is_on(job, reference.load))
        return NULL;
    const Load *load = workset_load(set, reference.load);
    int64_t fetched = MAX(load->seen, stamp_parse(element_text(root, "LAST_UPDATE")));
    bool is_unseen = !reference.attempt && !wants_update(call) && job->born > fetched;
    return load_is_with(load, call->request.user) && !job_is_past(job, load) && !is_unseen ? job : NULL;
}

static void lock(Tx *tx, void *arg)
{
    DeviceCall *call = arg;
    const DeviceElement *root = call->request.root;
    const char *load = element_text(root, "LOAD_ID");
    Work work = flow_work(call->http->flow, tx);
    Workset set;
    Job *job = job_to_lock(&work, call, &set);
    if (!job) {
        call_nak(call, NAK_NOT_FOUND, "Job %s is not on your load %s.", element_text(root, "JOB_ID"), load);
        return;
    }
    int64_t cursor = device_cursor(element_text(root, "LAST_UPDATE"), workset_load(&set, load));
    workset_lock(&set, job, call->request.user);
    workset_save(&work, &set, NULL);

    GString *out = arena_string(work.arena);
    if (wants_update(call) && plan_last_changed(job->plan) > cursor)
        reply_job(out, job, cursor, work.arena);
    call_ack(call, str_of_string(out));
}

void answer_lock(DeviceCall *call)
{
    g_autoptr(GError) error = NULL;
    if (need(call, "LOAD_ID") && need(call, "JOB_ID") && !hub_write(call->http->hub, lock, call, &error))
        call_fail(call, error);
}

typedef struct {
    const Flow *flow;
    const json_t *result;
    int64_t attempt;
} Report;

static void take(Tx *tx, void *arg)
{
    const Report *report = arg;
    Work work = flow_work(report->flow, tx);
    result_take(&work, report->result, report->attempt);
}

void answer_result(DeviceCall *call)
{
    const Request *http = call->http;
    g_autoptr(GError) error = NULL;
    json_auto_t *result = result_from_request(&call->request, http->arena, &error);
    if (!result)
        call_nak(call, NAK_BAD_REQUEST, "%s", error->message);
    else if (hub_write(http->hub, take, &(Report){http->flow, result, request_attempt(&call->request)},
                       &error))
        call_ack(call, STR(""));
    else
        call_fail(call, error);
}
