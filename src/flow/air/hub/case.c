#include "flow/air/hub/case.h"

#include "engine/flow.h"
#include "flow/air/rules/manifest.h"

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

/* `slot` picks one record of each house, or is NULL for all. */
static Message *write_case(const AirRules *rules, const House *houses, size_t n, const char *slot, Str key,
                           Arena *arena)
{
    MessageContext context = {.form = {.utf8 = true, .own_types = true}};
    Reading reading = rules->reading;
    excerpt_adjust(&context, &reading, arena);
    Writer writer = writer_for(&reading, WRITE_CSV);

    Excerpt excerpt = excerpt_new(arena);
    excerpt_start(&excerpt, context.form);
    Message *message = arena_make(arena, Message, 1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const House *house = houses; house < houses + n; house++) {
        /* The latest, so that the repair may replace any of these records. */
        message->arrival = MAX(message->arrival, house_arrival(house));
        for (size_t i = 0; i < house->records.n; i++) {
            const HouseRecord *record = &house->records.items[i];
            if (slot && (!g_str_equal(record->slot, slot) || record->origin.from_fhl))
                continue;
            HouseRecord shown = as_in_manifest(house, record, arena);
            manifest_write(&writer, house, &shown, g_string_truncate(line, 0), &(Problems){arena});
            excerpt_add(&excerpt, str_of_string(line), record->origin.line);
        }
    }

    Part part = excerpt_part(&excerpt, key);
    message->key = part.key;
    message->context = part.context;
    message->body = part.body;
    list_add(arena, &message->references, key_master(&houses->key));
    return message;
}

const Message *case_for_house(const AirRules *rules, const House *house, const Problems *problems,
                              Arena *arena)
{
    Message *message = write_case(rules, house, 1, NULL, str_of(house->key.text), arena);
    message->problems = *problems;
    list_add(arena, &message->references, key_house(&house->key));
    for (size_t i = 0; i < house->tracking_ids.n; i++)
        list_add(arena, &message->references, house->tracking_ids.items[i]);
    return message;
}

const Message *case_for_master(const AirRules *rules, const House *houses, size_t n, const Problems *problems,
                               Arena *arena)
{
    bool of_route = g_str_equal(problems_first_error(problems)->code, MASTER_ROUTE_DIFFERS);
    Message *message =
        write_case(rules, houses, n, of_route ? SLOT_MANIFEST : SLOT_GOODS, key_master(&houses->key), arena);
    message->problems = *problems;
    return message;
}
