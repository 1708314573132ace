#include "flow/ocean/rules/pins.h"

typedef LIST_OF(Pin *) PinList;

/* Each has a PinList, oldest first. */
typedef struct {
    GHashTable *containers; /* By their packed numbers. */
    GHashTable *deltas;     /* By Name. */
} Owners;

static Pin *pin_of(World *world, const Fact *fact)
{
    const Str *values = fact->values;
    Pin *pin = arena_make(world->arena, Pin, 1);
    *pin = (Pin){.fact = fact,
                 .load_time = fact_moment(values[PIN_LOAD_TIME]),
                 .end = str_is(values[PIN_END], "ORIGIN") ? ORIGIN : DESTINATION,
                 .call = values[PIN_CALL].n > 0 ? world_name(world, values[PIN_CALL]) : NULL};
    return pin;
}

/* Those of the pin's container or delta. */
static PinList *list_for(const Owners *owners, World *world, const Pin *pin)
{
    const Str *values = pin->fact->values;
    bool of_box = values[PIN_CONTAINER].n > 0;
    GHashTable *table = of_box ? owners->containers : owners->deltas;
    void *key = of_box ? GSIZE_TO_POINTER(container_pack(values[PIN_CONTAINER]))
                       : (void *)world_name(world, values[PIN_DELTA]);
    PinList *list = g_hash_table_lookup(table, key);
    if (!list) {
        list = arena_make(world->arena, PinList, 1);
        g_hash_table_insert(table, key, list);
    }
    return list;
}

/* Of two pins of one owner. */
static bool are_for_one_end(const Pin *a, const Pin *b)
{
    return a->end == b->end && ((a->leg && a->leg == b->leg) ||
                                str_equal(a->fact->values[PIN_LOAD_TIME], b->fact->values[PIN_LOAD_TIME]));
}

static void add_to_owner(PinList *list, Pin *pin, Arena *arena)
{
    for (size_t i = 0; i < list->n; i++)
        if (are_for_one_end(list->items[i], pin))
            list->items[i]->is_replaced = true;
    list_add(arena, list, pin);
}

static const PinList *pins_of_owner(const Owners *owners, const Move *move)
{
    return move->container ? g_hash_table_lookup(owners->containers, GSIZE_TO_POINTER(move->container))
                           : g_hash_table_lookup(owners->deltas, move->goods->delta);
}

/* The lower the better; -1 if the pin cannot mean the leg. A date alone fits all of that day's loads, and
 * then the call tells which vessel is meant. */
static int64_t distance_to(const World *world, const Pin *pin, const Leg *leg)
{
    if (!leg_has(leg, ORIGIN))
        return -1;
    const Move *load = &leg->moves[ORIGIN];
    Span time = site_span(load->where->site, pin->load_time);
    int64_t gap = MAX(0, MAX(time.from - load->time, load->time - time.to));
    const PortCall *call = pin->call ? g_hash_table_lookup(world->calls, pin->call) : NULL;
    bool other_vessel = call && call->vessel != load->where->lane->vessel;
    if (gap > world->rules->repeat_within || (gap > 0 && other_vessel))
        return -1;
    /* One that takes a pin out means a leg that has one. */
    return 2 * gap + (pin->call ? other_vessel : !leg->pins);
}

static Leg *nearest_leg(const World *world, const Pin *pin, const LegRun *legs)
{
    Leg *nearest = NULL;
    int64_t least = INT64_MAX;
    for (Leg *leg = legs->items; leg < legs->items + legs->n; leg++) {
        int64_t distance = distance_to(world, pin, leg);
        if (distance >= 0 && distance < least) {
            nearest = leg;
            least = distance;
        }
    }
    return nearest;
}

static void give(Pins *self, Pin *pin, Leg *leg, Arena *arena)
{
    if (!leg->pins) {
        list_add(arena, &self->of_legs, (LegPins){0});
        leg->pins = (uint32_t)self->of_legs.n;
    }
    Pin **place = &self->of_legs.items[leg->pins - 1].ends[pin->end];
    if (*place)
        (*place)->is_replaced = true;
    *place = pin;
    pin->leg = leg;
}

/* `legs` are all of one container's; or a delta, followed by its units. */
static void place_among(Pins *self, const World *world, const PinList *pins, const LegRun *legs)
{
    bool is_delta = legs->items->kind == LEG_OF_DELTA;
    LegRun candidates = {legs->items, is_delta ? 1 : legs->n};
    for (size_t i = 0; i < pins->n; i++) {
        Leg *leg = pins->items[i]->is_replaced ? NULL : nearest_leg(world, pins->items[i], &candidates);
        if (leg)
            give(self, pins->items[i], leg, world->arena);
    }
    for (size_t i = candidates.n; i < legs->n; i++)
        legs->items[i].pins = legs->items->pins;
}

static bool have_one_owner(const Leg *a, const Leg *b)
{
    const Move *x = leg_first(a), *y = leg_first(b);
    return x->container == y->container && x->goods->delta == y->goods->delta;
}

static void place_in_run(Pins *self, const World *world, const Owners *owners, const LegRun *run)
{
    for (size_t from = 0, to = 0; from < run->n; from = to) {
        while (to < run->n && have_one_owner(&run->items[from], &run->items[to]))
            to++;
        const PinList *pins = pins_of_owner(owners, leg_first(&run->items[from]));
        if (pins)
            place_among(self, world, pins, &(LegRun){run->items + from, to - from});
    }
}

/* Whether the pin came after its leg was sealed, and says something else than was pinned then. */
static bool would_change_sealed(const Pin *pin, const PinList *of_owner)
{
    const Name *sealed_call = NULL;
    for (size_t i = 0; i < of_owner->n; i++) {
        const Pin *other = of_owner->items[i];
        if (are_for_one_end(other, pin) && other->fact->source->floor <= pin_loaded(pin))
            sealed_call = other->call;
    }
    return pin_loaded(pin) < pin->fact->source->floor && pin->call != sealed_call;
}

static void note_unapplied(const Pin *pin, const PinList *of_owner, UnappliedList *list, Arena *arena)
{
    if (would_change_sealed(pin, of_owner))
        list_add(arena, list, (Unapplied){pin->fact, UNAPPLIED_SEALED});
    else if (!pin->leg)
        list_add(arena, list, (Unapplied){pin->fact, UNAPPLIED_NO_LEG});
}

Pins pins_place(World *world, const Ledger *ledger, Legs *legs)
{
    Arena *arena = world->arena;
    Pins self = {0};
    Owners owners = {.containers = arena_table_by(arena, NULL, NULL),
                     .deltas = arena_table_by(arena, NULL, NULL)};
    EACH_FACT (fact, ledger, FACT_PIN) {
        Pin *pin = pin_of(world, fact);
        add_to_owner(list_for(&owners, world, pin), pin, arena);
        list_add(arena, &self.all, pin);
    }
    for (size_t r = 0; r < legs->runs.n && self.all.n > 0; r++)
        place_in_run(&self, world, &owners, &legs->runs.items[r]);
    for (size_t i = 0; i < self.all.n; i++) {
        const Pin *pin = self.all.items[i];
        if (!pin->is_replaced && (pin->call || pin->leg))
            note_unapplied(pin, list_for(&owners, world, pin), &legs->unapplied, arena);
    }
    return self;
}
