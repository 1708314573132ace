#include "flow/air/hub/guest.h"

#include "flow/air/rules/master.h"

/* In a record's `guest_words`, as in scales/Weight. */
static const char *word_name(const Guest *self, const char *field)
{
    return arena_printf(self->arena, "%s/%s", self->name, field);
}

static const char *field_of_word(Str name)
{
    str_cut(&name, '/');
    return name.p;
}

static Str last_word(const Guest *self, const HouseRecord *record, const char *field)
{
    return house_fields_get(record->guest_words, word_name(self, field));
}

/* The unit of the guest's weights. Empty if it has never given one, and so goes by the house's. */
static Str own_unit(const Guest *self)
{
    const HouseRecord *goods = house_record(self->said, SLOT_GOODS);
    Str code = goods ? house_record_field(goods, "WeightCode") : STR("");
    if (code.n > 0 || house_record(self->said, SLOT_MANIFEST)) {
        WeightUnit unit = code.n > 0 ? weight_unit(code) : house_manifest_unit(self->said);
        return str_of(arena_printf(self->arena, "%c", unit));
    }
    const HouseRecord *manifest = house_record(self->house, SLOT_MANIFEST);
    return manifest ? last_word(self, manifest, "WeightCode") : STR("");
}

/* A record's fields as the guest means them: a weight carries its unit, as in 26.5K. */
static Str fields_with_unit(const Guest *self, const HouseRecord *said)
{
    Str unit = own_unit(self);
    if (g_str_equal(said->slot, SLOT_MANIFEST))
        return house_fields_with(said->fields, "WeightCode", unit, self->arena);
    if (!g_str_equal(said->slot, SLOT_GOODS))
        return said->fields;
    Str number = house_record_field(said, "Weight");
    Str weight = str_of(arena_printf(self->arena, "%.*s%.*s", STR_ARG(number), STR_ARG(unit)));
    return house_fields_with(said->fields, "Weight", weight, self->arena);
}

static void take_word(const Guest *self, HouseRecord *record, const char *field, Str value)
{
    if (str_equal(value, last_word(self, record, field)))
        return;
    record->guest_words = house_fields_with(record->guest_words, word_name(self, field), value, self->arena);
    if (!g_str_equal(field, "WeightCode") && !g_str_equal(field, "CorporateCode"))
        record->fields = house_fields_with(record->fields, field, value, self->arena);
}

void guest_revise_record(const Guest *guest, HouseRecord *record, const HouseRecord *said)
{
    Str fields = fields_with_unit(guest, said);
    Strs earlier = house_fields_names(record->guest_words, guest->arena);
    Strs given = house_fields_names(fields, guest->arena);
    for (size_t i = 0; i < given.n; i++)
        take_word(guest, record, given.items[i].p, house_fields_get(fields, given.items[i].p));

    /* A blank clears a field only if this guest had filled it. */
    for (size_t i = 0; i < earlier.n; i++) {
        const char *field = field_of_word(earlier.items[i]);
        take_word(guest, record, field, house_fields_get(fields, field));
    }
}

bool guest_has_set(const HouseRecord *record, const char *field, Arena *arena)
{
    Str value = house_record_field(record, field);
    Strs names = house_fields_names(record->guest_words, arena);
    for (const Str *name = names.items; name < names.items + names.n; name++)
        if (g_str_equal(field_of_word(*name), field) &&
            str_equal(house_fields_get(record->guest_words, name->p), value))
            return true;
    /* No word is kept of a blank, so any guest of the record may have cleared it. */
    return value.n == 0 && names.n > 0;
}
