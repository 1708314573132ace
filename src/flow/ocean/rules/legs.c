#include "flow/ocean/rules/legs.h"

#include "base/parallel.h"
#include "base/radix.h"

#include <stdatomic.h>

/* Containers fall into ranges that are small enough to be sorted and paired within a core's cache. */
enum { MOVES_A_RANGE = 8192, SAMPLES_A_RANGE = 8, MAX_RANGES = 1024 };

typedef struct {
    Keyed *moves;
    size_t n;
    LegRun run;
    History history;
} Range;

typedef struct {
    const Ledger *ledger;
    uint64_t *bounds; /* The least container of each range. */
    Range *ranges;
    size_t n_ranges;
    uint16_t **range_of; /* For each move of each batch. */
    size_t **places;     /* For each batch and range: how many moves; and then where they go. */
    size_t n_moves;
    Leg *pool; /* With room for a leg for each move. */
    atomic_size_t n_legs;
} Pairing;

static Move *move_at(const FactBatch *batch, size_t i)
{
    return &g_array_index(batch->moves, Move, i);
}

static void pair_moves(Range *range, const Move *moves, size_t n)
{
    for (const Move *move = moves, *end = moves + n; move < end; move++) {
        if (move->kind != LOAD && move->kind != DISCHARGE)
            continue;
        Leg *leg = &range->run.items[range->run.n++];
        *leg = (Leg){0};
        leg->moves[move->kind == DISCHARGE] = *move;
        const Move *next = move + 1 < end ? move + 1 : NULL;
        if (move->kind == DISCHARGE)
            leg->moves[DESTINATION].fault = NO_LOAD;
        else if (next && next->kind == DISCHARGE && next->vessel == move->vessel)
            leg->moves[DESTINATION] = *++move;
        else if (next)
            leg->moves[ORIGIN].fault = NO_DISCHARGE;
    }
}

static void pair_range(void *user, size_t r, size_t worker G_GNUC_UNUSED)
{
    enum { AHEAD = 16 };
    Pairing *self = user;
    Range *range = &self->ranges[r];
    radix_sort(range->moves, range->n);
    g_autofree Leg *made = range->run.items = g_new(Leg, range->n);
    g_autofree Move *moves = g_new(Move, range->n);
    History *history = &range->history;
    history->moves = moves;
    for (size_t from = 0, to = 0; from < range->n; from = to) {
        for (; to < range->n && range->moves[to].key == range->moves[from].key; to++) {
            prefetch(range->moves[MIN(to + AHEAD, range->n - 1)].item, sizeof(Move));
            moves[to - from] = *(const Move *)range->moves[to].item;
        }
        history->n = to - from;
        history_settle(history);
        pair_moves(range, moves, history->n);
    }
    range->run.items = self->pool + atomic_fetch_add(&self->n_legs, range->run.n);
    if (range->run.n > 0)
        memcpy(range->run.items, made, range->run.n * sizeof(Leg));
}

static void choose_bounds(Pairing *self, Arena *arena)
{
    size_t n_samples = self->n_ranges * SAMPLES_A_RANGE, n = 0, step = self->n_moves / n_samples + 1;
    Keyed *samples = arena_make(arena, Keyed, n_samples);
    for (size_t b = 0, i = 0; b < self->ledger->n; i -= self->ledger->items[b++]->moves->len)
        for (; i < self->ledger->items[b]->moves->len; i += step)
            samples[n++].key = move_at(self->ledger->items[b], i)->container;
    radix_sort(samples, n);
    self->bounds = arena_make(arena, uint64_t, self->n_ranges);
    for (size_t r = 1; r < self->n_ranges; r++)
        self->bounds[r] = samples[r * n / self->n_ranges].key;
}

/* Times become UTC here, while a batch's few sites are still in the cache. */
static void count_batch(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const Pairing *self = user;
    const FactBatch *batch = self->ledger->items[b];
    for (size_t i = 0; i < batch->moves->len; i++) {
        Move *move = move_at(batch, i);
        move->time = (uint32_t)where_time(move->where, (Moment){move->time, move->is_utc});
        move->vessel = (uint32_t)move->where->lane->vessel->number;
        size_t r = 0;
        for (size_t step = self->n_ranges / 2; step > 0; step /= 2)
            r += step * (self->bounds[r + step] <= move->container);
        self->range_of[b][i] = (uint16_t)r;
        self->places[b][r]++;
    }
}

static void deal_batch(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const Pairing *self = user;
    const FactBatch *batch = self->ledger->items[b];
    for (size_t i = 0; i < batch->moves->len; i++) {
        size_t r = self->range_of[b][i];
        self->ranges[r].moves[self->places[b][r]++] =
            (Keyed){move_at(batch, i)->container, move_at(batch, i)};
    }
}

static void deal_into_ranges(Pairing *self, Arena *scratch)
{
    const Ledger *ledger = self->ledger;
    for (size_t b = 0; b < ledger->n; b++)
        self->n_moves += ledger->items[b]->moves->len;
    for (self->n_ranges = 1; self->n_ranges * MOVES_A_RANGE < self->n_moves && self->n_ranges < MAX_RANGES;)
        self->n_ranges *= 2;
    choose_bounds(self, scratch);
    self->ranges = arena_make(scratch, Range, self->n_ranges);
    self->range_of = arena_make(scratch, uint16_t *, ledger->n);
    self->places = arena_make(scratch, size_t *, ledger->n);
    for (size_t b = 0; b < ledger->n; b++) {
        self->range_of[b] = arena_make(scratch, uint16_t, ledger->items[b]->moves->len);
        self->places[b] = arena_make(scratch, size_t, self->n_ranges);
    }
    parallel_for(ledger->n, count_batch, self);
    Keyed *room = arena_reserve(scratch, self->n_moves * sizeof(Keyed));
    for (size_t r = 0; r < self->n_ranges; room += self->ranges[r++].n) {
        Range *range = &self->ranges[r];
        for (size_t b = 0; b < ledger->n; b++) {
            size_t count = self->places[b][r];
            self->places[b][r] = range->n;
            range->n += count;
        }
        range->moves = room;
    }
    parallel_for(ledger->n, deal_batch, self);
}

/* Whether these have any effect is known without looking at a container. */
static void add_sweeps_in_vain(Legs *legs, const World *world)
{
    for (size_t i = 0; i < world->reports.all.n; i++) {
        const Report *report = world->reports.all.items[i];
        if (report_is_sweeping(report) && report_lacks_original(report))
            list_add(world->arena, &legs->unapplied, (Unapplied){report->fact, UNAPPLIED_NO_REPORT});
    }
}

static void gather(Legs *legs, const Range *range, World *world)
{
    Arena *arena = world->arena;
    const History *history = &range->history;
    list_add(arena, &legs->runs, range->run);
    for (size_t i = 0; i < history->left_out->len; i++)
        list_add(arena, &legs->left_out, g_array_index(history->left_out, Move, i));
    for (size_t i = 0; i < history->unapplied->len; i++)
        list_add(arena, &legs->unapplied, g_array_index(history->unapplied, Unapplied, i));
    for (size_t i = 0; history->trespasses && i < history->trespasses->len; i++)
        list_add(arena, &world->trespasses, g_array_index(history->trespasses, Trespass, i));
    if (history->next_move)
        note_waiting(&legs->next_move, history->next_move);
}

static History history_new(World *world, int64_t as_of, bool explains, Arena *scratch)
{
    History history = {.repeat_within = world->rules->repeat_within,
                       .as_of = as_of,
                       .explains = explains,
                       .left_out = arena_array(scratch, sizeof(Move)),
                       .unapplied = arena_array(scratch, sizeof(Unapplied))};
    if (world->has_partners) {
        history.arena = arena_own(world->arena, arena_new_small(), (GDestroyNotify)arena_free);
        history.trespasses = arena_array(scratch, sizeof(Trespass));
        history.repeats = arena_array(scratch, sizeof(Trespass));
    }
    return history;
}

Legs legs_make(World *world, const Ledger *ledger, int64_t as_of, bool explains)
{
    Legs legs = {0};
    legs_add_deltas(&legs, world, ledger, as_of);
    add_sweeps_in_vain(&legs, world);
    g_autoptr(Arena) scratch = arena_new();
    Pairing self = {.ledger = ledger};
    deal_into_ranges(&self, scratch);
    for (size_t r = 0; r < self.n_ranges; r++)
        self.ranges[r].history = history_new(world, as_of, explains, scratch);
    self.pool = arena_reserve(world->arena, self.n_moves * sizeof(Leg));
    parallel_for(self.n_ranges, pair_range, &self);
    for (size_t r = 0; r < self.n_ranges; r++)
        gather(&legs, &self.ranges[r], world);
    for (size_t b = 0; b < ledger->n; b++)
        g_free(g_array_steal(ledger->items[b]->moves, NULL));
    return legs;
}
