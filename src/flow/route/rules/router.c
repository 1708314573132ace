#include "flow/route/rules/router.h"

enum { MAX_UNKNOWN_FACILITIES = 20 }; /* That are reported for one message. */

static const ProblemDef REPEATED_ELEMENT = {"repeated-element", "Remove the wrong one."};
static const ProblemDef UNKNOWN_TYPE = {"unknown-type", "Was it meant for a flow with other `rules`?"};
static const ProblemDef UNKNOWN_FACILITY = {"unknown-facility",
                                            "Add it to `facilities`, or mend the message."};
static const ProblemDef OTHER_TYPE = {"other-type", .warning = true};
static const ProblemDef NO_WAREHOUSE = {"no-warehouse", .warning = true};
static const ProblemDef NO_LINES = {"no-lines", .warning = true};
static const ProblemDef OTHER_LINE_TYPE = {"other-line-type", .warning = true};
static const ProblemDef LINE_NOT_ROUTED = {"line-not-routed", .warning = true};

typedef enum { NOT_ROUTED, ROUTED, HAS_LINES } Standing;

typedef struct {
    const RouteRules *rules;
    Place place;
    Arena *arena;
    RouterVerdict verdict;
    uint8_t *standings; /* Of Standing, for each known facility. */
} Routing;

static uint8_t *standing_of(const Routing *self, const Facility *facility)
{
    return &self->standings[facility - self->rules->known.items];
}

static Place place_of(const Routing *self, const char *field, Str value)
{
    return (Place){self->place.file, self->place.line, field, value};
}

/* It is cut, since every dropped line repeats it. */
static const char *subject(const Routing *self)
{
    enum { LONGEST = 100 };
    Str key = self->verdict.key;
    if (key.n <= LONGEST)
        return key.n > 0 ? key.p : "the message";
    const char *cut = g_utf8_find_prev_char(key.p, key.p + LONGEST);
    return arena_printf(self->arena, "%.*s...", (int)(cut - key.p), key.p);
}

static Strs facts_named(const Payload *payload, const Strs *names, Arena *arena)
{
    Strs values = {0};
    for (size_t i = 0; i < names->n; i++)
        for (size_t f = 0; f < payload->facts.n; f++)
            if (str_equal(payload->facts.items[f].name, names->items[i]) &&
                payload->facts.items[f].value.n > 0)
                list_add(arena, &values, payload->facts.items[f].value);
    return values;
}

static void identify(Routing *self)
{
    RouterVerdict *verdict = &self->verdict;
    const RibMessage *message = verdict->message;
    const RuleFile *file = self->rules->file;
    Strs ids = message->ids.n > 0 ? message->ids : facts_named(&verdict->payload, &file->key, self->arena);
    verdict->references = facts_named(&verdict->payload, &file->references, self->arena);
    list_add(self->arena, &verdict->references, message->message_id);

    GString *key = arena_string(self->arena);
    string_append(key, ids.n > 0 ? message->family : STR(""));
    for (size_t i = 0; i < ids.n; i++) {
        string_append(g_string_append(key, key->len > 0 ? "/" : ""), ids.items[i]);
        list_add(self->arena, &verdict->references, ids.items[i]);
    }
    verdict->key = str_of_string(g_string_ascii_up(key));
}

/* Rule 1. */
static bool check_type(Routing *self)
{
    const RuleFile *file = self->rules->file;
    Str type = self->verdict.message->type;
    if (rules_value_is_among(type, &file->types))
        return true;
    const char *types = arena_join(self->arena, &file->types, ", ");
    if (file->other_types == OTHER_TYPES_ERROR)
        problem_add(&self->verdict.problems, &UNKNOWN_TYPE, place_of(self, "type", type),
                    "The type of %s is none of %s.", subject(self), types);
    else
        problem_add(&self->verdict.problems, &OTHER_TYPE, place_of(self, "type", type),
                    "Rule 1 filters %s, since its type is none of %s.", subject(self), types);
    return false;
}

/* Rules 2 and 3. Returns whether the message names any warehouse, known or not. */
static bool find_warehouses(Routing *self)
{
    RouterVerdict *verdict = &self->verdict;
    const char *wanted = self->rules->file->warehouse_type;
    Strs unknown = {0};
    for (size_t i = 0; i < verdict->message->routing.n; i++) {
        const RoutingInfo *info = &verdict->message->routing.items[i];
        if (!rules_value_is_among(str_of(wanted), &info->details))
            continue;
        const Facility *facility = rules_facility(self->rules, info->value);
        if (facility && *standing_of(self, facility) == NOT_ROUTED) {
            *standing_of(self, facility) = ROUTED;
            list_add(self->arena, &verdict->shares, (RouterShare){info->value, facility});
        } else if (!facility && unknown.n < MAX_UNKNOWN_FACILITIES &&
                   !rules_value_is_among(info->value, &unknown)) {
            list_add(self->arena, &unknown, info->value);
            problem_add(&verdict->problems, &UNKNOWN_FACILITY, place_of(self, "routingInfo", info->value),
                        "%s, so nothing of %s is published.",
                        info->value.n > 0 ? "This warehouse is not known" : "A warehouse has no value",
                        subject(self));
        }
    }
    if (verdict->shares.n + unknown.n > 0)
        return true;
    problem_add(&verdict->problems, &NO_WAREHOUSE, place_of(self, "routingInfo", STR("")),
                "Rule 2 filters %s, since no entry has the detail value %s of a warehouse.", subject(self),
                wanted);
    return false;
}

static void drop_line(Routing *self, const PayloadLine *line, const ProblemDef *def, Place place,
                      const char *why)
{
    const Payload *payload = &self->verdict.payload;
    const char *label =
        line->label.n > 0 ? arena_printf(self->arena, " (%s %s)", payload->rule->label, line->label.p) : "";
    problem_add(&self->verdict.problems, def, place, "Rule 4 drops %s %td%s of %s, since %s.",
                payload->rule->line, line - payload->lines.items + 1, label, subject(self), why);
    self->verdict.n_dropped++;
}

static void place_line(Routing *self, PayloadLine *line)
{
    const PayloadRule *rule = self->verdict.payload.rule;
    const Facility *facility = rules_facility(self->rules, line->location);
    if (rule->location_type && !rules_value_is_among(line->location_type, &self->rules->line_types)) {
        drop_line(self, line, &OTHER_LINE_TYPE, place_of(self, rule->location_type, line->location_type),
                  line->location_type.n > 0 ? "this type is not in `line_types`" : "it lacks this field");
    } else if (!facility || *standing_of(self, facility) == NOT_ROUTED) {
        drop_line(self, line, &LINE_NOT_ROUTED, place_of(self, rule->location, line->location),
                  line->location.n > 0 ? "no routingInfo names this warehouse" : "it lacks this field");
    } else {
        line->goes_to = facility;
        *standing_of(self, facility) = HAS_LINES;
    }
}

/* Rule 4. */
static void share_lines(Routing *self)
{
    RouterVerdict *verdict = &self->verdict;
    const Payload *payload = &verdict->payload;
    if (!payload->rule->line || (payload->lines.n == 0 && payload->rule->without_lines == LINELESS_ALL))
        return;
    for (size_t i = 0; i < payload->lines.n; i++)
        place_line(self, &payload->lines.items[i]);

    size_t n = 0;
    for (size_t i = 0; i < verdict->shares.n; i++)
        if (*standing_of(self, verdict->shares.items[i].facility) == HAS_LINES)
            verdict->shares.items[n++] = verdict->shares.items[i];
    verdict->shares.n = n;
    if (n == 0)
        problem_add(&verdict->problems, &NO_LINES, self->place,
                    "Rule 4 filters %s, since it has no %s for any of its warehouses.", subject(self),
                    payload->rule->line);
}

RouterVerdict router_decide(const RouteRules *rules, PayloadReader *reader, const RibMessage *message,
                            Place place, Arena *arena)
{
    Routing self = {rules,
                    place,
                    arena,
                    {.problems.arena = arena, .message = message},
                    arena_make(arena, uint8_t, rules->known.n)};
    RouterVerdict *verdict = &self.verdict;
    /* Even a message that is filtered must be found by what its payload says, though that may be broken. */
    Problems faults = {.arena = arena};
    verdict->payload =
        payload_read(reader, message->payload, place_of(&self, "messageData", STR("")), &faults);
    identify(&self);

    if (message->repeated) {
        problem_add(&verdict->problems, &REPEATED_ELEMENT, place_of(&self, message->repeated, STR("")),
                    "It stands twice in %s.", subject(&self));
    } else if (check_type(&self) && find_warehouses(&self)) {
        if (faults.n > 0)
            problem_copy(&verdict->problems, faults.items);
        if (verdict->problems.errors == 0)
            share_lines(&self);
        else
            verdict->shares.n = 0;
    }
    return *verdict;
}

typedef struct {
    const Payload *payload;
    const Facility *facility;
} Portion;

static void append_portion(GString *out, const void *user)
{
    const Portion *portion = user;
    payload_append(out, portion->payload, portion->facility);
}

void router_append_share(GString *out, const RouterVerdict *verdict, const RouterShare *share)
{
    rib_append_copy(out, verdict->message, share->id, append_portion,
                    &(Portion){&verdict->payload, share->facility});
}
