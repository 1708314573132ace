#include "flow/ocean/legs.h"

#include "base/parallel.h"
#include "base/radix.h"

#include <stdatomic.h>

/* Containers fall into ranges that are small enough to be sorted and paired within a core's cache. */
enum { MOVES_A_RANGE = 8192, SAMPLES_A_RANGE = 8, MAX_RANGES = 1024 };

typedef struct {
    Keyed *moves;
    size_t n;
    LegRun run;
    GArray *late;
    int64_t next_move;
} Range;

typedef struct {
    const OceanRules *rules;
    const Ledger *ledger;
    int64_t as_of;
    uint64_t *bounds; /* The least container of each range. */
    Range *ranges;
    size_t n_ranges;
    uint16_t **range_of; /* For each move of each book. */
    size_t **places;     /* For each book and range: how many moves; and then where they go. */
    size_t n_moves;
    Leg *pool; /* With room for a leg for each move. */
    atomic_size_t n_legs;
} Pairing;

static Move *move_at(const Book *book, size_t i)
{
    return &g_array_index(book->moves, Move, i);
}

/* One container */

#define RETURN_UNLESS_EQUAL(a, b)                                                                            \
    if ((a) != (b))                                                                                          \
    return (a) < (b) ? -1 : 1

/* What a move says decides before where it stands does, so that shuffling changes nothing. */
static int by_time(const void *a, const void *b)
{
    const Move *x = a, *y = b;
    RETURN_UNLESS_EQUAL(x->time, y->time);
    RETURN_UNLESS_EQUAL(x->kind, y->kind);
    RETURN_UNLESS_EQUAL(x->whole_day, y->whole_day);
    RETURN_UNLESS_EQUAL(x->where->hash, y->where->hash);
    RETURN_UNLESS_EQUAL(x->goods->hash, y->goods->hash);
    RETURN_UNLESS_EQUAL(x->goods->source->floor, y->goods->source->floor);
    int order = strcmp(x->goods->source->file, y->goods->source->file);
    RETURN_UNLESS_EQUAL(order, 0);
    RETURN_UNLESS_EQUAL(move_line(x), move_line(y));
    return 0;
}

static void put_in_order(Move *moves, size_t n)
{
    size_t sorted = 1;
    while (sorted < n && by_time(&moves[sorted - 1], &moves[sorted]) <= 0)
        sorted++;
    if (sorted < n)
        qsort(moves, n, sizeof *moves, by_time);
}

static int64_t change_rank(const Move *move)
{
    return move->goods->event ? 0 : move->goods->changed_at;
}

/* Returns how many are left. */
static size_t merge_repeats(Move *moves, size_t n, int64_t within)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
        const Move *first = &moves[i];
        if (first->kind == MOVE_NONE)
            continue;
        Move standing = *first;
        bool cancelled = first->goods->cancelled;
        for (Move *other = &moves[i + 1]; other < moves + n && other->time - first->time <= within; other++) {
            if (other->kind != first->kind || other->where->lane != first->where->lane)
                continue;
            cancelled |= other->goods->cancelled;
            standing = change_rank(other) > change_rank(&standing) ? *other : standing;
            other->kind = MOVE_NONE;
        }
        if (!cancelled)
            moves[kept++] = standing;
    }
    put_in_order(moves, kept);
    return kept;
}

/* A move with a date alone ties with all of that day's in its pool. And a box is loaded before it is carried.
 */
static bool goes_before(const Move *other, const Move *dated)
{
    if (other->where->site->pool == dated->where->site->pool)
        return other->kind < dated->kind;
    return dated->kind == DISCHARGE && other->kind == LOAD && other->vessel == dated->vessel &&
           !other->whole_day;
}

/* Until now such moves have stood at the start of their days. */
static void place_whole_days(Move *moves, size_t n)
{
    for (size_t i = n; i-- > 0;) {
        if (!moves[i].whole_day)
            continue;
        Move dated = moves[i];
        size_t place = i;
        for (size_t j = i + 1; j < n && moves[j].time < dated.time + DAY_SECONDS; j++)
            place = goes_before(&moves[j], &dated) ? j : place;
        memmove(moves + i, moves + i + 1, (place - i) * sizeof *moves);
        moves[place] = dated;
    }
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

/* Whether it came after the seal, and lies before it or amends a move that does. A change that took a sealed
 * load past the seal would count it again. */
static bool is_late(const Move *move, const Keyed *found, size_t n_found, int64_t within)
{
    const Goods *goods = move->goods;
    int64_t floor = goods->source->floor;
    for (size_t i = 0; floor > 0 && (goods->changed_at || goods->cancelled) && i < n_found; i++) {
        const Move *old = found[i].item;
        if (old->time < floor && old->time >= old->goods->source->floor &&
            (goods->event ? old->goods->event == goods->event
                          : old->kind == move->kind && old->where->lane == move->where->lane &&
                                move->time <= old->time + within))
            return true;
    }
    return move->time < floor;
}

static void take_container(const Pairing *self, Range *range, const Keyed *found, size_t n_found, Move *moves)
{
    size_t n = 0;
    for (size_t i = 0; i < n_found; i++) {
        Move move = *(const Move *)found[i].item;
        if (is_late(&move, found, n_found, self->rules->repeat_within))
            g_array_append_val(range->late, move);
        else if (!move.goods->withdrawn)
            moves[n++] = move;
    }
    put_in_order(moves, n);
    n = merge_repeats(moves, n, self->rules->repeat_within);
    while (n > 0 && moves[n - 1].time > self->as_of)
        legs_note_waiting(&range->next_move, moves[--n].time);
    place_whole_days(moves, n);
    pair_moves(range, moves, n);
}

/* Ranges */

static void pair_range(void *user, size_t r, size_t worker G_GNUC_UNUSED)
{
    enum { AHEAD = 16 };
    Pairing *self = user;
    Range *range = &self->ranges[r];
    radix_sort(range->moves, range->n);
    g_autofree Leg *made = range->run.items = g_new(Leg, range->n);
    g_autofree Move *scratch = g_new(Move, range->n);
    for (size_t from = 0, to = 0; from < range->n; from = to) {
        for (; to < range->n && range->moves[to].key == range->moves[from].key; to++)
            prefetch(range->moves[MIN(to + AHEAD, range->n - 1)].item, sizeof(Move));
        take_container(self, range, range->moves + from, to - from, scratch);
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

/* Times become UTC here, while a book's few sites are still in the cache. */
static void count_book(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const Pairing *self = user;
    const Book *book = self->ledger->items[b];
    for (size_t i = 0; i < book->moves->len; i++) {
        Move *move = move_at(book, i);
        move->time = (uint32_t)site_span(move->where->site, (Moment){move->time, move->is_utc}).from;
        move->vessel = (uint32_t)move->where->lane->vessel->number;
        size_t r = 0;
        for (size_t step = self->n_ranges / 2; step > 0; step /= 2)
            r += step * (self->bounds[r + step] <= move->container);
        self->range_of[b][i] = (uint16_t)r;
        self->places[b][r]++;
    }
}

static void deal_book(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const Pairing *self = user;
    const Book *book = self->ledger->items[b];
    for (size_t i = 0; i < book->moves->len; i++) {
        size_t r = self->range_of[b][i];
        self->ranges[r].moves[self->places[b][r]++] = (Keyed){move_at(book, i)->container, move_at(book, i)};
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
    parallel_for(ledger->n, count_book, self);
    Keyed *room = arena_reserve(scratch, self->n_moves * sizeof(Keyed));
    for (size_t r = 0; r < self->n_ranges; room += self->ranges[r++].n) {
        Range *range = &self->ranges[r];
        for (size_t b = 0; b < ledger->n; b++) {
            size_t count = self->places[b][r];
            self->places[b][r] = range->n;
            range->n += count;
        }
        range->moves = room;
        range->late = arena_array(scratch, sizeof(Move));
    }
    parallel_for(ledger->n, deal_book, self);
}

Legs legs_make(World *world, const Ledger *ledger, int64_t as_of)
{
    Legs legs = {0};
    legs_add_deltas(&legs, world, ledger, as_of);
    g_autoptr(Arena) scratch = arena_new();
    Pairing self = {world->rules, ledger, as_of};
    deal_into_ranges(&self, scratch);
    self.pool = arena_reserve(world->arena, self.n_moves * sizeof(Leg));
    parallel_for(self.n_ranges, pair_range, &self);
    for (const Range *range = self.ranges; range < self.ranges + self.n_ranges; range++) {
        list_add(world->arena, &legs.runs, range->run);
        for (size_t i = 0; i < range->late->len; i++)
            list_add(world->arena, &legs.late, g_array_index(range->late, Move, i));
        if (range->next_move)
            legs_note_waiting(&legs.next_move, range->next_move);
    }
    for (size_t b = 0; b < ledger->n; b++)
        g_free(g_array_steal(ledger->items[b]->moves, NULL));
    return legs;
}
