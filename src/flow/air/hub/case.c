#include "flow/air/hub/case.h"

#include "engine/flow.h"
#include "flow/air/hub/hub.h"
#include "flow/air/rules/manifest.h"

/* A note in a case's context. Its value is a field, as in MAN.FlightNumber. */
#define NOTE_LOOSE "loose"

static const char *field_path(const RecordType *type, const LayoutField *field, Arena *arena)
{
    return arena_printf(arena, "%s.%s", type->name, field->name);
}

static bool is_loose(const Headers *notes, const char *path)
{
    for (size_t i = 0; i < notes->n; i++)
        if (g_str_equal(notes->items[i].name, NOTE_LOOSE) && g_str_equal(notes->items[i].value, path))
            return true;
    return false;
}

/* Writing */

/* A manifest has no place for an entered weight's own unit, so the weight is given in the MAN's. */
static HouseRecord as_in_manifest(const House *house, const HouseRecord *record, Arena *arena)
{
    if (!g_str_equal(record->slot, SLOT_GOODS))
        return *record;
    HouseWeight weight = house_weight(house);
    WeightUnit unit = house_manifest_unit(house);
    Str number = weight.unit == unit
                     ? weight.number
                     : str_of(weight_format(weight_of(weight.number, weight.unit), unit, arena));
    return (HouseRecord){.slot = record->slot,
                         .fields = house_fields_with(record->fields, "Weight", number, arena),
                         .origin = record->origin};
}

/* Beside `decimal: comma`, 1.118 may be a thousand and more, and is refused. 1.1180 is not. */
static Str without_doubtful_points(const Reading *reading, const RecordType *type, Str fields, Arena *arena)
{
    for (size_t i = 0; i < type->n_fields && reading->decimal == DECIMAL_COMMA; i++) {
        Str value = house_fields_get(fields, type->fields[i].name);
        if (type->fields[i].kind == KIND_NUMBER && field_may_have_thousands_point(value))
            fields = house_fields_with(fields, type->fields[i].name,
                                       str_of(arena_printf(arena, "%.*s0", STR_ARG(value))), arena);
    }
    return fields;
}

typedef struct {
    const Reading *reading;
    Arena *arena;
    Excerpt excerpt;
    Headers notes;
    GString *line;
} CaseWriter;

static void note_loose_fields(CaseWriter *self, const RecordType *type, const House *house,
                              const HouseRecord *record)
{
    FieldContext context = reading_field_context(self->reading, self->arena);
    for (const LayoutField *field = type->fields + 1; field < type->fields + type->n_fields; field++) {
        Str stored = manifest_value(house, record, field->name);
        Str read = stored;
        if (field_read(field, &read, &context) && str_equal(read, stored))
            continue;
        const char *path = field_path(type, field, self->arena);
        if (!is_loose(&self->notes, path))
            list_add(self->arena, &self->notes, (Header){.name = NOTE_LOOSE, .value = path});
    }
}

static void write_record(CaseWriter *self, const House *house, const HouseRecord *record)
{
    const RecordType *type = layout_find_type(self->reading->layout, house_record_slot_type(record));
    if (!type)
        return;
    HouseRecord shown = as_in_manifest(house, record, self->arena);
    shown.fields = without_doubtful_points(self->reading, type, shown.fields, self->arena);
    note_loose_fields(self, type, house, &shown);

    Writer writer = writer_for(self->reading, WRITE_CSV);
    manifest_write(&writer, house, &shown, g_string_truncate(self->line, 0), &(Problems){self->arena});
    excerpt_add(&self->excerpt, str_of_string(self->line), record->origin.line);
}

/* In the layout of `owner`. `slot` picks one record of each house, or is NULL for all. */
static Message *write_case(Work *work, const char *owner, const Houses *houses, const char *slot, Str key)
{
    Arena *arena = work->arena;
    CaseWriter self = {.reading = &air_side_rules(flow_side(work->owner, owner))->reading,
                       .arena = arena,
                       .excerpt = excerpt_new(arena),
                       .line = arena_string(arena)};
    excerpt_start(&self.excerpt, (ExcerptForm){.utf8 = true, .own_types = true});
    Message *message = arena_make(arena, Message, 1);
    for (const House *house = houses->items; house < houses->items + houses->n; house++) {
        /* The latest, so that the repair may replace any of these records. */
        message->arrival = MAX(message->arrival, house_arrival(house));
        for (size_t i = 0; i < house->records.n; i++) {
            const HouseRecord *record = &house->records.items[i];
            if (!slot || (g_str_equal(record->slot, slot) && !record->origin.from_fhl))
                write_record(&self, house, record);
        }
    }

    Part part = excerpt_part(&self.excerpt, key);
    message->origin.partner = owner_partner(owner);
    message->key = part.key;
    message->context = part.context;
    message->context.notes = self.notes;
    message->body = part.body;
    list_add(arena, &message->references, key_master(&houses->items[0].key));
    return message;
}

const Message *case_for_house(Work *work, const StoredHouse *stored, const Problems *problems)
{
    const House *house = &stored->house;
    Houses alone = {.items = (House *)house, .n = 1};
    Message *message = write_case(work, stored->owner, &alone, NULL, str_of(house->key.text));
    message->problems = *problems;
    list_add(work->arena, &message->references, key_house(&house->key));
    for (size_t i = 0; i < house->tracking_ids.n; i++)
        list_add(work->arena, &message->references, house->tracking_ids.items[i]);
    return message;
}

const Message *case_for_master(Work *work, const Houses *houses, const Problems *problems)
{
    bool of_route = g_str_equal(problems_first_error(problems)->code, MASTER_ROUTE_DIFFERS);
    Message *message = write_case(work, OWNER_US, houses, of_route ? SLOT_MANIFEST : SLOT_GOODS,
                                  key_master(&houses->items[0].key));
    message->problems = *problems;
    return message;
}

/* Reading an edit */

static RecordType loosen_type(const RecordType *type, const Headers *notes, Arena *arena)
{
    LayoutField *fields = arena_make(arena, LayoutField, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        const LayoutField *field = &type->fields[i];
        fields[i] =
            is_loose(notes, field_path(type, field, arena)) ? air_rules_loosen_field(type, field) : *field;
    }
    RecordType loosened = *type;
    loosened.fields = fields;
    return loosened;
}

void case_adjust_rules(const MessageContext *context, AirRules *rules, Arena *arena)
{
    Layout *layout = arena_make(arena, Layout, 1);
    *layout = *rules->reading.layout;
    RecordType *types = arena_make(arena, RecordType, layout->n_types);
    for (size_t i = 0; i < layout->n_types; i++)
        types[i] = loosen_type(&layout->types[i], &context->notes, arena);
    layout->types = types;
    rules->reading.layout = layout;

    /* The side that sent each record has accepted its code. */
    rules->corporate_codes = (Strs){0};
}

static Str with_unshown_fields(const RecordType *type, Str edited, Str stored, Arena *arena)
{
    Strs names = house_fields_names(stored, arena);
    for (const Str *name = names.items; name < names.items + names.n; name++)
        if (record_type_find_field(type, name->p) < 0)
            edited = house_fields_with(edited, name->p, house_fields_get(stored, name->p), arena);
    return edited;
}

House case_restore_unshown(const Message *message, const House *edited, const House *stored, Arena *arena)
{
    const Layout *layout = ((const AirSettings *)message->settings)->rules.reading.layout;
    House whole = {.key = edited->key, .tracking_ids = edited->tracking_ids};
    for (size_t i = 0; i < edited->records.n; i++) {
        HouseRecord record = edited->records.items[i];
        const HouseRecord *held = house_record(stored, record.slot);
        const RecordType *type = layout_find_type(layout, house_record_slot_type(&record));
        if (held && type && !held->origin.from_fhl)
            record.fields = with_unshown_fields(type, record.fields, held->fields, arena);
        list_add(arena, &whole.records, record);
    }
    return whole;
}
