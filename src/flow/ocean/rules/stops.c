/* How late a vessel runs, as its own moves show. A stop is a run of its moves in one pool. */
#include "base/radix.h"
#include "flow/ocean/rules/match.h"

enum { TIME_BITS = 32 };

typedef struct {
    const Keyed *moves; /* Of StopMove. */
    size_t n;
    bool matched;
    int64_t lateness; /* Its first move's time, less the planned arrival of that move's call. */
} Stop;

typedef struct {
    const Move *move;
    int32_t *delay;
} StopMove;

static const Move *first_move(const Stop *stop)
{
    return ((const StopMove *)stop->moves->item)->move;
}

static int by_start(const void *a, const void *b)
{
    const Move *x = first_move(a), *y = first_move(b);
    return x->time != y->time ? (x->time > y->time) * 2 - 1
                              : str_compare(x->where->lane->pool->text, y->where->lane->pool->text);
}

static GArray *find_stops(const OceanRules *rules, const Keyed *moves, size_t n)
{
    GArray *stops = g_array_new(FALSE, FALSE, sizeof(Stop));
    for (size_t from = 0, to; from < n; from = to) {
        for (to = from + 1; to < n && moves[to].key >> TIME_BITS == moves[from].key >> TIME_BITS &&
                            moves[to].key - moves[to - 1].key <= (uint64_t)rules->stop_gap;)
            to++;
        Stop stop = {moves + from, to - from};
        const Move *move = first_move(&stop);
        const PortCall *call = match_call(rules, &(CallQuery){move->where, move_span(move),
                                                              move->kind == DISCHARGE, .basis = BY_STAY})
                                   .call;
        stop.matched = call != NULL;
        stop.lateness = call ? move->time - call->planned.from : 0;
        g_array_append_val(stops, stop);
    }
    g_array_sort(stops, by_start);
    return stops;
}

static int64_t delay_at(const GArray *stops, size_t at, size_t either_side, Arena *scratch)
{
    Ints around = {0};
    for (size_t i = at - MIN(at, either_side); i < stops->len && i <= at + either_side; i++)
        if (g_array_index(stops, Stop, i).matched)
            list_add(scratch, &around, g_array_index(stops, Stop, i).lateness);
    ints_sort(&around);
    return around.n > 0 ? around.items[around.n / 2] : 0;
}

void stops_find_delays(const OceanRules *rules, const VesselLegs *legs)
{
    g_autofree StopMove *stop_moves = g_new(StopMove, 2 * legs->n);
    g_autofree Keyed *moves = g_new(Keyed, 2 * legs->n);
    size_t n = 0;
    for (size_t i = 0; i < legs->n; i++) {
        Leg *leg = legs_step(legs, i);
        for (End end = ORIGIN; end <= DESTINATION; end++) {
            if (!leg_has(leg, end))
                continue;
            const Move *move = &leg->moves[end];
            stop_moves[n] = (StopMove){move, &leg->delays[end]};
            moves[n] = (Keyed){move->where->lane->number << TIME_BITS | (uint64_t)move->time, &stop_moves[n]};
            n++;
        }
    }
    radix_sort(moves, n);

    g_autoptr(GArray) stops = find_stops(rules, moves, n);
    g_autoptr(Arena) scratch = arena_new();
    for (size_t s = 0; s < stops->len; s++) {
        const Stop *stop = &g_array_index(stops, Stop, s);
        int64_t delay = delay_at(stops, s, (size_t)rules->delay_stops, scratch);
        for (size_t i = 0; i < stop->n; i++)
            *((const StopMove *)stop->moves[i].item)->delay = (int32_t)CLAMP(delay, INT32_MIN, INT32_MAX);
        arena_reset(scratch);
    }
}
