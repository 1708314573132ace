#include "flow/air/rules/manifest.h"

static const ProblemDef WRONG_SENDER = {"unknown-corporate-code",
                                        "Correct it, or add it to the flow's `corporate_codes`.",
                                        .partner_advice = "Correct it, or ask us to accept it."};

bool manifest_key(const AirRules *rules, const Record *record, HouseKey *key)
{
    Str prefix = record->values[rules->key.prefix];
    Str serial = record->values[rules->key.serial];
    Str house = record->values[rules->key.house];
    if (prefix.n == 0 || serial.n == 0 || house.n == 0)
        return false;
    *key = key_make(prefix, serial, house);
    return true;
}

Str manifest_master(const AirRules *rules, const Record *record, Arena *arena)
{
    Str prefix = record->values[rules->key.prefix];
    Str serial = record->values[rules->key.serial];
    if (prefix.n == 0 || serial.n == 0)
        return STR("");
    return str_of(arena_printf(arena, "%.*s-%.*s", STR_ARG(prefix), STR_ARG(serial)));
}

/* The reader leaves a wrong value empty, so only its problem has what was written. */
Str manifest_as_written(const AirRules *rules, const Record *record, int column, const Problems *problems)
{
    const char *field = rules->reading.layout->common[column].name;
    for (size_t i = problems->n; i > 0 && problems->items[i - 1].line == record->line; i--)
        if (g_str_equal(problems->items[i - 1].field, field))
            return str_of(problems->items[i - 1].value);
    return record->values[column];
}

Parts manifest_part(const AirRules *rules, const Record *record)
{
    const TypeColumns *type = &rules->types[record->type->index];
    return parts_of_record(type->name, type->party_type >= 0 ? record->values[type->party_type] : STR(""));
}

Str manifest_tracking_id(const AirRules *rules, const Record *record)
{
    int column = record->type ? rules->types[record->type->index].tracking_id : -1;
    return column >= 0 ? record->values[column] : STR("");
}

bool manifest_check_sender(const AirRules *rules, const Record *record, const char *file, Problems *problems)
{
    if (rules->corporate_codes.n == 0)
        return true;

    Str code = record->values[rules->key.corporate_code];
    for (size_t i = 0; i < rules->corporate_codes.n; i++)
        if (str_equal_words(code, rules->corporate_codes.items[i]))
            return true;
    /* The reader has reported a code that it could not read. */
    if (code.n > 0 || !record->bad)
        problem_add(problems, &WRONG_SENDER, (Place){file, record->line, "CorporateCode", code},
                    "Manifests with this corporate code are not accepted here.");
    return false;
}

void manifest_add(const AirRules *rules, const Record *record, const char *file, House *house, Arena *arena)
{
    const RecordType *type = record->type;
    g_autofree HouseField *values = g_new(HouseField, type->n_fields);
    size_t n = 0;
    for (int i = 1; i < (int)type->n_fields; i++)
        if (i != rules->key.prefix && i != rules->key.serial && i != rules->key.house)
            values[n++] = (HouseField){type->fields[i].name, record->values[i]};
    house_add(house, str_of(type->name), values, n, (HouseOrigin){.file = file, .line = record->line}, arena);
}

Str manifest_value(const House *house, const HouseRecord *record, const char *field)
{
    if (g_str_equal(field, "AirlinePrefix"))
        return key_prefix(&house->key);
    if (g_str_equal(field, "AWBSerialNumber"))
        return key_serial(&house->key);
    if (g_str_equal(field, "HouseAirWayBill"))
        return key_house(&house->key);
    return house_record_field(record, field);
}

void manifest_write(const Writer *writer, const House *house, const HouseRecord *record, GString *out,
                    Problems *problems)
{
    const RecordType *type = layout_find_type(writer->layout, house_record_slot_type(record));
    if (!type)
        return;

    g_autofree Str *values = g_new(Str, type->n_fields);
    values[0] = str_of(type->name);
    for (size_t i = 1; i < type->n_fields; i++)
        values[i] = manifest_value(house, record, type->fields[i].name);
    Record written = {.type = type, .values = values, .line = record->origin.line};
    writer_add(writer, &written, out, record->origin.file, problems);
}
