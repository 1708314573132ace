#include "flow/air/hub/act.h"

#include "base/shape.h"
#include "format/field.h"
#include "ops/json.h"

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

const Act *act_read(ActKind kind, const json_t *object, const char *file, Problems *problems)
{
    Arena *arena = problems->arena;
    size_t errors = problems->errors;
    Act *act = arena_make(arena, Act, 1);
    Str house = str_of(json_text_at(object, "house"));
    act->kind = kind;
    act->master = arena_copy(arena, str_of(json_text_at(object, "master")));

    if (!is_master_number(act->master))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "master", act->master},
                    "Write a master's number as in 020-12345675.");
    else if (act->kind != ACT_SEND && !key_parse(act->master, house, &act->key))
        problem_add(problems, &BAD_ACT, (Place){file, 0, "house", house},
                    "A house's number has from 1 to %d letters and digits.", MAX_HOUSE_NUMBER);
    if (act->kind == ACT_ENTER) {
        FieldContext context = {file, .problems = problems, .arena = arena};
        act->pieces = read_figure(object, &PIECES, &context);
        act->weight = read_figure(object, &WEIGHT, &context);
    }
    return problems->errors == errors ? act : NULL;
}

const char *act_deed(const Act *act, Arena *arena)
{
    switch (act->kind) {
    case ACT_ENTER:
        return arena_printf(arena, "entered pieces %.*s and weight %.*s for house %s", STR_ARG(act->pieces),
                            STR_ARG(act->weight), act->key.text);
    case ACT_SEND:
        return arena_printf(arena, "sent master %s at once", act->master.p);
    default:
        return arena_printf(arena, "%s house %s", act->kind == ACT_CANCEL ? "cancelled" : "restored",
                            act->key.text);
    }
}

Str act_message_key(const Act *act, Arena *arena)
{
    if (act->kind == ACT_CANCEL)
        return str_of(act->key.text);
    return str_of(arena_printf(arena, "%s %s", air_acts[act->kind].action,
                               act->kind == ACT_SEND ? act->master.p : act->key.text));
}

House act_goods(const Act *act, const House *house, Origin origin, Arena *arena)
{
    LIST_OF(NamedValue) values = {0};
    list_add(arena, &values, (NamedValue){"Pieces", act->pieces});
    list_add(arena, &values, (NamedValue){"Weight", act->weight});

    const HouseRecord *before = house_record(house, SLOT_GOODS);
    if (!before)
        list_add(arena, &values,
                 (NamedValue){"CorporateCode", record_field(&house->records.items[0], "CorporateCode")});
    for (Str rest = before ? before->fields : STR(""); rest.n > 0;) {
        Str value = str_cut(&rest, '\t'), name = str_cut(&value, '=');
        if (!str_is(name, "Pieces") && !str_is(name, "Weight"))
            list_add(arena, &values, (NamedValue){arena_copy(arena, name).p, value});
    }

    House news = {.key = house->key};
    house_add(&news, STR(SLOT_GOODS), values.items, values.n, origin, arena);
    return news;
}
