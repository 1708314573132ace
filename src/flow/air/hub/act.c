#include "flow/air/hub/act.h"

#include "base/shape.h"
#include "flow/air/hub/hub.h"
#include "flow/air/rules/figures.h"
#include "format/codes/codes.h"
#include "format/json/values.h"
#include "format/records/field/field.h"

static const ProblemDef BAD_ACT = {"bad-action"};

/* Not the layout's own, since one that follows the source has no GDS. */
static const LayoutField PIECES = {.name = "pieces",
                                   .kind = KIND_WHOLE,
                                   .width = 14,
                                   .required = true,
                                   .bounded = true,
                                   .min = {"1", 1},
                                   .max = {"9999", 4}};
static const LayoutField WEIGHT = {
    .name = "weight", .kind = KIND_NUMBER, .width = 14, .required = true, .bounded = true, .above = {"0", 1}};

static Str read_figure(const json_t *object, const LayoutField *field, const FieldContext *context)
{
    const json_t *given = json_object_get(object, field->name);
    const char *text = json_is_real(given) ? arena_printf(context->arena, "%.15g", json_real_value(given))
                                           : json_as_cell(given, context->arena);
    Str value = arena_copy(context->arena, str_trim(str_of(text)));
    if (field_clean(field, &value, context))
        field_read(field, &value, context);
    return value;
}

static Str read_code(const json_t *object, const char *name, Arena *arena)
{
    return arena_upper(arena, str_trim(str_of(json_as_cell(json_object_get(object, name), arena))));
}

static void read_goods(AirAct *act, const json_t *object, const char *file, Problems *problems)
{
    FieldContext context = {.file = file, .problems = problems, .arena = problems->arena};
    act->pieces = read_figure(object, &PIECES, &context);
    act->weight = read_figure(object, &WEIGHT, &context);
    act->unit = read_code(object, "unit", problems->arena);
    if (act->unit.n > 0 && !str_is(act->unit, "K") && !str_is(act->unit, "L"))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "unit", act->unit},
                    "Use K for kilograms or L for pounds.");
}

static const CodeTable *airports_of(const Side *side)
{
    return code_tables_get(air_side_rules(side)->reading.tables, "airports");
}

/* A master is shared, so its route may come from any side's `tables`. */
static bool is_known_airport(const Flow *flow, Str code)
{
    for (unsigned i = 0; flow_side_at(flow, i); i++)
        if (code_table_has(airports_of(flow_side_at(flow, i)), code))
            return true;
    return false;
}

static Str read_airport(const Flow *flow, const json_t *object, const char *name, const char *file,
                        Problems *problems)
{
    Place place = {.file = file, .field = name, .value = read_code(object, name, problems->arena)};
    if (place.value.n != AIRPORT_LENGTH)
        problem_add(problems, &BAD_ACT, place, "Give an airport's three letters, such as FRA.");
    else if (!is_known_airport(flow, place.value))
        code_table_report_miss(airports_of(flow_side(flow, OWNER_US)), false, place, problems);
    return place.value;
}

static void read_route(const Flow *flow, AirAct *act, const json_t *object, const char *file,
                       Problems *problems)
{
    act->route.origin = read_airport(flow, object, "origin", file, problems);
    act->route.destination = read_airport(flow, object, "destination", file, problems);
    if (act->route.origin.n > 0 && str_equal(act->route.origin, act->route.destination))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "destination", act->route.destination},
                    "A master cannot fly to its own origin.");
}

const AirAct *air_act_read(const Flow *flow, AirActKind kind, const json_t *object, const char *file,
                           Problems *problems)
{
    Arena *arena = problems->arena;
    size_t errors = problems->errors;
    AirAct *act = arena_make(arena, AirAct, 1);
    Str house = str_of(json_text_at(object, "house"));
    act->kind = kind;
    act->master = arena_copy(arena, str_of(json_text_at(object, "master")));
    act->on_house =
        kind == ACT_CLEAR ? json_object_get(object, "house") != NULL : kind != ACT_SEND && kind != ACT_ROUTE;

    if (!key_is_master_number(act->master))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "master", act->master},
                    "Write a master's number as in 020-12345675.");
    else if (act->on_house && !key_parse(act->master, house, &act->key))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "house", house},
                    "A house's number has from 1 to %d letters and digits.", MAX_HOUSE_NUMBER);
    if (kind == ACT_ENTER)
        read_goods(act, object, file, problems);
    if (kind == ACT_ROUTE)
        read_route(flow, act, object, file, problems);
    return problems->errors == errors ? act : NULL;
}

static const char *subject_of(const AirAct *act)
{
    return act->on_house ? act->key.text : act->master.p;
}

const char *air_act_deed(const AirAct *act, Arena *arena)
{
    const char *what = arena_printf(arena, "%s %s", act->on_house ? "house" : "master", subject_of(act));
    switch (act->kind) {
    case ACT_ENTER:
        return arena_printf(arena, "entered pieces %.*s and weight %.*s%s%s for %s", STR_ARG(act->pieces),
                            STR_ARG(act->weight), act->unit.n > 0 ? " " : "",
                            act->unit.n > 0 ? weight_unit_name(weight_unit(act->unit)) : "", what);
    case ACT_CANCEL:
        return arena_printf(arena, "cancelled %s", what);
    case ACT_RESTORE:
        return arena_printf(arena, "restored %s", what);
    case ACT_KEEP:
        return arena_printf(arena, "kept %s as it is", what);
    case ACT_CLEAR:
        return arena_printf(arena, "cleared the rejection of %s", what);
    case ACT_SEND:
        return arena_printf(arena, "sent %s at once", what);
    default:
        return arena_printf(arena, "chose the route %s%s for %s", act->route.origin.p,
                            act->route.destination.p, what);
    }
}

Str air_act_message_key(const AirAct *act, Arena *arena)
{
    if (act->kind == ACT_CANCEL)
        return str_of(act->key.text);
    return str_of(arena_printf(arena, "%s %s", air_acts[act->kind].action, subject_of(act)));
}
