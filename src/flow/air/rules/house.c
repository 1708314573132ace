#include "flow/air/rules/house.h"

static bool has_type(const HouseRecord *record, const char *type)
{
    return str_is(house_record_slot_type(record), type);
}

Str house_record_slot_type(const HouseRecord *record)
{
    return (Str){record->slot, strcspn(record->slot, "/")};
}

Str house_fields_get(Str fields, const char *name)
{
    Str wanted = str_of(name);
    for (Str rest = fields; rest.n > 0;) {
        Str field = str_cut(&rest, '\t');
        if (field.n > wanted.n && field.p[wanted.n] == '=' && str_starts(field, wanted))
            return str_skip(field, wanted.n + 1);
    }
    return STR("");
}

Str house_record_field(const HouseRecord *record, const char *name)
{
    return house_fields_get(record->fields, name);
}

Place house_record_place(const HouseRecord *record, const char *field)
{
    return (Place){record->origin.file, record->origin.line, field, house_record_field(record, field)};
}

/* Adding */

static Str pack_fields(const HouseField *values, size_t n, Arena *arena)
{
    size_t size = 0;
    for (size_t i = 0; i < n; i++)
        size += values[i].value.n > 0 ? strlen(values[i].name) + values[i].value.n + 2 : 0;

    char *fields = arena_alloc(arena, size + 1);
    char *end = fields;
    for (size_t i = 0; i < n; i++) {
        Str value = values[i].value;
        if (value.n == 0)
            continue;
        end = g_stpcpy(end, values[i].name);
        *end++ = '=';
        for (size_t at = 0; at < value.n; at++)
            *end++ = g_ascii_iscntrl(value.p[at]) ? ' ' : value.p[at];
        *end++ = '\t';
    }
    return (Str){fields, size};
}

Strs house_fields_names(Str fields, Arena *arena)
{
    Strs names = {0};
    while (fields.n > 0) {
        Str field = str_cut(&fields, '\t');
        list_add(arena, &names, arena_copy(arena, str_cut(&field, '=')));
    }
    return names;
}

Str house_fields_with(Str fields, const char *name, Str value, Arena *arena)
{
    LIST_OF(HouseField) values = {0};
    Strs names = house_fields_names(fields, arena);
    for (size_t i = 0; i < names.n; i++)
        if (!str_is(names.items[i], name))
            list_add(arena, &values,
                     (HouseField){names.items[i].p, house_fields_get(fields, names.items[i].p)});
    list_add(arena, &values, (HouseField){name, value});
    return pack_fields(values.items, values.n, arena);
}

static const char *slot_for(const House *house, Str type, const HouseRecord *record, Arena *arena)
{
    if (str_is(type, "PRT"))
        return arena_printf(arena, "PRT/%.*s", STR_ARG(house_record_field(record, "PartyType")));
    if (!str_is(type, "OCI"))
        return arena_copy(arena, type).p;

    /* An FHL may repeat its qualifiers, as for a list of UN numbers, and means every line. */
    if (record->origin.from_fhl)
        return arena_printf(arena, "OCI/%zu", house->records.n);
    Str country = house_record_field(record, "Country");
    Str subject = house_record_field(record, "Subject");
    Str kind = house_record_field(record, "Kind");
    return arena_printf(arena, "OCI/%.*s/%.*s/%.*s", STR_ARG(country), STR_ARG(subject), STR_ARG(kind));
}

void house_add(House *house, Str type, const HouseField *values, size_t n, HouseOrigin origin, Arena *arena)
{
    HouseRecord record = {.fields = pack_fields(values, n, arena), .origin = origin};
    record.slot = slot_for(house, type, &record, arena);
    list_add(arena, &house->records, record);

    Str tracking_id = has_type(&record, "MAN") ? house_record_field(&record, "PackageTrackingID") : STR("");
    if (tracking_id.n > 0)
        list_add(arena, &house->tracking_ids, arena_copy(arena, tracking_id));
}

/* Merging */

/* Where the latest FHL starts. What FHLs told before that record is out of date. */
typedef struct {
    int64_t arrival;
    size_t position;
} LatestFhl;

static const HouseRecord *record_at(const House *house, const House *news, size_t position)
{
    size_t n = house->records.n;
    return position < n ? &house->records.items[position] : &news->records.items[position - n];
}

static LatestFhl find_latest_fhl(const House *house, const House *news)
{
    LatestFhl latest = {0};
    for (size_t i = 0; i < news->records.n + house->records.n; i++) {
        const HouseRecord *record = record_at(house, news, i);
        if (record->origin.from_fhl && has_type(record, "MAN") && record->origin.arrival >= latest.arrival)
            latest = (LatestFhl){record->origin.arrival, i < house->records.n ? 0 : i};
    }
    return latest;
}

static void merge_records(House *merged, const House *house, const House *news, Arena *arena)
{
    size_t n = house->records.n + news->records.n;
    merged->records.items = arena_make(arena, HouseRecord, n);
    merged->records.room = n;

    LatestFhl latest = find_latest_fhl(house, news);
    g_autoptr(GHashTable) slots = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < n; i++) {
        const HouseRecord *record = record_at(house, news, i);
        if (record->origin.from_fhl && (record->origin.arrival < latest.arrival || i < latest.position))
            continue;
        HouseRecord *holder = g_hash_table_lookup(slots, record->slot);
        if (!holder) {
            holder = &merged->records.items[merged->records.n++];
            g_hash_table_insert(slots, (char *)record->slot, holder);
        }
        if (record->origin.arrival >= holder->origin.arrival)
            *holder = *record;
    }
}

static void merge_tracking_ids(House *merged, const House *house, const House *news, Arena *arena)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const Strs *lists[] = {&house->tracking_ids, &news->tracking_ids};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; i < lists[list]->n; i++)
            if (g_hash_table_add(seen, (char *)lists[list]->items[i].p))
                list_add(arena, &merged->tracking_ids, lists[list]->items[i]);
}

House house_merge(const House *house, const House *news, Arena *arena)
{
    House merged = {.key = news->key};
    merge_records(&merged, house, news, arena);
    merge_tracking_ids(&merged, house, news, arena);
    return merged;
}

/* Questions */

const HouseRecord *house_record(const House *house, const char *slot)
{
    for (size_t i = 0; i < house->records.n; i++)
        if (g_str_equal(house->records.items[i].slot, slot))
            return &house->records.items[i];
    return NULL;
}

bool house_is_from_fhl(const House *house)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    return manifest && manifest->origin.from_fhl;
}

Parts house_parts(const House *house)
{
    Parts parts = 0;
    for (size_t i = 0; i < house->records.n; i++) {
        Str qualifier = str_of(house->records.items[i].slot);
        Str type = str_cut(&qualifier, '/');
        parts |= parts_of_record(type, qualifier);
    }
    return parts;
}

Parts house_lacks(const House *house, Parts required)
{
    return house_is_from_fhl(house) ? 0 : required & ~house_parts(house);
}

int64_t house_arrival(const House *house)
{
    int64_t latest = 0;
    for (size_t i = 0; i < house->records.n; i++)
        latest = MAX(latest, house->records.items[i].origin.arrival);
    return latest;
}

/* Packing. A line starts with a letter that says what it holds, and tabs separate its parts:
 *
 *     R<arrival> <line> <file> <slot> <fields>     a record from a manifest; F for one from an FHL
 *     S<fields>                                    what files said for the record above
 *     G<fields>                                    what guests said for it
 *     T<tracking id> */

Str house_pack(const House *house, Arena *arena)
{
    g_autoptr(GString) text = g_string_sized_new(2048);
    for (size_t i = 0; i < house->records.n; i++) {
        const HouseRecord *record = &house->records.items[i];
        const HouseOrigin *origin = &record->origin;
        g_string_append_printf(text, "%c%" G_GINT64_FORMAT "\t%" G_GINT64_FORMAT "\t",
                               origin->from_fhl ? 'F' : 'R', origin->arrival, origin->line);
        string_append_visible(text, str_of(origin->file));
        g_string_append_c(text, '\t');
        g_string_append(text, record->slot);
        g_string_append_c(text, '\t');
        string_append(text, record->fields);
        g_string_append_c(text, '\n');
        if (record->filed.p)
            g_string_append_printf(text, "S%.*s\n", STR_ARG(record->filed));
        if (record->guest_words.n > 0)
            g_string_append_printf(text, "G%.*s\n", STR_ARG(record->guest_words));
    }
    for (size_t i = 0; i < house->tracking_ids.n; i++)
        g_string_append_printf(text, "T%s\n", house->tracking_ids.items[i].p);
    return arena_copy(arena, str_of_string(text));
}

static HouseRecord unpack_record(Str line, Arena *arena)
{
    HouseRecord record = {.origin.from_fhl = line.p[0] == 'F'};
    record.origin.arrival = g_ascii_strtoll(str_cut(&line, '\t').p + 1, NULL, 10);
    record.origin.line = g_ascii_strtoll(str_cut(&line, '\t').p, NULL, 10);
    record.origin.file = arena_copy(arena, str_cut(&line, '\t')).p;
    record.slot = arena_copy(arena, str_cut(&line, '\t')).p;
    record.fields = line;
    return record;
}

House house_unpack(HouseKey key, Str packed, Arena *arena)
{
    House house = {.key = key};
    while (packed.n > 0) {
        Str line = str_cut(&packed, '\n');
        if (line.p[0] == 'T')
            list_add(arena, &house.tracking_ids, arena_copy(arena, str_skip(line, 1)));
        else if (line.p[0] == 'S' && house.records.n > 0)
            house.records.items[house.records.n - 1].filed = str_skip(line, 1);
        else if (line.p[0] == 'G' && house.records.n > 0)
            house.records.items[house.records.n - 1].guest_words = str_skip(line, 1);
        else
            list_add(arena, &house.records, unpack_record(line, arena));
    }
    return house;
}
