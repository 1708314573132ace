#include "flow/trips/hub/loads.h"

#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/lineup.h"
#include "format/json/values.h"

static const ProblemDef SAME_LOAD_ID = {
    "same-load-id", "Its driver gets nothing until that trip is deleted, or this one has another id."};

/* A trip that has a load's id, or waits for it. */
typedef struct {
    const char *flow, *trip, *depot;
    const char *digest; /* Of the load as last handed over. Empty while it waits, and NULL once it is gone. */
    const char *partner; /* Whose it was then. */
} LoadClaim;

typedef LIST_OF(LoadClaim) LoadClaims;

typedef struct {
    Work *work;
    Board *board;
    GHashTable *claims;  /* The LoadClaims of each id. */
    GHashTable *pending; /* The board's Trips that have yet to be handed over. */
} Handing;

/* Whether the order has come from a trip whose load still has it. */
static bool is_on_other_load(const Handing *self, const Trip *trip, const Order *order)
{
    const char *key = trip_key(trip->heading.schedule, order->oms_ref, self->work->arena);
    const Placing *placing = g_hash_table_lookup(self->board->placings, key);
    return placing && g_hash_table_contains(self->pending, placing->was_on);
}

/* The owners of the trip's orders, by `oms_ref`, where they differ from the trip's. */
static GHashTable *other_owners(const Trip *trip, Arena *arena)
{
    GHashTable *owners = arena_table(arena);
    for (const GList *link = trip->orders.head; link; link = link->next) {
        const Placing *placing = link->data;
        if (g_strcmp0(placing->owner, trip->owner) != 0)
            g_hash_table_insert(owners, (void *)placing->now.order.oms_ref, (void *)placing->owner);
    }
    return owners;
}

static json_t *jobs_of(const Handing *self, const Trip *trip)
{
    json_t *jobs = json_array();
    Orders orders = trip_orders(trip, self->work->arena);
    GHashTable *owners = other_owners(trip, self->work->arena);
    for (size_t i = 0; i < orders.n; i++) {
        const Order *order = orders.items[i];
        if (is_on_other_load(self, trip, order))
            continue;
        json_array_append_new(jobs, json_pack("{ss ss sI ss ss ss ss ss*}", "id", order->oms_ref, "type", "D",
                                              "sequence", (json_int_t)g_ascii_strtoll(order->stop, NULL, 10),
                                              "name", order->name, "address", order->address, "phone",
                                              order->phone, "instructions", order->instructions, "owner",
                                              g_hash_table_lookup(owners, order->oms_ref)));
    }
    return jobs;
}

static const char *load_id(const Trip *trip, Arena *arena)
{
    return arena_printf(arena, "%s-%s", trip->heading.schedule, trip->heading.trip_id);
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
        "SELECT l.load_id, l.flow, l.trip, t.owning_depot, l.digest, l.partner "
        "FROM trip_loads l CROSS JOIN trips t WHERE l.load_id IN :ids AND t.flow = l.flow AND t.key = l.trip "
        "AND unindexed_text(l.flow) IN (SELECT flow FROM trip_flows WHERE loads_to = :next)",
        db_texts(&ids), PARAM(next, trips_settings(work)->loads_to));
    LoadClaim claim;
    for (const char *id;
         rows_next(&rows, &id, &claim.flow, &claim.trip, &claim.depot, &claim.digest, &claim.partner);) {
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
        work_close_case(work, cases_key(trip, CASE_OF_LOAD, work->arena),
                        "The trip no longer waits for its load's id");
    claim->digest = digest;
    claim->partner = owner_partner(trip->owner);
    if (digest)
        db_exec(work->tx,
                "INSERT INTO trip_loads VALUES (:flow, :trip, :digest, :id, :partner) "
                "ON CONFLICT (flow, trip) DO UPDATE SET digest = :digest, partner = :partner",
                work->flow, PARAM(trip, trip->key), digest, claim->partner,
                PARAM(id, load_id(trip, work->arena)));
    else
        db_exec(work->tx, "DELETE FROM trip_loads WHERE flow = :flow AND trip = :trip", work->flow,
                PARAM(trip, trip->key));
}

/* It has the rights of the partner as whose the other flow knows the load, whoever has changed the trip. */
static void send_load(Work *work, const LoadClaim *claim, const Trip *trip, const char *text)
{
    int64_t cause = trip->message;
    work_send(work, &(Output){.name = "load.json",
                              .causes = {&cause, 1},
                              .body = str_of(text),
                              .media_type = MEDIA_TYPE_JSON,
                              .owner = claim->partner,
                              .is_given = trip->is_given,
                              .flow = trips_settings(work)->loads_to});
}

static void put_load(const Handing *self, LoadClaim *claim, const Trip *trip)
{
    Work *work = self->work;
    const TripHeading *heading = &trip->heading;
    json_auto_t *load = json_pack("{ss ss ss ss% so}", "id", load_id(trip, work->arena), "driver",
                                  heading->driver, "vehicle", heading->vehicle, "date", heading->depart,
                                  strcspn(heading->depart, "T"), "jobs", jobs_of(self, trip));
    const char *text = json_indented(load, work->arena);
    const char *source = arena_printf(work->arena, "%s\n%s", trips_settings(work)->loads_to, text);
    const char *digest =
        arena_own(work->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1), g_free);
    if (g_strcmp0(digest, claim->digest) == 0 && g_strcmp0(owner_partner(trip->owner), claim->partner) == 0)
        return;
    set_claim(work, claim, trip, digest);
    send_load(work, claim, trip, text);
}

static void delete_load(Work *work, LoadClaim *claim, const Trip *trip)
{
    if (is_held(claim)) {
        json_auto_t *load = json_pack("{ss sb}", "id", load_id(trip, work->arena), "deleted", true);
        send_load(work, claim, trip, json_indented(load, work->arena));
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
    cases_open(work, trip, cases_key(trip, CASE_OF_LOAD, work->arena), &problems);
}

/* Gives an id that has come free to a trip of this flow that waits for it. */
static void pass_on(const Handing *self, LoadClaims *claims)
{
    Work *work = self->work;
    for (LoadClaim *claim = claims->items; claim < claims->items + claims->n; claim++) {
        if (!claim->digest || *claim->digest || !g_str_equal(claim->flow, work->flow))
            continue;
        Board board = board_new(work->arena);
        const Trip *trip = stored_trip(work, &board, claim->trip);
        if (trip && is_load(trip) && !rival_of(claims, trip))
            put_load(self, claim, trip);
    }
}

static void hand_over(Handing *self, const Trip *trip)
{
    Work *work = self->work;
    LoadClaims *claims = claims_of(self, load_id(trip, work->arena));
    LoadClaim *claim = own_claim(work, claims, trip);
    const LoadClaim *rival = is_held(claim) ? NULL : rival_of(claims, trip);
    if (!is_load(trip)) {
        delete_load(work, claim, trip);
        pass_on(self, claims);
    } else if (rival) {
        refuse_load(work, claim, trip, rival);
    } else {
        put_load(self, claim, trip);
    }
}

static bool awaits_order(const Handing *self, const Trip *trip)
{
    for (const GList *link = trip->orders.head; link; link = link->next)
        if (g_hash_table_contains(self->pending, ((const Placing *)link->data)->was_on))
            return true;
    return false;
}

/* The other flow raises an alert for a job that is on two loads, even for a moment. So a trip that has lost
 * an order goes before the one that has it. Where moves form a circle, a trip goes twice: first without the
 * orders that another load still has. */
void loads_hand_over(Work *work, Board *board)
{
    if (!work_feeds(work, trips_settings(work)->loads_to))
        return;
    Arena *arena = work->arena;
    Handing self = {.work = work, .board = board, .claims = arena_table(arena)};
    self.pending = arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    Trips trips = lineup_touched(board), incomplete = {0};
    read_claims(&self, &trips);
    for (size_t i = 0; i < trips.n; i++)
        g_hash_table_add(self.pending, trips.items[i]);

    for (size_t i = 0; i < trips.n; i++) {
        g_hash_table_remove(self.pending, trips.items[i]);
        hand_over(&self, trips.items[i]);
        if (awaits_order(&self, trips.items[i]))
            list_add(arena, &incomplete, trips.items[i]);
    }
    for (size_t i = 0; i < incomplete.n; i++)
        hand_over(&self, incomplete.items[i]);
}
