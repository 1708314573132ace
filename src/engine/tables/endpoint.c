#include "engine/tables/endpoint.h"

#include "base/clock.h"
#include "base/url.h"
#include "engine/deliver/backlog.h"
#include "engine/tables/scrub.h"
#include "engine/upkeep/alert.h"

#include <inttypes.h>
#include <sodium.h>

const char *endpoint_subject(int64_t id, Arena *arena)
{
    return arena_printf(arena, "endpoint %" PRId64, id);
}

const char *endpoint_item_subject(const Endpoint *endpoint, Str name, Arena *arena)
{
    return arena_printf(arena, "%s %s", endpoint_subject(endpoint->id, arena), arena_visible(arena, name));
}

/* Nothing would ever end the alerts of an endpoint that is no longer used. */
static void retire(Tx *tx, const char *flow, int64_t id)
{
    alerts_end_all(tx, flow, endpoint_subject(id, tx_arena(tx)));
    db_exec(tx,
            "UPDATE endpoints SET error = NULL, retry_at = NULL, failing_since = NULL, last_success = NULL, "
            "retired = 1 WHERE id = :id",
            id);
}

/* An endpoint as the store has it. */
typedef struct {
    int64_t id;
    Str topic, partner;
    const char *url, *identity, *url_file, *digest;
    const char *receivers; /* NULL until a hub has noted them. */
    bool retired, paused;
} StoredEndpoint;

typedef LIST_OF(StoredEndpoint) StoredEndpoints;

static bool has_receivers(const Endpoint *endpoint, const char *receivers)
{
    return !receivers || g_str_equal(receivers, endpoint->receivers);
}

Endpoint *endpoints_find(const Endpoints *endpoints, const char *identity, const char *receivers)
{
    Endpoint *found = NULL;
    for (size_t i = 0; i < endpoints->n; i++) {
        if (!g_str_equal(identity, endpoints->items[i]->identity) ||
            !has_receivers(endpoints->items[i], receivers))
            continue;
        if (found)
            return NULL;
        found = endpoints->items[i];
    }
    return found;
}

static const char *label_on_side(const Endpoint *endpoint, Arena *arena)
{
    const Endpoints *all = &endpoint->side->endpoints[endpoint->role];
    size_t n_alike = 0, place = 0;
    for (size_t i = 0; i < all->n; i++) {
        n_alike += g_str_equal(all->items[i]->url, endpoint->url);
        if (all->items[i] == endpoint)
            place = i + 1;
    }
    if (n_alike < 2)
        return endpoint->url;
    if (*endpoint->receivers)
        return arena_printf(arena, "%s for %s", endpoint->url, endpoint->receivers);
    return arena_printf(arena, "%s (number %zu in `%s`)", endpoint->url, place, role_names[endpoint->role]);
}

const char *endpoint_label(const Endpoint *endpoint, Arena *arena)
{
    const char *label = label_on_side(endpoint, arena), *partner = endpoint->side->partner;
    return partner ? arena_printf(arena, "%s of %s", label, partner) : label;
}

static bool has_same_task(const StoredEndpoint *stored, const Endpoint *endpoint)
{
    return str_equal(stored->partner, str_of(endpoint->side->partner)) &&
           str_equal(stored->topic, str_of(endpoint->topic));
}

static bool differs_only_in_secret(const StoredEndpoint *stored, const Endpoint *endpoint)
{
    /* Another node may keep the file in another folder, but writes the endpoint alike. */
    bool same_file = stored->url_file && (g_strcmp0(stored->url_file, endpoint->url_file) == 0 ||
                                          g_str_equal(stored->digest, endpoint->digest));
    return url_identities_share_path(stored->identity, endpoint->identity) ||
           (same_file && g_str_equal(stored->url, endpoint->url));
}

/* A source's notes, and notices of alerts, are ours wherever they go. A partner's deliveries are not, so its
 * destination may change only its secret. */
static bool may_have_become(const StoredEndpoint *gone, const Endpoint *endpoint)
{
    if (!has_same_task(gone, endpoint))
        return false;
    return endpoint->role == ROLE_FROM || flow_is_own(endpoint->flow) ||
           (differs_only_in_secret(gone, endpoint) && has_receivers(endpoint, gone->receivers));
}

/* If just one that is gone may have become this endpoint, and no other new one, it has. */
static const StoredEndpoint *former_of(const Endpoint *endpoint, const Endpoints *added,
                                       const StoredEndpoints *gone)
{
    const StoredEndpoint *former = NULL;
    size_t n_pairs = 0;
    for (size_t i = 0; i < gone->n; i++) {
        if (!may_have_become(&gone->items[i], endpoint))
            continue;
        former = &gone->items[i];
        for (size_t j = 0; j < added->n; j++)
            n_pairs += may_have_become(former, added->items[j]);
    }
    return n_pairs == 1 ? former : NULL;
}

/* A URL that has moved into a `url_file` was a secret all along. */
static void inherit(Tx *tx, Endpoint *endpoint, const StoredEndpoint *stored)
{
    endpoint->id = stored->id;
    bool shows_less =
        g_str_has_prefix(stored->url, endpoint->url) && strlen(stored->url) > strlen(endpoint->url) + 1;
    if (endpoint->url_file && shows_less)
        scrub_endpoint(tx, endpoint->flow->name, stored->url, endpoint->url);
}

static bool recognise(Tx *tx, const StoredEndpoint *row, const Endpoints *among, Endpoints *revived)
{
    Endpoint *known = endpoints_find(among, row->identity, row->receivers);
    if (!known || known->id)
        return false;
    inherit(tx, known, row);
    if (row->retired)
        list_add(tx_arena(tx), revived, known);
    return true;
}

/* An endpoint that moves between the flow and a side stays the same. A destination that goes from one partner
 * to another does not, since one URL may lead each of them to a place of its own. */
static Endpoints may_have_moved(const Flow *flow, Role role, const StoredEndpoint *row, Arena *arena)
{
    const Endpoints *all = role == ROLE_FROM || row->partner.n == 0 ? flow->endpoints : flow->own.endpoints;
    Endpoints unknown = {0};
    for (size_t i = 0; i < all[role].n; i++)
        if (!all[role].items[i]->id)
            list_add(arena, &unknown, all[role].items[i]);
    return unknown;
}

/* Gives each known endpoint its id, lists those that have come back, and retires and returns those that have
 * just left. */
static StoredEndpoints match_stored(Tx *tx, const Flow *flow, Role role, Endpoints *revived)
{
    StoredEndpoints strays = {0}, gone = {0};
    Rows rows = db_query(tx,
                         "SELECT id, topic, partner, url, identity, url_file, digest, receivers, retired, "
                         "paused FROM endpoints "
                         "WHERE flow = :flow AND role = :role ORDER BY receivers IS NULL, id",
                         PARAM(flow, flow->name), PARAM(role, role_names[role]));
    for (StoredEndpoint row;
         rows_next(&rows, &row.id, &row.topic, &row.partner, &row.url, &row.identity, &row.url_file,
                   &row.digest, &row.receivers, &row.retired, &row.paused);)
        if (!recognise(tx, &row, &flow_side(flow, row.partner.p)->endpoints[role], revived))
            list_add(tx_arena(tx), &strays, row);

    for (size_t i = 0; i < strays.n; i++) {
        const StoredEndpoint *row = &strays.items[i];
        Endpoints unknown = may_have_moved(flow, role, row, tx_arena(tx));
        if (recognise(tx, row, &unknown, revived) || row->retired)
            continue;
        retire(tx, flow->name, row->id);
        list_add(tx_arena(tx), &gone, *row);
    }
    return gone;
}

static void save_enrolled(Tx *tx, const Endpoint *endpoint)
{
    db_exec(
        tx,
        "INSERT INTO endpoints (id, flow, partner, role, url, identity, url_file, topic, receivers, digest, "
        "added) "
        "VALUES (:id, :flow, :partner, :role, :url, :identity, :url_file, :topic, :receivers, :digest, :now) "
        "ON CONFLICT (id) DO UPDATE SET "
        "partner = :partner, url = :url, identity = :identity, url_file = :url_file, "
        "receivers = :receivers, digest = :digest, retired = 0",
        endpoint->id, PARAM(flow, endpoint->flow->name), str_of(endpoint->side->partner),
        PARAM(role, role_names[endpoint->role]), endpoint->url, endpoint->identity, endpoint->url_file,
        str_of(endpoint->topic), endpoint->receivers, endpoint->digest, PARAM(now, clock_now()));
}

/* A partner that is paused stays so, though it is given another address meanwhile. */
static void follow_the_gone(Tx *tx, const Endpoint *endpoint, const StoredEndpoints *gone)
{
    for (size_t i = 0; i < gone->n; i++) {
        const StoredEndpoint *former = &gone->items[i];
        if (!has_same_task(former, endpoint))
            continue;
        backlog_follow(tx, endpoint->id, former->id);
        if (former->paused && endpoint->side->partner && endpoint->role != ROLE_FROM)
            db_exec(tx, "UPDATE endpoints SET paused = 1 WHERE id = :id", endpoint->id);
    }
}

/* Whether two URLs differ in no more than their scheme, port and query. */
static bool is_same_place(const char *a, const char *b)
{
    g_autoptr(GUri) x = g_uri_parse(a, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) y = g_uri_parse(b, G_URI_FLAGS_ENCODED, NULL);
    return x && y && g_strcmp0(g_uri_get_host(x), g_uri_get_host(y)) == 0 &&
           g_str_equal(g_uri_get_path(x), g_uri_get_path(y));
}

static void enrol_added(Tx *tx, Endpoint *endpoint, const Endpoints *added, const StoredEndpoints *gone)
{
    const StoredEndpoint *former = former_of(endpoint, added, gone);
    if (former)
        inherit(tx, endpoint, former);
    else
        endpoint->id = db_next_id(tx);
    save_enrolled(tx, endpoint);
    if (!former)
        follow_the_gone(tx, endpoint, gone);
    else if (!is_same_place(former->url, endpoint->url))
        db_exec(tx, "UPDATE endpoints SET added = :now WHERE id = :id", PARAM(now, clock_now()),
                endpoint->id);
}

void endpoints_enrol(Tx *tx, const Flow *flow, Role role)
{
    const Endpoints *endpoints = &flow->endpoints[role];
    for (size_t i = 0; i < endpoints->n; i++)
        endpoints->items[i]->id = 0;
    Endpoints revived = {0};
    StoredEndpoints gone = match_stored(tx, flow, role, &revived);

    Endpoints added = {0};
    for (size_t i = 0; i < endpoints->n; i++) {
        if (endpoints->items[i]->id)
            save_enrolled(tx, endpoints->items[i]);
        else
            list_add(tx_arena(tx), &added, endpoints->items[i]);
    }
    for (size_t i = 0; i < added.n; i++)
        enrol_added(tx, added.items[i], &added, &gone);
    for (size_t i = 0; i < revived.n; i++)
        follow_the_gone(tx, revived.items[i], &gone);
}

void endpoints_retire(Tx *tx, const char *flow)
{
    Rows rows = db_query(tx, "SELECT id FROM endpoints WHERE flow = :flow AND retired = 0", flow);
    for (int64_t id; rows_next(&rows, &id);)
        retire(tx, flow, id);
}

void endpoint_note_success(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET last_success = :now WHERE id = :id", PARAM(now, clock_now()),
            endpoint->id);
}

void endpoint_note_trouble(Tx *tx, const Endpoint *endpoint, const char *cause, int64_t retry_at)
{
    /* An attempt may end after a reload has changed its endpoint. Nothing would end that alert. */
    if (!db_number(
            tx,
            "UPDATE endpoints SET error = :cause, retry_at = :retry_at, failing_since = "
            "COALESCE(failing_since, :now) WHERE id = :id AND digest = :digest AND retired = 0 RETURNING id",
            cause, retry_at, PARAM(now, clock_now()), endpoint->id, endpoint->digest))
        return;
    const char *verb = endpoint->role == ROLE_FROM   ? "take from"
                       : flow_is_own(endpoint->flow) ? "send alerts to"
                                                     : "deliver to";
    alert_raise(
        tx, endpoint->flow->name, endpoint_subject(endpoint->id, tx_arena(tx)),
        arena_printf(tx_arena(tx), "Cannot %s %s: %s", verb, endpoint_label(endpoint, tx_arena(tx)), cause));
}

void endpoint_end_trouble_by_id(Tx *tx, const char *flow, int64_t id)
{
    db_exec(tx, "UPDATE endpoints SET error = NULL, retry_at = NULL, failing_since = NULL WHERE id = :id",
            id);
    alert_end(tx, flow, endpoint_subject(id, tx_arena(tx)));
}

void endpoint_end_trouble(Tx *tx, const Endpoint *endpoint)
{
    endpoint_end_trouble_by_id(tx, endpoint->flow->name, endpoint->id);
}

bool endpoint_clear_timers(Tx *tx, int64_t id)
{
    Rows rows = db_query(tx,
                         "UPDATE deliveries SET due = 0 WHERE id IN (SELECT id FROM deliveries "
                         "WHERE endpoint = :id AND due > 0 ORDER BY due, id LIMIT :n) RETURNING id",
                         id, PARAM(n, TIMERS_A_COMMIT));
    return rows.n < TIMERS_A_COMMIT;
}

EndpointState endpoint_state(Tx *tx, const Endpoint *endpoint)
{
    /* With no row, another configuration has changed the endpoint or retired it. */
    EndpointState state = {.paused = true};
    int64_t now = clock_now(), polled = now;
    Rows rows =
        db_query(tx,
                 "SELECT paused + CASE role WHEN 'from' THEN 0 "
                 "ELSE COALESCE((SELECT paused FROM flows WHERE name = e.flow), 0) END, "
                 "error IS NOT NULL, last_poll, added, n_too_old, changeover, n_changes FROM endpoints e "
                 "WHERE id = :id AND digest = :digest AND retired = 0",
                 endpoint->id, endpoint->digest);
    rows_next(&rows, &state.paused, &state.in_trouble, &polled, &state.added, &state.n_too_old,
              &state.follows_backlog, &state.n_changes);
    state.poll_is_old = polled > now || now - polled > POLL_RECORD_AGE;
    return state;
}

int64_t endpoint_last_success(Tx *tx, const Endpoint *endpoint)
{
    return db_number(tx, "SELECT COALESCE(last_success, 0) FROM endpoints WHERE id = :id", endpoint->id);
}

void endpoint_note_poll(Tx *tx, const Endpoint *endpoint)
{
    db_exec(tx, "UPDATE endpoints SET last_poll = :now WHERE id = :id", PARAM(now, clock_now()),
            endpoint->id);
}

void endpoint_note_too_old(Tx *tx, const Endpoint *endpoint, int64_t count)
{
    db_exec(tx, "UPDATE endpoints SET n_too_old = :count WHERE id = :id", count, endpoint->id);
}

int64_t endpoint_backoff(const Endpoint *endpoint, int64_t failures)
{
    int64_t full = MIN(SECOND << CLAMP(failures - 1, 0, 20), endpoint->max_backoff);
    return full - full / 1000 * randombytes_uniform(250);
}

int64_t endpoint_asked_wait(const Endpoint *endpoint, void *connector)
{
    const Connector *calls = plugin_connector(&endpoint->plugin);
    int64_t asked = calls->asked_to_wait ? calls->asked_to_wait(connector) : 0;
    return CLAMP(asked, 0, G_TIME_SPAN_HOUR);
}

bool endpoint_check(const Endpoint *endpoint, GError **error)
{
    const Connector *calls = plugin_connector(&endpoint->plugin);
    void *connector = calls->open(&endpoint->shared->setup);
    bool works = calls->check(connector, error);
    calls->close(connector);
    return works;
}
