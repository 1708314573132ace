#include "flow/air/rules/rules.h"

#include "format/records/field/field.h"

/* What the flow relies on a partner's layout to have checked. */
typedef struct {
    const char *type, *name;
    FieldKind kind; /* KIND_TEXT stands for any. */
    size_t width;   /* The most allowed, and for digits the least too. 0 for any. */
    const char *words;
} Need;

static const Need KEY_NEEDS[] = {
    {NULL, "AirlinePrefix", KIND_DIGITS, PREFIX_DIGITS, "type: digits, width: 3, "},
    {NULL, "AWBSerialNumber", KIND_DIGITS, SERIAL_DIGITS, "type: digits, width: 8, "},
    {NULL, "HouseAirWayBill", KIND_CODE, MAX_HOUSE_NUMBER, "type: code, a width of at most 12, "},
};

static const Need RECORD_NEEDS[] = {
    {"MAN", "AirportOrigin", KIND_TEXT, 3, "width: 3, "},
    {"MAN", "AirportArrival", KIND_TEXT, 3, "width: 3, "},
    {"GDS", "Pieces", KIND_WHOLE, 0, "type: whole, "},
    {"GDS", "Weight", KIND_NUMBER, 0, "type: number, "},
    {"PRT", "PartyType", KIND_TEXT, 0, ""},
};

static bool meets(const LayoutField *field, const Need *need)
{
    bool kind_fits = need->kind == KIND_TEXT || field->kind == need->kind;
    bool width_fits = need->kind == KIND_DIGITS
                          ? field->width == need->width
                          : !need->width || (field->width && field->width <= need->width);
    return kind_fits && width_fits && (field->required || field->fallback.n > 0);
}

/* The field must be among the first `n` of the type. */
static bool check_need(const Layout *layout, const RecordType *type, size_t n, const Need *need,
                       GError **error)
{
    int column = record_type_find_field(type, need->name);
    if (column >= 0 && (size_t)column < n && meets(&type->fields[column], need))
        return true;
    return fail(error, ERROR_SETUP,
                "%s: an air layout needs the field %s in `%s`, with %srequired: true; "
                "start from `crossdock layout show air`",
                layout->name, need->name, need->type ? need->type : "common", need->words);
}

static bool check_layout(const Layout *layout, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEY_NEEDS); i++)
        if (!check_need(layout, &layout->types[0], layout->n_common, &KEY_NEEDS[i], error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(RECORD_NEEDS); i++) {
        const RecordType *type = layout_find_type(layout, str_of(RECORD_NEEDS[i].type));
        if (type && !check_need(layout, type, type->n_fields, &RECORD_NEEDS[i], error))
            return false;
    }
    return true;
}

static const Need *find_need(const RecordType *type, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEY_NEEDS); i++)
        if (g_str_equal(KEY_NEEDS[i].name, name))
            return &KEY_NEEDS[i];
    for (size_t i = 0; i < G_N_ELEMENTS(RECORD_NEEDS); i++)
        if (g_str_equal(RECORD_NEEDS[i].type, type->name) && g_str_equal(RECORD_NEEDS[i].name, name))
            return &RECORD_NEEDS[i];
    return NULL;
}

LayoutField air_rules_loosen_field(const RecordType *type, const LayoutField *field)
{
    const Need *need = find_need(type, field->name);
    if (!need)
        return (LayoutField){.name = field->name, .omittable = field->omittable};
    return (LayoutField){.name = field->name, .kind = need->kind, .width = need->width, .required = true};
}

static void find_columns(AirRules *rules, Arena *arena)
{
    const Layout *layout = rules->reading.layout;
    int corporate_code = record_type_find_field(&layout->types[0], "CorporateCode");
    rules->key = (KeyColumns){
        .prefix = record_type_find_field(&layout->types[0], "AirlinePrefix"),
        .serial = record_type_find_field(&layout->types[0], "AWBSerialNumber"),
        .house = record_type_find_field(&layout->types[0], "HouseAirWayBill"),
        .corporate_code = corporate_code < (int)layout->n_common ? corporate_code : -1,
    };

    TypeColumns *types = arena_make(arena, TypeColumns, layout->n_types);
    for (size_t i = 0; i < layout->n_types; i++) {
        const RecordType *type = &layout->types[i];
        types[i] = (TypeColumns){str_of(type->name), record_type_find_field(type, "PartyType"),
                                 record_type_find_field(type, "PackageTrackingID")};
    }
    rules->types = types;
}

static bool can_hold_party(const Layout *layout, Str party, Arena *arena)
{
    const RecordType *type = layout_find_type(layout, STR("PRT"));
    return type && field_read(&type->fields[record_type_find_field(type, "PartyType")], &party,
                              &(FieldContext){.arena = arena});
}

static bool read_required_parties(AirRules *rules, const Node *map, Arena *arena, GError **error)
{
    const Node *node = node_get(map, "required_parties");
    rules->required = PART_MANIFEST | PART_GOODS;
    for (size_t i = 0; i < rules->required_parties.n; i++) {
        const char *party = rules->required_parties.items[i].p;
        g_autofree char *folded = g_ascii_strup(party, -1);
        Parts part = parts_of_record(STR("PRT"), str_of(folded));
        if (!part)
            return node_fail(node, error, "\"%s\" is not a party type; use IF, EF, SH or CO", party);
        if (node && !can_hold_party(rules->reading.layout, str_of(folded), arena))
            return node_fail(node, error,
                             "the layout allows no PRT record of type %s, so no house could be complete; "
                             "take it out of required_parties",
                             folded);
        rules->required |= part;
    }
    return true;
}

/* Each is read as a record's would be, so that one which no record can have is refused. */
static bool read_corporate_codes(AirRules *rules, const Node *map, Arena *arena, GError **error)
{
    const Node *node = node_get(map, "corporate_codes");
    if (rules->corporate_codes.n > 0 && rules->key.corporate_code < 0)
        return node_fail(node, error, "the layout has no CorporateCode in `common` to compare these with");
    for (size_t i = 0; i < rules->corporate_codes.n; i++) {
        LayoutField field = rules->reading.layout->types[0].fields[rules->key.corporate_code];
        field.name = "corporate_codes";
        Str *code = &rules->corporate_codes.items[i];
        *code = str_trim(*code);
        if (!field_read_constant(&field, code, node, rules->reading.date_order, arena, error))
            return false;
    }
    return true;
}

static bool check_room(const Node *map, const char *name, int64_t bytes, GError **error)
{
    enum { SHORTEST_KEY = PREFIX_DIGITS + SERIAL_DIGITS + 1 };
    return bytes > SHORTEST_KEY ||
           node_fail(node_get(map, name), error,
                     "%s is %d byte%s, in which no record fits; give it a unit, such as 64KB or 256MB", name,
                     (int)bytes, plural(bytes));
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    AirRules *rules = value;
    if (!reading_default_layout(&rules->reading, "air", arena, error) ||
        !check_layout(rules->reading.layout, error))
        return false;

    find_columns(rules, arena);
    return check_room(map, "max_file", rules->reading.max_file, error) &&
           check_room(map, "max_record", rules->reading.max_record, error) &&
           read_corporate_codes(rules, map, arena, error) &&
           read_required_parties(rules, map, arena, error) &&
           type_b_read(&rules->type_b, rules->given_type_b, arena, error);
}

const Shape air_rules_shape = {
    .size = sizeof(AirRules),
    .fields =
        (const Field[]){
            FIELD(AirRules, fhl_version, FIELD_CHOICE, .choices = CHOICES("4", "5"), .fallback = "4",
                  .per_side = true, .help = "The version of FHL to write"),
            {.name = "type_b",
             .type = FIELD_NODE,
             .offset = offsetof(AirRules, given_type_b),
             .per_side = true,
             .help = "A Type B header for each FHL, such as {to: FRAFMLH, from: HAMNLXH}"},
            FIELD(AirRules, required_parties, FIELD_LIST, .fallback = "IF,EF,SH,CO", .per_side = true,
                  .help = "The parties without which a house is incomplete"),
            FIELD(AirRules, corporate_codes, FIELD_LIST, .per_side = true,
                  .help = "The only CorporateCodes to accept"),
            FIELD(AirRules, short_masters, FIELD_CHOICE, .choices = CHOICES("wait", "send"),
                  .fallback = "wait",
                  .help = "What a master's FHLs do while a house is missing from its totals"),
            FIELD(AirRules, reading, FIELD_GROUP, .group = &reading_shape),
            {0},
        },
    .finish = finish,
};
