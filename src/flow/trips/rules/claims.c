#include "flow/trips/rules/claims.h"

#include "base/clock.h"

static const ProblemDef SAME_TRIP_ID = {"same-trip-id",
                                        "It has its turn once that trip has left or is deleted, unless it "
                                        "has left by then too. To send it sooner, give it another id."};

typedef struct {
    const Renderer *renderer;
    int64_t now;
    const char *horizon;
    Claimants all;   /* Earliest departure first. */
    GHashTable *ids; /* The Claimants with each trip id, in that order. */
} Settling;

/* The use of an order number. */
typedef struct {
    const Claimant *claimant;
    const Drop *drop;
    int64_t since; /* Only in numbers_first_needed. */
} NumberUse;

const char *claims_horizon(const TripRules *rules, int64_t now, Arena *arena)
{
    const char *horizon = depart_at(now - rules->left_after, rules->time_zone, arena);
    return horizon ? horizon : "";
}

static const char *depart_of(const Claimant *claimant)
{
    return claimant->trip->heading.depart;
}

static bool has_left(const Settling *self, const Claimant *claimant)
{
    return strcmp(depart_of(claimant), self->horizon) <= 0;
}

/* Of two that depart together, the one that the warehouse has keeps its place. */
static int by_departure(const void *a, const void *b)
{
    const Claimant *x = *(Claimant *const *)a, *y = *(Claimant *const *)b;
    int order = strcmp(depart_of(x), depart_of(y));
    if (order == 0)
        order = (y->sent.drops.n > 0) - (x->sent.drops.n > 0);
    return order ? order : strcmp(x->trip->key, y->trip->key);
}

static void make_wait(const Settling *self, Claimant *claimant, const Claimant *other)
{
    const TripRules *rules = self->renderer->rules;
    int64_t leaves = depart_time(depart_of(other), rules->time_zone) + rules->left_after;
    /* In the hour that the clocks repeat, a departure can be past and yet not behind the horizon. */
    if (leaves <= self->now)
        leaves = self->now + G_TIME_SPAN_HOUR;
    claimant->waits_until = MAX(claimant->waits_until, leaves);
    claimant->goes = false;
}

/* Ids */

static bool have_one_owner(const Claimant *a, const Claimant *b)
{
    return g_strcmp0(a->trip->owner, b->trip->owner) == 0;
}

static bool may_take_from(const Claimant *claimant, const Claimant *other)
{
    return !claimant->is_confined || have_one_owner(claimant, other);
}

static bool needs_id(const Settling *self, const Claimant *claimant)
{
    return claimant->wanted.drops.n > 0 && !has_left(self, claimant);
}

/* Of the trips that need the id, the one that the warehouse has, or else the first to need it; or NULL. */
static const Claimant *first_comer(const Settling *self, const Claimants *namesakes)
{
    const Claimant *sent = NULL, *first = NULL;
    for (size_t i = 0; i < namesakes->n; i++) {
        const Claimant *claimant = namesakes->items[i];
        if (!needs_id(self, claimant))
            continue;
        if (claimant->sent.drops.n > 0)
            sent = claimant;
        if (!first || claimant->trip->since < first->trip->since)
            first = claimant;
    }
    return sent ? sent : first;
}

/* The trip whose turn it is to have the id; or NULL. */
static Claimant *bearer_of(const Settling *self, const Claimants *namesakes)
{
    const Claimant *first = first_comer(self, namesakes);
    for (size_t i = 0; first && i < namesakes->n; i++)
        if (needs_id(self, namesakes->items[i]) && may_take_from(namesakes->items[i], first))
            return namesakes->items[i];
    return NULL;
}

/* Of the others that the warehouse has under the id, the last to depart, if that is not before this one. */
static const Claimant *later_holder(const Claimants *namesakes, const Claimant *claimant)
{
    const Claimant *holder = NULL;
    for (size_t i = 0; i < namesakes->n; i++)
        if (namesakes->items[i] != claimant && namesakes->items[i]->sent.drops.n > 0)
            holder = namesakes->items[i];
    bool has_it_too = claimant->sent.drops.n > 0 || claimant->wanted.drops.n > 0;
    return holder && (!has_it_too || strcmp(depart_of(holder), depart_of(claimant)) >= 0) ? holder : NULL;
}

static void object_to_id(const Settling *self, Claimant *claimant, const Claimant *bearer)
{
    const Trip *trip = claimant->trip;
    problem_add(
        &claimant->objections, &SAME_TRIP_ID,
        (Place){self->renderer->file, trip->line, "trip_id", str_of(trip->heading.trip_id)},
        "The warehouse knows a trip only by its id, and schedule %s has this one for a trip that departs %s.",
        bearer->trip->heading.schedule, depart_of(bearer));
    claimant->yields_id = !have_one_owner(claimant, bearer);
    make_wait(self, claimant, bearer);
}

static void settle_id(const Settling *self, const Claimants *namesakes)
{
    Claimant *bearer = bearer_of(self, namesakes);
    if (bearer && bearer->is_sound && bearer->sent.drops.n == 0)
        bearer->is_due = true;
    for (size_t i = 0; i < namesakes->n; i++) {
        Claimant *claimant = namesakes->items[i];
        bool has_orders = claimant->wanted.drops.n > 0;
        if (claimant != bearer)
            claimant->rival = bearer && has_orders ? bearer : later_holder(namesakes, claimant);
        claimant->goes = claimant->is_due && claimant->is_sound && has_orders && !claimant->rival;
        if (bearer && claimant != bearer && has_orders && claimant->is_sound && !has_left(self, claimant))
            object_to_id(self, claimant, bearer);
    }
}

/* The last to depart of those that go is what the warehouse ends with. */
static void name_heirs(const Claimants *namesakes)
{
    const Claimant *heir = NULL;
    for (size_t i = 0; i < namesakes->n; i++)
        if (namesakes->items[i]->goes)
            heir = namesakes->items[i];
    for (size_t i = 0; i < namesakes->n; i++)
        namesakes->items[i]->heir = namesakes->items[i]->goes ? NULL : heir;
}

/* Numbers */

static bool was_sent_with(const Claimant *claimant, const char *number)
{
    for (size_t d = 0; d < claimant->sent.drops.n; d++)
        if (g_str_equal(claimant->sent.drops.items[d].number, number))
            return true;
    return false;
}

/* Whether the claimant's drop may have a number that is in this use. */
static bool may_share(const Claimant *claimant, const Drop *drop, const NumberUse *use)
{
    return g_str_equal(drop->order->external_ref, use->drop->order->external_ref) &&
           (may_take_from(claimant, use->claimant) || was_sent_with(claimant, drop->number));
}

static void use_if_free(GHashTable *uses, const Claimant *claimant, const Drop *drop, Arena *arena)
{
    if (g_hash_table_contains(uses, drop->number))
        return;
    NumberUse *use = arena_make(arena, NumberUse, 1);
    *use = (NumberUse){.claimant = claimant, .drop = drop};
    g_hash_table_insert(uses, (void *)drop->number, use);
}

/* Each number that the warehouse has for a trip that has not left. */
static GHashTable *numbers_sent(const Settling *self, Arena *arena)
{
    GHashTable *uses = arena_table(arena);
    for (size_t i = 0; i < self->all.n; i++) {
        const Claimant *claimant = self->all.items[i];
        for (size_t d = 0; d < claimant->sent.drops.n && !has_left(self, claimant); d++)
            use_if_free(uses, claimant, &claimant->sent.drops.items[d], arena);
    }
    return uses;
}

/* Those of the numbers sent that will still stand for the same references after this file. */
static GHashTable *numbers_kept(const Settling *self, GHashTable *sent, Arena *arena)
{
    GHashTable *uses = arena_table(arena);
    for (size_t i = 0; i < self->all.n; i++) {
        const Claimant *claimant = self->all.items[i];
        if (has_left(self, claimant) || claimant->heir || claimant->wanted.drops.n == 0)
            continue;
        const Edition *edition = claimant->goes ? &claimant->wanted : &claimant->remaining;
        for (size_t d = 0; d < edition->drops.n; d++) {
            const Drop *drop = &edition->drops.items[d];
            const NumberUse *use = g_hash_table_lookup(sent, drop->number);
            if (!claimant->goes || (use && may_share(claimant, drop, use)))
                use_if_free(uses, claimant, drop, arena);
        }
    }
    return uses;
}

/* For each number, the first to need it of the trips that go. */
static GHashTable *numbers_first_needed(const Settling *self, Arena *arena)
{
    GHashTable *uses = arena_table(arena);
    for (size_t i = 0; i < self->all.n; i++) {
        const Claimant *claimant = self->all.items[i];
        if (!claimant->goes || has_left(self, claimant))
            continue;
        for (size_t d = 0; d < claimant->needed_since.n; d++) {
            const Drop *drop = &claimant->wanted.drops.items[d];
            int64_t since = claimant->needed_since.items[d];
            NumberUse *use = g_hash_table_lookup(uses, drop->number);
            if (use && use->since <= since)
                continue;
            use = arena_make(arena, NumberUse, 1);
            *use = (NumberUse){.claimant = claimant, .drop = drop, .since = since};
            g_hash_table_insert(uses, (void *)drop->number, use);
        }
    }
    return uses;
}

static void object_to_number(const Settling *self, Claimant *claimant, const Drop *drop, const NumberUse *use)
{
    const Order *order = drop->order, *other = use->drop->order;
    problem_add(&claimant->objections, &SAME_ORDER_NUMBER,
                (Place){self->renderer->file, order->line, "external_ref", str_of(order->external_ref)},
                "Order %s, and order %s (\"%s\") of trip %s, would both be %s at the warehouse.",
                order->oms_ref, other->oms_ref, other->external_ref, use->claimant->trip->key, drop->number);
    if (!have_one_owner(claimant, use->claimant))
        list_add(self->renderer->arena, &claimant->yielded_numbers, order);
    make_wait(self, claimant, use->claimant);
}

/* Gives the claimant all of its numbers, or else fails it. */
static void claim_numbers(const Settling *self, Claimant *claimant, GHashTable *uses,
                          GHashTable *first_needed, Arena *arena)
{
    const Edition *wanted = &claimant->wanted;
    for (size_t d = 0; d < wanted->drops.n; d++) {
        const Drop *drop = &wanted->drops.items[d];
        const NumberUse *use = g_hash_table_lookup(uses, drop->number);
        const NumberUse *first = g_hash_table_lookup(first_needed, drop->number);
        if (use && !may_share(claimant, drop, use))
            object_to_number(self, claimant, drop, use);
        else if (!use && first && first->claimant->goes && !may_take_from(claimant, first->claimant))
            object_to_number(self, claimant, drop, first);
    }
    for (size_t d = 0; d < wanted->drops.n && claimant->goes; d++)
        use_if_free(uses, claimant, &wanted->drops.items[d], arena);
}

static const Claimants *namesakes_of(const Settling *self, const Claimant *claimant)
{
    return g_hash_table_lookup(self->ids, claimant->trip->heading.trip_id);
}

/* Returns false if a trip has failed and so leaves numbers at the warehouse that were counted as free. */
static bool try_numbers(const Settling *self)
{
    g_autoptr(Arena) arena = arena_new();
    GHashTable *uses = numbers_kept(self, numbers_sent(self, arena), arena);
    GHashTable *first_needed = numbers_first_needed(self, arena);
    bool is_settled = true;
    for (size_t i = 0; i < self->all.n; i++) {
        Claimant *claimant = self->all.items[i];
        if (!claimant->goes || has_left(self, claimant))
            continue;
        claim_numbers(self, claimant, uses, first_needed, arena);
        if (claimant->goes)
            continue;
        name_heirs(namesakes_of(self, claimant));
        if (claimant->sent.drops.n > 0 || namesakes_of(self, claimant)->n > 1)
            is_settled = false;
    }
    return is_settled;
}

void claims_settle(const Renderer *renderer, const Claimants *claimants, int64_t now)
{
    Arena *arena = renderer->arena;
    Settling self = {.renderer = renderer,
                     .now = now,
                     .horizon = claims_horizon(renderer->rules, now, arena),
                     .ids = arena_table(arena)};
    for (size_t i = 0; i < claimants->n; i++)
        list_add(arena, &self.all, claimants->items[i]);
    list_sort(&self.all, by_departure);
    for (size_t i = 0; i < self.all.n; i++) {
        Claimant *claimant = self.all.items[i];
        const char *id = claimant->trip->heading.trip_id;
        if (!g_hash_table_contains(self.ids, id))
            g_hash_table_insert(self.ids, (void *)id, arena_make(arena, Claimants, 1));
        Claimants *namesakes = g_hash_table_lookup(self.ids, id);
        list_add(arena, namesakes, claimant);
        claimant->objections.arena = arena;
    }

    GHashTableIter each;
    g_hash_table_iter_init(&each, self.ids);
    for (const Claimants *namesakes; g_hash_table_iter_next(&each, NULL, (void **)&namesakes);) {
        settle_id(&self, namesakes);
        name_heirs(namesakes);
    }
    /* Each try but the last fails another trip, so this ends. */
    while (!try_numbers(&self))
        continue;
    for (size_t i = 0; i < self.all.n; i++)
        if (self.all.items[i]->heir)
            self.all.items[i]->rival = self.all.items[i]->heir;
}

const char *claimant_excuse(const Claimant *claimant, Arena *arena)
{
    return arena_printf(
        arena, "Its id now belongs to the trip of schedule %s, which it would replace at the warehouse.",
        claimant->rival->trip->heading.schedule);
}
