/* status. */
#include "app/commands.h"
#include "ops/status.h"

/* With more of its partners' endpoints than this, a flow shows only those that need a person. */
enum { MOST_SHOWN = 30 };

typedef struct {
    const char *partner;
    bool json;
} Flags;

static void print_counts(const json_t *flow, const char *what)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *state;
    json_t *count;
    json_object_foreach (json_object_get(flow, what), state, count)
        if (json_integer_value(count) > 0)
            g_string_append_printf(text, "%s%" JSON_INTEGER_FORMAT " %s%s", text->len > 0 ? ", " : "",
                                   json_integer_value(count), g_str_equal(state, "hospital") ? "in the " : "",
                                   state);
    say("  %-11s %s", what, text->len > 0 ? text->str : "none");
}

/* Its URL and its partner, and what tells it from any other of `all` that shows the same. */
static char *name_endpoint(const json_t *endpoint, const json_t *all)
{
    const char *url = json_text_at(endpoint, "url"), *receivers = json_text_at(endpoint, "receivers");
    const char *partner = json_text_at(endpoint, "partner");
    size_t n_alike = 0;
    EACH_IN (other, all)
        n_alike += g_str_equal(json_text_at(other, "url"), url);
    GString *name = g_string_new(url);
    if (partner)
        g_string_append_printf(name, " of %s", partner);
    if (n_alike > 1 && receivers)
        g_string_append_printf(name, " for %s", receivers);
    if (n_alike > 1 && json_number_at(endpoint, "id"))
        g_string_append_printf(name, " (id %" PRId64 ")", json_number_at(endpoint, "id"));
    return g_string_free(name, FALSE);
}

static void print_endpoint(const json_t *endpoint, const json_t *all)
{
    const char *role = json_text_at(endpoint, "role");
    g_autofree char *url = name_endpoint(endpoint, all);
    const char *retry_at = json_text_at(endpoint, "retry_at"), *last = json_text_at(endpoint, "last_success");
    if (json_is_false(json_object_get(endpoint, "configured")))
        say("  %-11s %s: no longer configured; its deliveries wait to be moved or discarded", role, url);
    else if (json_is_true(json_object_get(endpoint, "paused")))
        say("  %-11s %s: paused", role, url);
    else if (json_text_at(endpoint, "error"))
        say("  %-11s %s: failing%s%s", role, url, retry_at ? "; next try " : "", retry_at ? retry_at : "");
    else
        say("  %-11s %s%s%s", role, url, last ? ", last used " : "", last ? last : "");
    int64_t too_old = json_number_at(endpoint, "too_old");
    if (too_old > 0)
        say("  %-11s %" PRId64 " older mail%s left there; a longer `since` takes more", "", too_old,
            too_old == 1 ? " is" : "s are");
}

static bool needs_person(const json_t *endpoint)
{
    return json_is_false(json_object_get(endpoint, "configured")) ||
           json_is_true(json_object_get(endpoint, "paused")) || json_text_at(endpoint, "error") ||
           json_number_at(endpoint, "too_old") > 0;
}

static void print_endpoints(const json_t *all)
{
    g_autoptr(GHashTable) partners = g_hash_table_new(g_str_hash, g_str_equal);
    size_t n_of_partners = 0, n_left_out = 0;
    EACH_IN (endpoint, all) {
        if (json_text_at(endpoint, "partner")) {
            g_hash_table_add(partners, (void *)json_text_at(endpoint, "partner"));
            n_of_partners++;
        }
    }
    bool is_long = n_of_partners > MOST_SHOWN && g_hash_table_size(partners) > 1;
    EACH_IN (endpoint, all) {
        if (is_long && json_text_at(endpoint, "partner") && !needs_person(endpoint))
            n_left_out++;
        else
            print_endpoint(endpoint, all);
    }
    if (n_left_out > 0)
        say("  %-11s %u, with %zu of their %zu endpoints in order; see `crossdock status --partner NAME`",
            "partners", g_hash_table_size(partners), n_left_out, n_of_partners);
}

static void print_flow(const char *name, const json_t *flow)
{
    const char *kind = json_text_at(flow, "kind");
    say("%s (%s)", name, *kind ? kind : "never run");
    if (json_text_at(flow, "fault"))
        say("  The configuration of this flow is wrong, so this is as a hub last ran it.");
    if (json_is_false(json_object_get(flow, "configured")))
        say("  The configuration no longer has this flow, so its work waits.");
    if (json_is_true(json_object_get(flow, "paused")))
        say(json_is_true(json_object_get(flow, "configured"))
                ? "  Its deliveries are paused; `crossdock resume %s` frees them."
                : "  Its deliveries are paused, and stay so until %s is configured again and resumed.",
            name);
    print_counts(flow, "messages");
    if (json_number_at(flow, "jobs") > 0)
        say("  %-11s %" PRId64 " waiting for their time", "jobs", json_number_at(flow, "jobs"));
    print_counts(flow, "deliveries");
    print_endpoints(json_object_get(flow, "endpoints"));
}

void print_status(const json_t *report)
{
    int64_t n_cases = 0;
    const char *name;
    json_t *flow;
    json_object_foreach (json_object_get(report, "flows"), name, flow) {
        print_flow(name, flow);
        n_cases += json_number_at(json_object_get(flow, "messages"), "hospital") +
                   json_number_at(json_object_get(flow, "deliveries"), "hospital");
    }

    const json_t *alerts = json_object_get(report, "alerts");
    if (json_array_size(alerts) > 0)
        puts("\nAlerts");
    EACH_IN (alert, alerts)
        say("  %s  %s%s%s", json_text_at(alert, "raised"), json_text_at(alert, "flow"),
            *json_text_at(alert, "flow") ? ": " : "", json_text_at(alert, "text"));
    int64_t unlisted = json_number_at(report, "open_alerts") - (int64_t)json_array_size(alerts);
    if (unlisted > 0)
        say("  and %" PRId64 " more", unlisted);
    if (n_cases > 0)
        printf("\n%" PRId64 " case%s in the hospital: see `crossdock hospital list`.\n", n_cases,
               plural(n_cases));
}

/* Leaves only a partner's endpoints in the report. Returns how many. */
static size_t keep_endpoints_of(json_t *report, const char *partner)
{
    size_t n_kept = 0;
    const char *name;
    json_t *flow;
    json_object_foreach (json_object_get(report, "flows"), name, flow) {
        json_t *its = select_by_partner(json_object_get(flow, "endpoints"), partner);
        n_kept += json_array_size(its);
        json_object_set_new(flow, "endpoints", its);
    }
    return n_kept;
}

static ExitStatus status(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Hub *hub = call->hub;
    Tx *tx = hub_read(hub, READ_QUICK, call->arena);
    json_t *report = status_report(tx, hub->config);
    g_autoptr(GError) unknown = NULL;
    if (flags->partner && keep_endpoints_of(report, flags->partner) == 0 &&
        !config_check_partner(hub->config, flags->partner, &unknown))
        tx_fail(tx, ERROR_SETUP, "%s", unknown->message);
    return exit_fine_if(print_report(tx, report, flags->json, print_status, error));
}

const Command status_command = {
    .name = "status",
    .summary = "Show each flow's messages, deliveries and endpoints, and any alerts",
    .example = "crossdock status\ncrossdock status --json",
    .flags = SHAPE(Flags, FIELD(Flags, partner, FIELD_TEXT, .help = "Show only this partner's endpoints"),
                   JSON_FLAG(Flags)),
    .opens_hub = true,
    .needs_only_store = true,
    .run = status,
};
