/* DCSA's event ids: which version of an event is the latest, and which events are retracted. An id is its
 * sender's own. Only a retraction whose sender has no such event can be about another's. */
#include "flow/ocean/rules/world.h"

typedef struct {
    World *world;
    GHashTable *latest;           /* When each was last changed, by own_name. */
    GHashTable *retractions;      /* By own_name. */
    GHashTable *of_anyone;        /* By id: the retractions that may take back another sender's event. */
    LIST_OF(const Fact *) strays; /* Those that may not, and have no event. */
} Events;

static void *own_name(const Events *self, const Name *id, const FactSource *source)
{
    if (!source->partner)
        return (void *)id;
    g_autofree char *name = g_strconcat(source->partner, "\t", id->text.p, NULL);
    return (void *)world_name(self->world, str_of(name));
}

static int64_t latest_change(const Events *self, const void *name)
{
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(self->latest, name));
}

static void add_retraction(Events *self, const Fact *retraction)
{
    const Name *id = world_name(self->world, retraction->values[RETRACTION_EVENT]);
    void *name = own_name(self, id, retraction->source);
    if (g_hash_table_contains(self->latest, name))
        g_hash_table_insert(self->retractions, name, (void *)retraction);
    else if (!source_is_limited(retraction->source))
        g_hash_table_insert(self->of_anyone, (void *)id, (void *)retraction);
    else
        list_add(self->world->arena, &self->strays, retraction);
}

static void find_trespasses(const Events *self, const EventRows *rows)
{
    World *world = self->world;
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rows->n; i++)
        g_hash_table_insert(sources, (void *)rows->items[i]->event, (void *)rows->items[i]->source);
    for (size_t i = 0; i < self->strays.n; i++) {
        const Fact *stray = self->strays.items[i];
        const FactSource *source =
            g_hash_table_lookup(sources, world_name(world, stray->values[RETRACTION_EVENT]));
        if (source)
            list_add(world->arena, &world->trespasses, trespass_by_fact(stray, source));
    }
}

void events_load(World *world, const Ledger *ledger, const EventRows *rows)
{
    g_autoptr(Arena) scratch = arena_new();
    Events self = {.world = world,
                   .latest = arena_table_by(scratch, NULL, NULL),
                   .retractions = arena_table_by(scratch, NULL, NULL),
                   .of_anyone = arena_table_by(scratch, NULL, NULL)};
    for (size_t i = 0; i < rows->n; i++) {
        MoveDetails *goods = rows->items[i];
        void *name = own_name(&self, goods->event, goods->source);
        int64_t known = latest_change(&self, name);
        g_hash_table_insert(self.latest, name, GSIZE_TO_POINTER(MAX(known, goods->changed_at)));
    }
    EACH_FACT (retraction, ledger, FACT_RETRACTION)
        add_retraction(&self, retraction);

    for (size_t i = 0; i < rows->n; i++) {
        MoveDetails *goods = rows->items[i];
        const void *name = own_name(&self, goods->event, goods->source);
        goods->event_changed_at = latest_change(&self, name);
        goods->retraction = g_hash_table_lookup(self.retractions, name);
        if (!goods->retraction)
            goods->retraction = g_hash_table_lookup(self.of_anyone, goods->event);
    }
    if (self.strays.n > 0)
        find_trespasses(&self, rows);
}
