#include "flow/trips/hub/copies.h"

#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/claims.h"

#define SELECT_TRIPS "SELECT key, schedule, trip_id, depart, sent FROM trips WHERE flow = :flow AND "

/* A trip, as one side is to have it. */
typedef struct {
    Claimant claimant; /* Its editions have the side's order numbers. */
    Rendering rendering;
} CopyTrip;

typedef struct {
    Work *work; /* Its arena ends with the writing. */
    Renderer renderer;
    const char *now;
    GHashTable *lags; /* The packed edition that the side has, by the key of each trip for which it lags. */
    GHashTable *entries; /* By their trips' keys. */
    GHashTable *trips;   /* The CopyTrips, by their keys. */
    Claimants claimants;
} CopyWriting;

static void read_lags(CopyWriting *self, const char *partner)
{
    Rows rows =
        db_query(self->work->tx, "SELECT trip, sent FROM trip_lags WHERE flow = :flow AND partner = :partner",
                 self->work->flow, partner);
    for (const char *trip, *sent; rows_next(&rows, &trip, &sent);)
        g_hash_table_insert(self->lags, (void *)trip, (void *)sent);
}

static Edition unpack_for_side(const CopyWriting *self, Str packed)
{
    Edition edition = edition_unpack(packed, self->work->arena);
    return edition_renumbered(&self->renderer, &edition);
}

static Rendering render_edition(const CopyWriting *self, const Trip *trip, Edition edition)
{
    if (edition.drops.n == 0)
        return trip_render_empty(&self->renderer, trip, self->now);
    return trip_render_edition(&self->renderer, trip, edition);
}

/* `sent` is the edition that the flow's own file gives it, or last gave it. */
static void add_trip(CopyWriting *self, const Trip *trip, Str sent)
{
    Arena *arena = self->work->arena;
    const FileEntry *entry = g_hash_table_lookup(self->entries, trip->key);
    const char *lag = g_hash_table_lookup(self->lags, trip->key);
    Str had = entry ? entry->had : sent;
    CopyTrip *copied = arena_make(arena, CopyTrip, 1);
    Claimant *claimant = &copied->claimant;
    *claimant = (Claimant){.trip = trip,
                           .wanted = unpack_for_side(self, sent),
                           .sent = unpack_for_side(self, lag ? str_of(lag) : had),
                           .is_due = entry != NULL};
    claimant->remaining = edition_remaining_in(&claimant->sent, &claimant->wanted, arena);
    if (entry) {
        copied->rendering = render_edition(self, trip, claimant->wanted);
        claimant->is_sound = copied->rendering.problems.errors == 0;
    }
    g_hash_table_insert(self->trips, (void *)trip->key, copied);
    list_add(arena, &self->claimants, claimant);
}

static void add_trips(CopyWriting *self, Rows rows)
{
    Trip *trip = arena_make(self->work->arena, Trip, rows.n + 1);
    for (Str sent; rows_next(&rows, &trip->key, &trip->heading.schedule, &trip->heading.trip_id,
                             &trip->heading.depart, &sent);
         trip++)
        if (!g_hash_table_contains(self->trips, trip->key))
            add_trip(self, trip, sent);
}

/* Order numbers that differ in the flow's own file may be one in a narrower field. */
static void settle_numbers(CopyWriting *self)
{
    Work *work = self->work;
    const TripRules *rules = self->renderer.rules;
    if (rules->reference_length >= trips_settings(work)->rules.reference_length)
        return;
    add_trips(self, db_query(work->tx, SELECT_TRIPS "depart > :horizon AND unindexed_text(sent) <> ''",
                             work->flow, PARAM(horizon, claims_horizon(rules, work->now, work->arena))));
    claims_settle(&self->renderer, &self->claimants, work->now);
}

/* Appends the trip to `text`, or what can be said in its place. `arena` is for what goes into `copy`. */
static void write_trip(const CopyWriting *self, const FileEntry *entry, GString *text, Copy *copy,
                       Arena *arena)
{
    const CopyTrip *copied = g_hash_table_lookup(self->trips, entry->trip);
    const Claimant *claimant = &copied->claimant;
    const Problems *faults = claimant->is_sound ? &claimant->objections : &copied->rendering.problems;
    bool lacks_nothing = claimant->wanted.drops.n == 0 && claimant->sent.drops.n == 0;
    if (faults->errors == 0 || lacks_nothing) {
        string_append(text, copied->rendering.text);
        if (g_hash_table_contains(self->lags, entry->trip))
            list_add(arena, &copy->caught_up, str_of(entry->trip));
        return;
    }

    Str remainder = {0};
    if (claimant->remaining.drops.n < claimant->sent.drops.n)
        remainder = render_edition(self, claimant->trip, claimant->remaining).text;
    string_append(text, remainder);
    CopyLag lag = {.entry = entry,
                   .problems.arena = arena,
                   .kept = edition_pack(remainder.n > 0 ? &claimant->remaining : &claimant->sent, arena)};
    for (size_t i = 0; i < faults->n; i++)
        problem_copy(&lag.problems, &faults->items[i]);
    list_add(arena, &copy->lags, lag);
}

Str copies_write(Work *work, const Side *side, const FileEntries *entries, Copy *copy)
{
    g_autoptr(Arena) scratch = arena_new();
    Work writing = *work;
    writing.arena = scratch;
    Arena *lasting = tx_swap_arena(work->tx, scratch);
    const TripRules *rules = &trips_settings_of(side)->rules;
    CopyWriting self = {.work = &writing,
                        .renderer = {.rules = rules, .arena = scratch},
                        .now = depart_at(work->now, rules->time_zone, scratch),
                        .lags = arena_table(scratch),
                        .entries = arena_table(scratch),
                        .trips = arena_table(scratch)};
    Strs keys = {0};
    for (size_t i = 0; i < entries->n; i++) {
        g_hash_table_insert(self.entries, (void *)entries->items[i].trip, &entries->items[i]);
        list_add(scratch, &keys, str_of(entries->items[i].trip));
    }
    read_lags(&self, side_partner(side));
    add_trips(&self, db_query(work->tx, SELECT_TRIPS "key IN :keys", work->flow, db_texts(&keys)));
    settle_numbers(&self);

    GString *text = arena_string(work->arena);
    for (size_t i = 0; i < entries->n && !tx_failed(work->tx); i++)
        write_trip(&self, &entries->items[i], text, copy, work->arena);
    tx_swap_arena(work->tx, lasting);
    return str_of_string(text);
}

static Str case_key(const char *trip, const char *partner, Arena *arena)
{
    return cases_key(&(Trip){.key = trip}, arena_printf(arena, CASE_OF_COPY "%s", partner), arena);
}

static void save_lag(Work *work, const char *partner, int64_t round, const CopyLag *lag, const Trip *trip)
{
    Problems problems = {.arena = work->arena};
    for (size_t i = 0; i < lag->problems.n; i++) {
        Problem problem = lag->problems.items[i];
        problem.message =
            arena_printf(work->arena, "The copy for %s lacks this trip. %s", partner, problem.message);
        problem_copy(&problems, &problem);
    }
    cases_open(work, trip, case_key(trip->key, partner, work->arena), &problems);
    db_exec(work->tx,
            "INSERT INTO trip_lags VALUES (:flow, :partner, :trip, :sent) "
            "ON CONFLICT (flow, partner, trip) DO UPDATE SET sent = :sent",
            work->flow, partner, PARAM(trip, trip->key), PARAM(sent, lag->kept));
    db_exec(work->tx,
            "UPDATE trip_records SET outcome = :failed, trimmed = 1, partly = 1, cause = :cause "
            "WHERE flow = :flow AND round = :round AND id = :id AND trimmed = 0",
            PARAM(failed, (int)OUTCOME_FAILED), PARAM(cause, problems_cause(&problems, work->arena)),
            work->flow, round, PARAM(id, lag->entry->record));
}

void copies_save(Work *work, const Side *side, int64_t round, const Copy *copy)
{
    const char *partner = side_partner(side);
    for (size_t i = 0; i < copy->caught_up.n; i++) {
        const char *trip = copy->caught_up.items[i].p;
        db_exec(work->tx, "DELETE FROM trip_lags WHERE flow = :flow AND partner = :partner AND trip = :trip",
                work->flow, partner, trip);
        work_close_case(work, case_key(trip, partner, work->arena), "The copy no longer lacks the trip");
    }
    if (copy->lags.n == 0)
        return;

    Strs keys = {0};
    for (size_t i = 0; i < copy->lags.n; i++)
        list_add(work->arena, &keys, str_of(copy->lags.items[i].entry->trip));
    Board board = board_new(work->arena);
    stored_load_trips(work, &board, &keys);
    for (size_t i = 0; i < copy->lags.n && !tx_failed(work->tx); i++)
        save_lag(work, partner, round, &copy->lags.items[i], board_trip(&board, keys.items[i].p));
}
