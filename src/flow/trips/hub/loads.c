#include "flow/trips/hub/loads.h"

#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/stored.h"
#include "format/json/values.h"

static const ProblemDef SAME_LOAD_ID = {
    "same-load-id", "Its driver gets nothing until that trip is deleted, or this one has another id."};

/* A trip that has a load's id, or waits for it. */
typedef struct {
    const char *flow, *trip, *depot;
    const char
        *digest; /* Of the load as it was last handed over. Empty while it waits, and NULL once it is gone. */
} LoadClaim;

typedef LIST_OF(LoadClaim) LoadClaims;

typedef struct {
    Work *work;
    GHashTable *claims; /* The LoadClaims of each id. */
} Handing;

static json_t *jobs_of(const Trip *trip, Arena *arena)
{
    json_t *jobs = json_array();
    Orders orders = trip_orders(trip, arena);
    for (size_t i = 0; i < orders.n; i++) {
        const Order *order = orders.items[i];
        json_array_append_new(jobs, json_pack("{ss ss sI ss ss ss ss}", "id", order->oms_ref, "type", "D",
                                              "sequence", (json_int_t)g_ascii_strtoll(order->stop, NULL, 10),
                                              "name", order->name, "address", order->address, "phone",
                                              order->phone, "instructions", order->instructions));
    }
    return jobs;
}

static const char *load_id(const Trip *trip, Arena *arena)
{
    return arena_printf(arena, "%s-%s", trip->heading.schedule, trip->heading.trip_id);
}

static const char *case_key(const Trip *trip, Arena *arena)
{
    return arena_printf(arena, "%s//load", trip->key);
}

static bool is_load(const Trip *trip)
{
    return !trip->deleted && *trip->heading.driver;
}

static LoadClaims *claims_of(Handing *self, const char *id)
{
    if (!g_hash_table_contains(self->claims, id))
        g_hash_table_insert(self->claims, (void *)id, arena_make(self->work->arena, LoadClaims, 1));
    return g_hash_table_lookup(self->claims, id);
}

/* Those of every flow that hands its trips to the same one. */
static void read_claims(Handing *self, const Trips *trips)
{
    Work *work = self->work;
    Strs ids = {0};
    for (size_t i = 0; i < trips->n; i++)
        list_add(work->arena, &ids, str_of(load_id(trips->items[i], work->arena)));
    Rows rows = db_query(
        work->tx,
        "SELECT l.load_id, l.flow, l.trip, t.owning_depot, l.digest FROM trip_loads l CROSS JOIN trips t "
        "WHERE l.load_id IN :ids AND t.flow = l.flow AND t.key = l.trip "
        "AND unindexed_text(l.flow) IN (SELECT flow FROM trip_flows WHERE loads_to = :next)",
        db_texts(&ids), PARAM(next, trips_settings(work)->loads_to));
    LoadClaim claim;
    for (const char *id; rows_next(&rows, &id, &claim.flow, &claim.trip, &claim.depot, &claim.digest);) {
        LoadClaims *claims = claims_of(self, id);
        list_add(work->arena, claims, claim);
    }
}

/* Adds one that is gone if the trip has none. */
static LoadClaim *own_claim(Work *work, LoadClaims *claims, const Trip *trip)
{
    for (size_t i = 0; i < claims->n; i++)
        if (g_str_equal(claims->items[i].flow, work->flow) && g_str_equal(claims->items[i].trip, trip->key))
            return &claims->items[i];
    list_add(work->arena, claims,
             (LoadClaim){.flow = work->flow, .trip = trip->key, .depot = trip->heading.owning_depot});
    return &claims->items[claims->n - 1];
}

static bool is_held(const LoadClaim *claim)
{
    return claim->digest && *claim->digest;
}

/* Two flows that read the same sheets have the same trips, which are no rivals. */
static const LoadClaim *rival_of(const LoadClaims *claims, const Trip *trip)
{
    for (size_t i = 0; i < claims->n; i++) {
        const LoadClaim *claim = &claims->items[i];
        if (is_held(claim) &&
            !(g_str_equal(claim->trip, trip->key) && g_str_equal(claim->depot, trip->heading.owning_depot)))
            return claim;
    }
    return NULL;
}

/* Saves the claim's new digest. One that has waited no longer does, unless that is empty again. */
static void set_claim(Work *work, LoadClaim *claim, const Trip *trip, const char *digest)
{
    if (claim->digest && !*claim->digest)
        work_close_case(work, str_of(case_key(trip, work->arena)),
                        "The trip no longer waits for its load's id");
    claim->digest = digest;
    if (digest)
        db_exec(work->tx,
                "INSERT INTO trip_loads VALUES (:flow, :trip, :digest, :id) ON CONFLICT (flow, trip) DO "
                "UPDATE SET digest = :digest",
                work->flow, PARAM(trip, trip->key), digest, PARAM(id, load_id(trip, work->arena)));
    else
        db_exec(work->tx, "DELETE FROM trip_loads WHERE flow = :flow AND trip = :trip", work->flow,
                PARAM(trip, trip->key));
}

static void send_load(Work *work, const Trip *trip, const char *text)
{
    int64_t cause = trip->message;
    work_send(work, &(Output){.name = "load.json",
                              .causes = {&cause, 1},
                              .body = str_of(text),
                              .media_type = MEDIA_TYPE_JSON,
                              .flow = trips_settings(work)->loads_to});
}

static void put_load(Work *work, LoadClaim *claim, const Trip *trip)
{
    const TripHeading *heading = &trip->heading;
    json_auto_t *load = json_pack("{ss ss ss ss% so}", "id", load_id(trip, work->arena), "driver",
                                  heading->driver, "vehicle", heading->vehicle, "date", heading->depart,
                                  strcspn(heading->depart, "T"), "jobs", jobs_of(trip, work->arena));
    const char *text = json_indented(load, work->arena);
    const char *source = arena_printf(work->arena, "%s\n%s", trips_settings(work)->loads_to, text);
    const char *digest =
        arena_own(work->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1), g_free);
    if (g_strcmp0(digest, claim->digest) == 0)
        return;
    set_claim(work, claim, trip, digest);
    send_load(work, trip, text);
}

static void delete_load(Work *work, LoadClaim *claim, const Trip *trip)
{
    if (is_held(claim)) {
        json_auto_t *load = json_pack("{ss sb}", "id", load_id(trip, work->arena), "deleted", true);
        send_load(work, trip, json_indented(load, work->arena));
    }
    if (claim->digest)
        set_claim(work, claim, trip, NULL);
}

static void refuse_load(Work *work, LoadClaim *claim, const Trip *trip, const LoadClaim *rival)
{
    Problems problems = {.arena = work->arena};
    const char *where =
        g_str_equal(rival->flow, work->flow) ? "" : arena_printf(work->arena, " in the flow %s", rival->flow);
    problem_add(&problems, &SAME_LOAD_ID, (Place){.field = "trip_id", .value = str_of(trip->heading.trip_id)},
                "It would be the load %s, which is that of trip %s%s.", load_id(trip, work->arena),
                rival->trip, where);
    if (!claim->digest)
        set_claim(work, claim, trip, "");
    cases_open(work, trip, case_key(trip, work->arena), &problems);
}

/* Gives an id that has come free to a trip of this flow that waits for it. */
static void pass_on(Work *work, LoadClaims *claims)
{
    for (LoadClaim *claim = claims->items; claim < claims->items + claims->n; claim++) {
        if (!claim->digest || *claim->digest || !g_str_equal(claim->flow, work->flow))
            continue;
        Board board = board_new(work->arena);
        const Trip *trip = stored_trip(work, &board, claim->trip);
        if (trip && is_load(trip) && !rival_of(claims, trip))
            put_load(work, claim, trip);
    }
}

void loads_hand_over(Work *work, const Trips *trips)
{
    if (!work_feeds(work, trips_settings(work)->loads_to))
        return;
    Handing self = {.work = work, .claims = arena_table(work->arena)};
    read_claims(&self, trips);
    for (size_t i = 0; i < trips->n; i++) {
        const Trip *trip = trips->items[i];
        LoadClaims *claims = claims_of(&self, load_id(trip, work->arena));
        LoadClaim *claim = own_claim(work, claims, trip);
        const LoadClaim *rival = is_held(claim) ? NULL : rival_of(claims, trip);
        if (!is_load(trip)) {
            delete_load(work, claim, trip);
            pass_on(work, claims);
        } else if (rival) {
            refuse_load(work, claim, trip, rival);
        } else {
            put_load(work, claim, trip);
        }
    }
}
