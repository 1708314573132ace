#include "flow/air/hub/revise.h"

#include "engine/flow.h"
#include "flow/air/hub/guest.h"
#include "flow/air/rules/master.h"

typedef struct {
    const House *house;
    const Message *message;
    const Guest *guest; /* NULL unless the message is a guest's. */
    Arena *arena;
    RevisedHouse result;
} Reviser;

/* Whether a file's weight is the one that an operator or a guest gave, and lacks only its unit. */
static bool is_entered_weight(const House *house, Str said)
{
    HouseWeight entered = house_weight(house);
    return str_equal(said, entered.number) && entered.unit == house_manifest_unit(house);
}

static void revise_field(Reviser *self, HouseRecord *record, const HouseRecord *said, const char *name)
{
    Str former = house_record_field(record, name);
    RevisedField field = {.value = former, .filed = house_fields_get(record->filed, name)};
    Revision revision = revision_apply(&field, house_record_field(said, name), self->message);
    if (revision == REVISION_OVERRULED &&
        !(g_str_equal(name, "Weight") && is_entered_weight(self->house, field.value)))
        list_add(self->arena, &self->result.overruled,
                 (OverruledField){.place = house_record_place(said, name),
                                  .former = former,
                                  .by_guest = guest_has_set(record, name, self->arena)});
    if (revision != REVISION_NONE)
        record->fields = house_fields_with(record->fields, name, field.value, self->arena);
}

/* Whether each of `some` has the same value in `all`. */
static bool fields_within(Str some, Str all, Arena *arena)
{
    Strs names = house_fields_names(some, arena);
    for (size_t i = 0; i < names.n; i++)
        if (!str_equal(house_fields_get(some, names.items[i].p), house_fields_get(all, names.items[i].p)))
            return false;
    return true;
}

static bool same_fields(Str a, Str b, Arena *arena)
{
    return str_equal(a, b) || (a.n == b.n && fields_within(a, b, arena));
}

/* A spreadsheet that is saved again may write 20 as 20.0, which is no news. So a figure that the house has
 * had keeps the spelling that it had. */
static HouseRecord respell_figures(const House *house, const HouseRecord *said, Arena *arena)
{
    static const char *const FIGURES[] = {"Pieces", "Weight", "Value"};
    HouseRecord record = *said;
    const HouseRecord *held = g_str_equal(said->slot, SLOT_GOODS) ? house_record(house, SLOT_GOODS) : NULL;
    for (size_t i = 0; held && i < G_N_ELEMENTS(FIGURES); i++) {
        Str given = house_record_field(said, FIGURES[i]);
        Str known = house_fields_get(held->filed, FIGURES[i]);
        if (!figure_equal(given, known))
            known = g_str_equal(FIGURES[i], "Weight") ? house_weight(house).number
                                                      : house_record_field(held, FIGURES[i]);
        if (!str_equal(given, known) && figure_equal(given, known))
            record.fields = house_fields_with(record.fields, FIGURES[i], known, arena);
    }
    return record;
}

/* For the owner's word, ours, or an operator's. */
static void revise_fields(Reviser *self, HouseRecord *record, const HouseRecord *said)
{
    Strs old_names = house_fields_names(record->fields, self->arena);
    Strs new_names = house_fields_names(said->fields, self->arena);
    for (size_t i = 0; i < new_names.n; i++)
        revise_field(self, record, said, new_names.items[i].p);
    for (size_t i = 0; i < old_names.n; i++)
        if (house_record_field(said, old_names.items[i].p).n == 0)
            revise_field(self, record, said, old_names.items[i].p);
}

/* `held` is the house's record for that slot; or NULL. */
static HouseRecord revise_record(Reviser *self, const HouseRecord *held, const HouseRecord *said)
{
    bool is_filed = !message_is_edit(self->message) && !self->guest;
    HouseRecord record = {.slot = said->slot, .fields = said->fields, .origin = said->origin};
    if (held)
        record.guest_words = held->guest_words;
    /* Where only files have spoken, each field ends as the latest has it. */
    if (is_filed && !(held && held->filed.p))
        return record;

    record.fields = held ? held->fields : STR("");
    record.filed = held && held->filed.p ? held->filed : record.fields;
    if (self->guest)
        guest_revise_record(self->guest, &record, said);
    else
        revise_fields(self, &record, said);

    if (is_filed)
        record.filed = said->fields;
    if (same_fields(record.fields, record.filed, self->arena))
        record.filed = (Str){0};
    return record;
}

/* An entered weight in the MAN's unit is the same as a file's with that number. */
static Str fields_to_compare(const House *house, const HouseRecord *record, Arena *arena)
{
    if (!record->filed.p || !g_str_equal(record->slot, SLOT_GOODS))
        return record->fields;
    HouseWeight weight = house_weight(house);
    return weight.unit == house_manifest_unit(house)
               ? house_fields_with(record->fields, "Weight", weight.number, arena)
               : record->fields;
}

static bool same_data(const House *a, const House *b, Arena *arena)
{
    if (a->records.n != b->records.n || a->tracking_ids.n != b->tracking_ids.n ||
        house_is_from_fhl(a) != house_is_from_fhl(b))
        return false;
    for (const HouseRecord *record = a->records.items; record < a->records.items + a->records.n; record++) {
        const HouseRecord *other = house_record(b, record->slot);
        if (!other ||
            !same_fields(fields_to_compare(a, record, arena), fields_to_compare(b, other, arena), arena))
            return false;
    }
    return true;
}

RevisedHouse house_revise(const House *house, const char *owner, const House *prepared,
                          const Message *message, Arena *arena)
{
    const char *sender = message->origin.partner;
    Guest guest = {.name = sender, .house = house, .said = prepared, .arena = arena};
    bool is_guest = sender && !message_is_edit(message) && g_strcmp0(owner, sender) != 0;
    Reviser self = {.house = house, .message = message, .guest = is_guest ? &guest : NULL, .arena = arena};
    House revised = {.key = prepared->key, .tracking_ids = prepared->tracking_ids};
    for (size_t i = 0; i < prepared->records.n; i++) {
        HouseRecord said = respell_figures(house, &prepared->records.items[i], arena);
        const HouseRecord *held = house_record(house, said.slot);
        if (!held || held->origin.arrival <= message->origin.rank)
            list_add(arena, &revised.records, revise_record(&self, held, &said));
        else if (!same_fields(fields_to_compare(house, held, arena), said.fields, arena))
            list_add(arena, &self.result.left_alone, str_of(said.slot));
    }
    self.result.house = house_merge(house, &revised, arena);
    self.result.changed = !same_data(house, &self.result.house, arena);
    return self.result;
}
