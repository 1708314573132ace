#include "flow/trips/hub/turns.h"

#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"

enum { TRIPS_A_PAGE = 200, RECORDS_FORESEEN = 1000 };

typedef struct {
    Work *work;
    GHashTable *seen; /* The keys of the claimants' trips. */
    Claimants claimants;
} Contest;

static const StoredSending *sending_of(const Claimant *claimant)
{
    return claimant->trip->extra;
}

static Edition copy_edition(Edition edition, Arena *scratch, Arena *arena)
{
    return edition_unpack(edition_pack(&edition, scratch), arena);
}

/* Copies only what settling needs out of the renderer's arena, since a round may have any number of trips. */
static Claimant *claimant_new(const Renderer *renderer, Board *board, Trip *loaded, Arena *arena)
{
    Arena *scratch = renderer->arena;
    const StoredSending *sending = stored_sending(loaded, scratch);
    Trip *trip = arena_make(arena, Trip, 1);
    trip->key = arena_strdup(arena, loaded->key);
    trip->owner = loaded->owner ? arena_strdup(arena, loaded->owner) : NULL;
    trip->since = loaded->since;
    trip->heading = (TripHeading){.schedule = arena_strdup(arena, loaded->heading.schedule),
                                  .trip_id = arena_strdup(arena, loaded->heading.trip_id),
                                  .depart = arena_strdup(arena, loaded->heading.depart)};
    *stored_sending(trip, arena) = (StoredSending){.waits_for = arena_strdup(arena, sending->waits_for),
                                                   .waits_until = sending->waits_until};

    Edition wanted = trip_edition(renderer, loaded);
    Claimant *claimant = arena_make(arena, Claimant, 1);
    *claimant = (Claimant){.trip = trip,
                           .wanted = copy_edition(wanted, scratch, arena),
                           .sent = edition_unpack(sending->sent, arena),
                           .is_sound = true};
    for (size_t d = 0; d < wanted.drops.n; d++) {
        const char *key = trip_key(loaded->heading.schedule, wanted.drops.items[d].order->oms_ref, scratch);
        list_add(arena, &claimant->needed_since, board_placing(board, key)->since);
    }
    claimant->remaining = edition_remaining(&claimant->sent, loaded, arena);
    if (str_equal(sending->view, VIEW_FAILING))
        claimant->is_sound = trip_render_edition(renderer, loaded, wanted).problems.errors == 0;
    return claimant;
}

static void gather_page(Contest *self, const Strs *keys)
{
    g_autoptr(Arena) scratch = arena_new();
    Work work = *self->work;
    work.arena = scratch;
    Arena *lasting = tx_swap_arena(work.tx, scratch);
    Board board = board_new(scratch);
    stored_load_trips(&work, &board, keys);
    Renderer renderer = stored_renderer(&work, &board, NULL);
    for (size_t i = 0; i < keys->n; i++) {
        Claimant *claimant =
            claimant_new(&renderer, &board, board_trip(&board, keys->items[i].p), self->work->arena);
        claimant->is_confined = !side_may_change_all(flow_side(work.owner, claimant->trip->owner));
        list_add(self->work->arena, &self->claimants, claimant);
    }
    tx_swap_arena(work.tx, lasting);
}

/* Adds the trips of the keys that a query has given, but for those that it has already. */
static void gather(Contest *self, Rows rows)
{
    Strs keys = {0};
    for (const char *key; rows_next(&rows, &key);)
        if (g_hash_table_add(self->seen, (void *)key))
            list_add(self->work->arena, &keys, str_of(key));
    for (size_t from = 0; from < keys.n; from += TRIPS_A_PAGE)
        gather_page(self, &(Strs){keys.items + from, MIN(keys.n - from, TRIPS_A_PAGE)});
}

static void gather_namesakes(Contest *self, const char *horizon)
{
    Work *work = self->work;
    Strs ids = {0};
    for (size_t i = 0; i < self->claimants.n; i++)
        list_add(work->arena, &ids, str_of(self->claimants.items[i]->trip->heading.trip_id));
    gather(self, db_query(work->tx,
                          "SELECT key FROM trips WHERE flow = :flow AND trip_id IN :ids AND sent <> '' "
                          "UNION ALL SELECT key FROM trips WHERE flow = :flow AND trip_id IN :ids AND view "
                          "<> '' AND depart > :horizon",
                          work->flow, db_texts(&ids), horizon));
}

static void gather_holders_of_numbers(Contest *self, const char *horizon)
{
    Work *work = self->work;
    Strs numbers = {0};
    for (size_t i = 0; i < self->claimants.n; i++) {
        const Edition *wanted = &self->claimants.items[i]->wanted;
        for (size_t d = 0; d < wanted->drops.n; d++)
            list_add(work->arena, &numbers, str_of(wanted->drops.items[d].number));
    }
    gather(self, db_query(work->tx,
                          "SELECT t.key FROM trip_numbers n CROSS JOIN trips t WHERE n.flow = :flow "
                          "AND n.number IN :numbers AND t.flow = n.flow AND t.key = n.trip AND "
                          "unindexed_text(t.depart) > :horizon",
                          work->flow, db_texts(&numbers), horizon));
}

static const char *waits_for(const Claimant *claimant)
{
    const Problems *objections = &claimant->objections;
    return objections->errors > 0 ? problems_first_error(objections)->message : "";
}

/* Whether a trip that has no record in the round needs one. */
static bool has_news(const Claimant *claimant)
{
    const char *reason = waits_for(claimant);
    return claimant->goes || (*reason && !g_str_equal(reason, sending_of(claimant)->waits_for));
}

Turns turns_compute(Work *work)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const char *horizon = claims_horizon(rules, work->now, work->arena);
    Contest self = {.work = work, .seen = arena_table(work->arena)};
    gather(&self,
           db_query(work->tx,
                    "SELECT trip FROM trip_records WHERE flow = :flow AND round = :round AND outcome = 0",
                    work->flow, PARAM(round, records_rounds(work).open)));
    size_t n_in_round = self.claimants.n;
    gather(&self,
           db_query(work->tx,
                    "SELECT key FROM trips WHERE flow = :flow AND waits_until > 0 ORDER BY waits_until",
                    work->flow));

    /* One that has left while it waited is too late for the warehouse, and stays a case. */
    for (size_t i = 0; i < self.claimants.n; i++)
        self.claimants.items[i]->is_due =
            i < n_in_round || strcmp(self.claimants.items[i]->trip->heading.depart, horizon) > 0;
    gather_namesakes(&self, horizon);
    gather_holders_of_numbers(&self, horizon);
    claims_settle(&(Renderer){.rules = rules, .arena = work->arena}, &self.claimants, work->now);

    Turns turns = {
        .claimants = self.claimants, .n_in_round = n_in_round, .any_record = records_are_waiting(work)};
    for (size_t i = n_in_round; i < self.claimants.n; i++)
        turns.any_record |= has_news(self.claimants.items[i]);
    return turns;
}

/* No index has the numbers that are yet to be sent, so only the latest records are searched. */
static void gather_unsent_rivals(Contest *self)
{
    Work *work = self->work;
    size_t length = trips_settings(work)->rules.reference_length;
    Strs starts = {0};
    for (size_t i = 0; i < self->claimants.n; i++) {
        const Edition *wanted = &self->claimants.items[i]->wanted;
        for (size_t d = 0; d < wanted->drops.n; d++) {
            const char *reference = wanted->drops.items[d].order->external_ref;
            if (g_str_is_ascii(reference))
                list_add(work->arena, &starts, (Str){reference, MIN(strlen(reference), length)});
        }
    }
    gather(self,
           db_query(
               work->tx,
               "SELECT o.trip FROM (SELECT trip FROM trip_records WHERE flow = :flow AND round = " OPEN_ROUND
               " ORDER BY round DESC, id DESC LIMIT :n) r CROSS JOIN trip_orders o "
               "WHERE o.flow = :flow AND o.trip = r.trip "
               "AND substr(o.external_ref, 1, CAST(:length AS INTEGER)) IN :starts",
               work->flow, PARAM(n, RECORDS_FORESEEN), PARAM(length, (int)length), db_texts(&starts)));
}

Claimants turns_foresee(Work *work, const Strs *trips)
{
    const TripRules *rules = &trips_settings(work)->rules;
    const char *horizon = claims_horizon(rules, work->now, work->arena);
    Contest self = {.work = work, .seen = arena_table(work->arena)};
    gather(&self, db_query(work->tx, "SELECT key FROM trips WHERE flow = :flow AND key IN :trips", work->flow,
                           db_texts(trips)));
    size_t n_asked = self.claimants.n;
    gather_unsent_rivals(&self);
    for (size_t i = 0; i < self.claimants.n; i++)
        self.claimants.items[i]->is_due = true;
    gather_namesakes(&self, horizon);
    gather_holders_of_numbers(&self, horizon);
    claims_settle(&(Renderer){.rules = rules, .arena = work->arena}, &self.claimants, work->now);
    self.claimants.n = n_asked;
    return self.claimants;
}

#define OPEN_RECORD(assignment)                                                                              \
    "UPDATE trip_records SET " assignment " WHERE flow = :flow AND trip = :trip AND round = " OPEN_ROUND

static void note_on_record(Work *work, const Claimant *claimant)
{
    const char *key = claimant->trip->key;
    if (claimant->objections.errors > 0) {
        json_auto_t *problems = problems_to_json(&claimant->objections);
        const char *text = arena_own(work->arena, json_dumps(problems, JSON_COMPACT), free);
        db_exec(work->tx, OPEN_RECORD("objections = :text"), text, work->flow, PARAM(trip, key));
    } else if (claimant->rival && claimant->is_sound) {
        db_exec(work->tx, OPEN_RECORD("cause = :text"), PARAM(text, claimant_excuse(claimant, work->arena)),
                work->flow, PARAM(trip, key));
    }
}

static void save_wait(Work *work, const Claimant *claimant)
{
    const StoredSending *sending = sending_of(claimant);
    if (claimant->waits_until != sending->waits_until ||
        !g_str_equal(waits_for(claimant), sending->waits_for))
        db_exec(
            work->tx,
            "UPDATE trips SET waits_until = :until, waits_for = :reason WHERE flow = :flow AND key = :key",
            PARAM(until, claimant->waits_until), PARAM(reason, waits_for(claimant)), work->flow,
            claimant->trip->key);
}

/* The heir's entry in the file is what takes these orders from the warehouse. */
static void displace(Work *work, const Claimant *claimant)
{
    db_exec(work->tx, OPEN_RECORD("displaces = COALESCE(displaces, '') || :names"),
            PARAM(names, edition_names(&claimant->sent, claimant->trip, work->arena)), work->flow,
            PARAM(trip, claimant->heir->trip->key));
    stored_save_sent(work, claimant->trip, &claimant->sent, &(Edition){0});
}

void turns_publish(Work *work, const Turns *turns)
{
    const Claimants *claimants = &turns->claimants;
    for (size_t i = 0; i < claimants->n; i++) {
        const Claimant *claimant = claimants->items[i];
        bool is_in_round = i < turns->n_in_round;
        if (!is_in_round && has_news(claimant))
            records_add(work, claimant->trip->key, 0);
        if (is_in_round || has_news(claimant))
            note_on_record(work, claimant);
        save_wait(work, claimant);
    }
    for (size_t i = 0; i < claimants->n; i++)
        if (claimants->items[i]->heir && claimants->items[i]->sent.drops.n > 0)
            displace(work, claimants->items[i]);
}

/* 0 if no trip waits. */
static int64_t next_turn(Work *work)
{
    return db_number(
        work->tx,
        "SELECT waits_until FROM trips WHERE flow = :flow AND waits_until > 0 ORDER BY waits_until LIMIT 1",
        work->flow);
}

void turns_remind(Work *work)
{
    int64_t next = next_turn(work);
    if (next)
        work_remind(work, WAITING_TRIPS, MAX(next - work->now, 0));
}

void turns_review_soon(Work *work)
{
    if (next_turn(work))
        work_remind(work, WAITING_TRIPS, 0);
}
