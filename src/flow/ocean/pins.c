/* Calls that people have chosen. A pin finds its leg by the load's time, give or take what a repeat may move
 * it. */
#include "flow/ocean/match.h"

typedef struct Pin {
    Moment load_time;
    End end;
    const Name *call; /* NULL takes a pin out. */
    const struct Pin *earlier;
} Pin;

struct Pins {
    GHashTable *by_owner; /* The latest of each container's, and after a space of each delta's. */
    int64_t within;
    bool any;
};

Pins *pins_load(World *world, const Ledger *ledger)
{
    Arena *arena = world->arena;
    Pins *pins = arena_make(arena, Pins, 1);
    *pins = (Pins){arena_table(arena), world->rules->repeat_within};
    EACH_FACT (fact, ledger, FACT_PIN) {
        const Str *values = fact->values;
        const char *owner = values[PIN_CONTAINER].n > 0 ? values[PIN_CONTAINER].p
                                                        : arena_printf(arena, " %s", values[PIN_DELTA].p);
        Pin *pin = arena_make(arena, Pin, 1);
        *pin = (Pin){fact_moment(values[PIN_LOAD_TIME]),
                     str_is(values[PIN_END], "ORIGIN") ? ORIGIN : DESTINATION,
                     values[PIN_CALL].n > 0 ? world_name(world, values[PIN_CALL]) : NULL,
                     g_hash_table_lookup(pins->by_owner, owner)};
        g_hash_table_insert(pins->by_owner, (void *)owner, pin);
        pins->any = true;
    }
    return pins;
}

static const Pin *pins_of(const Pins *pins, const Move *load)
{
    char number[MAX_CONTAINER + 1];
    if (load->container) {
        number[container_unpack(load->container, number).n] = '\0';
        return g_hash_table_lookup(pins->by_owner, number);
    }
    g_autofree char *owner = g_strconcat(" ", load->goods->delta->text.p, NULL);
    return g_hash_table_lookup(pins->by_owner, owner);
}

const Name *pins_find(const Pins *pins, const Leg *leg, End end)
{
    const Move *load = &leg->moves[ORIGIN];
    for (const Pin *pin = pins->any ? pins_of(pins, load) : NULL; pin; pin = pin->earlier) {
        Span time = site_span(load->where->site, pin->load_time);
        if (pin->end == end && load->time >= time.from - pins->within && load->time <= time.to + pins->within)
            return pin->call;
    }
    return NULL;
}
