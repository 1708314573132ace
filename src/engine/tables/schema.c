#include "engine/tables/schema.h"

#include "base/builtin.h"
#include "engine/schedule/node.h"
#include "engine/tables/old_contexts.h"
#include "engine/tables/scrub.h"

#include <inttypes.h>

const char *const message_state_names[] = {"waiting",  "held",      "hospital", "done",
                                           "filtered", "discarded", NULL};
const char *const delivery_state_names[] = {"waiting", "hospital", "delivered", "discarded", NULL};

/* It would go on with statements that no longer fit the tables. */
static void begin_upgrade(Tx *tx)
{
    if (nodes_are_up(tx, NULL))
        tx_fail(tx, ERROR_SETUP,
                "the store has to be upgraded, but an older release of Crossdock is at work on it; "
                "stop all of its nodes first");
}

static void finish_upgrade(Tx *tx, int64_t from)
{
    if (from == 1)
        scrub_store(tx);
    if (from <= 2)
        old_contexts_rewrite(tx);
}

/* The build gathers each owner's schema/NN-name.sql under schema/OWNER. */
static Strs scripts_of(const char *owner, Arena *arena)
{
    const char *folder = arena_printf(arena, "schema/%s", owner);
    Strs names = builtin_list(folder, arena), scripts = {0};
    for (size_t i = 0; i < names.n; i++)
        list_add(arena, &scripts, builtin_file(arena_printf(arena, "%s/%s", folder, names.items[i].p)));
    return scripts;
}

Schema schema_of(const FlowKind *const *kinds, Arena *arena)
{
    Schema schema = {0};
    list_add(arena, &schema,
             (Component){.name = "engine",
                         .scripts = scripts_of("engine", arena),
                         .begin_upgrade = begin_upgrade,
                         .finish_upgrade = finish_upgrade});
    for (; *kinds; kinds++)
        list_add(arena, &schema,
                 (Component){.name = (*kinds)->name, .scripts = scripts_of((*kinds)->name, arena)});
    return schema;
}

Str schema_fit_key(Str key, Arena *arena)
{
    enum { MAX_KEY = 300, KEPT = 280 };
    if (key.n <= MAX_KEY)
        return key;
    return str_of(arena_printf(arena, "%.*s~%016" PRIx64, KEPT, key.p, str_hash(key, 0)));
}
