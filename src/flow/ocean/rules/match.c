#include "flow/ocean/rules/match.h"

/* Of two candidates the one with the lower `rank` wins, and then the one with the smaller gap. */
typedef struct {
    const PortCall *call;
    MatchRule rule;
    unsigned rank;
    int64_t gap;
} Candidate;

static int64_t gap_between(Span a, Span b)
{
    return a.to < b.from ? b.from - a.to : b.to < a.from ? a.from - b.to : 0;
}

static int64_t transit_between(const PortCall *origin, const PortCall *call)
{
    bool actual = origin->has_actual && call->has_actual;
    return actual ? call->actual.from - origin->actual.from : call->planned.from - origin->planned.from;
}

static bool can_follow(const OceanRules *rules, const PortCall *origin, const PortCall *call)
{
    int64_t transit = transit_between(origin, call);
    return transit > 0 && transit <= rules->max_transit;
}

static Candidate weigh(const OceanRules *rules, const CallQuery *query, const PortCall *call)
{
    bool actual = call->has_actual && query->basis != BY_PLAN;
    Span stay =
        actual ? call->actual : (Span){call->planned.from + query->delay, call->planned.to + query->delay};
    int64_t gap = gap_between(query->time, stay);
    const Name *voyage = query->where->voyage_key;
    bool agrees = voyage && voyage == call->voyages[query->end];
    if (gap > (agrees ? rules->max_voyage_gap : rules->max_gap) ||
        (query->origin && !can_follow(rules, query->origin, call)))
        return (Candidate){0};

    bool near_actual = actual && gap <= rules->near_actual;
    bool near = !call->omitted &&
                (actual ? near_actual : query->basis == BY_DELAYED_STAY && gap <= rules->near_estimate);
    MatchRule rule = RULE_SITE + 2 * call->omitted + (call->site != query->where->site);
    bool other_agrees = voyage && voyage == call->voyages[!query->end];
    return (Candidate){
        call, rule, (unsigned)!near << 6 | rule << 3 | !near_actual << 2 | !agrees << 1 | !other_agrees, gap};
}

/* Calls come by arrival and then by id, so a tie leaves the earlier in place. */
static bool beats(const Candidate *a, const Candidate *b)
{
    return !b->call || (a->rank != b->rank ? a->rank < b->rank : a->gap < b->gap);
}

static size_t first_from(const Calls *calls, int64_t arrival)
{
    size_t low = 0;
    for (size_t high = calls->n; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (calls->items[middle]->planned.from < arrival)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

CallMatch match_call(const OceanRules *rules, const CallQuery *query)
{
    const Lane *lane = query->where->lane;
    int64_t reach = MAX(rules->max_gap, rules->max_voyage_gap) + lane->reach + ABS(query->delay);
    Candidate best = {0}, second = {0};
    for (size_t i = first_from(&lane->calls, query->time.from - reach);
         i < lane->calls.n && lane->calls.items[i]->planned.from <= query->time.to + reach; i++) {
        Candidate candidate = weigh(rules, query, lane->calls.items[i]);
        if (candidate.call && beats(&candidate, &best)) {
            second = best;
            best = candidate;
        } else if (candidate.call && beats(&candidate, &second)) {
            second = candidate;
        }
    }
    return (CallMatch){best.call, second.call, best.rule};
}

static bool is_scheduled(const OceanRules *rules, const Move *move)
{
    const Vessel *vessel = move->where->lane->vessel;
    return vessel->calls.n > 0 && vessel->last_stay >= move->time - rules->unscheduled_after;
}

static void match_end(const World *world, const Pins *pins, Leg *leg, End end)
{
    Move *move = &leg->moves[end];
    CallMatch match = match_call(world->rules, &(CallQuery){move->where, move_span(move), end,
                                                            end == DESTINATION ? leg->calls[ORIGIN] : NULL,
                                                            BY_DELAYED_STAY, leg->delays[end]});
    const Name *wanted = pins_find(pins, leg, end);
    const PortCall *pinned = wanted ? g_hash_table_lookup(world->calls, wanted) : NULL;
    if (pinned && pinned->vessel == move->where->lane->vessel &&
        (end == ORIGIN || transit_between(leg->calls[ORIGIN], pinned) > 0)) {
        match = (CallMatch){pinned, match.call == pinned ? match.runner_up : match.call, RULE_PINNED};
    } else if (!is_scheduled(world->rules, move)) {
        match = (CallMatch){0};
        move->fault = UNSCHEDULED_VESSEL;
    } else if (wanted || !match.call) {
        move->fault = wanted ? BAD_PIN : end == ORIGIN ? NO_ORIGIN : NO_DESTINATION;
    }
    leg->calls[end] = match.call;
    leg->runners_up[end] = match.runner_up;
    leg->rules[end] = match.rule;
}

void match_leg(const World *world, const Pins *pins, Leg *leg)
{
    Move *load = &leg->moves[ORIGIN], *discharge = &leg->moves[DESTINATION];
    if (leg_has(leg, ORIGIN) && load->fault != TOO_MANY_UNITS)
        match_end(world, pins, leg, ORIGIN);
    if (!leg_has(leg, DESTINATION))
        return;
    if (leg->calls[ORIGIN] && load->time < discharge->goods->source->floor)
        discharge->fault = AFTER_SEAL;
    else if (leg->calls[ORIGIN])
        match_end(world, pins, leg, DESTINATION);
    else if (!is_scheduled(world->rules, discharge) && leg->kind == LEG_OF_BOX)
        discharge->fault = UNSCHEDULED_VESSEL;
}
