/* RIB documents, as far as each warehouse's copy, which must be a sound document too. */
#include "fuzz.h"

#include "flow/route/rules/envelope.h"
#include "flow/route/rules/router.h"

enum { MAX_MESSAGE = 1 << 20 };

typedef struct {
    const RouteRules *rules;
    PayloadReader *payloads;
    GString *copies;
    Arena *arena;
} Routing;

static bool route(const RibMessage *message, void *user)
{
    Routing *self = user;
    RouterVerdict verdict = router_decide(self->rules, self->payloads, message, (Place){"f"}, self->arena);
    problems_shown(&verdict.problems, self->arena);
    require(verdict.shares.n > 0 || verdict.problems.n > 0);
    for (size_t i = 0; verdict.problems.errors == 0 && i < verdict.shares.n; i++)
        router_append_share(self->copies, &verdict, &verdict.shares.items[i]);
    return true;
}

/* The copies, in the document's own envelope; or empty if it was refused. */
static Str route_all(const RouteRules *rules, Str bytes, Problems *problems)
{
    Arena *arena = problems->arena;
    Routing routing = {rules, payload_reader_new(rules, arena), arena_string(arena), arena};
    g_autoptr(Input) input = input_from_memory("f", bytes);
    Envelope envelope;
    bool read = envelope_read(input, MAX_MESSAGE, &envelope, route, &routing, problems);
    require(read == (problems->errors == 0));
    if (!read || routing.copies->len == 0)
        return STR("");
    return str_of(arena_printf(arena, "%s%s%s", envelope.head->str, routing.copies->str, envelope.tail->str));
}

const void *fuzz_prepare(Arena *lasting)
{
    return settings_of(&route_rules_shape, "{rules: woin, facilities: {10: 1, 20: 2, 30: 1}}", lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    Problems problems = {.arena = arena};
    Str copies = route_all(prepared, bytes, &problems);
    problems_shown(&problems, arena);
    require(copies.n == 0 || route_all(prepared, copies, &problems).n > 0);
}
