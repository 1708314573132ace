#include "flow/air/rules/fhl_house.h"

#include "flow/air/rules/figures.h"

const ProblemDef FHL_SYNTAX = {"fhl-syntax", "Correct the line, or ask the sender to.",
                               .partner_advice = "Correct the line."};

/* A tagged line and those that carry it on, each without its tag and first slash. */
typedef struct {
    ImpLine head;
    LIST_OF(ImpLine) lines;
} Segment;

typedef struct {
    int64_t line;
    Str name, street, city, state, country, postal_code, phone;
} Party;

typedef struct {
    int64_t line;
    Str country, subject, kind, value;
} Customs;

/* A house as far as it has been read. */
typedef struct {
    FhlReader *reader;
    Arena *arena;
    Problems *problems;

    int64_t line;
    Str number, origin, destination, pieces, unit, weight, goods;
    Str description, tariff, currency, value;
    Party shipper, consignee;
    LIST_OF(Customs) customs;
} Draft;

/* Values */

static void refuse(Draft *draft, int64_t line, const char *field, Str value, const char *cause)
{
    problem_add(draft->problems, &FHL_SYNTAX, (Place){draft->reader->file, line, field, value}, "%s", cause);
}

static Str required(Draft *draft, int64_t line, const char *field, Str value)
{
    if (value.n == 0)
        refuse(draft, line, field, value, "This is required, and is missing.");
    return value;
}

void fhl_look_up(const FhlReader *reader, const char *table_name, Str code, Place place, Problems *problems)
{
    const CodeTable *table = code_tables_get(reader->tables, table_name);
    if (code.n > 0 && !code_table_has(table, code))
        code_table_report_miss(table, code_table_is_partial(table), place, problems);
}

static Str look_up(Draft *draft, int64_t line, const char *field, Str value, const char *table_name)
{
    Str code = arena_upper(draft->arena, value);
    fhl_look_up(draft->reader, table_name, code, (Place){draft->reader->file, line, field, value},
                draft->problems);
    return code;
}

static Str join(Draft *draft, const ImpLine *lines, size_t n)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < n; i++) {
        string_append(text, str_trim(lines[i].text));
        g_string_append_c(text, ' ');
    }
    return arena_copy(draft->arena, str_trim(str_of_string(text)));
}

static Segment take_segment(Draft *draft)
{
    ImpLines *lines = &draft->reader->lines;
    Segment segment = {.head = lines->line};
    do {
        ImpLine line = imp_take(lines);
        bool bare_tag = !memchr(line.text.p, '/', line.text.n);
        str_cut(&line.text, '/');
        if (!bare_tag)
            list_add(draft->arena, &segment.lines, line);
    } while (str_starts(lines->line.text, STR("/")));
    return segment;
}

static Str first_line(const Segment *segment)
{
    return segment->lines.n > 0 ? segment->lines.items[0].text : STR("");
}

/* Segments */

/* The inner count, and the handling codes on the next line, have no field in a manifest. */
static void read_summary(Draft *draft, const Segment *segment)
{
    Str rest = first_line(segment);
    int64_t line = draft->line = segment->head.number;
    draft->number = imp_element(&rest);
    Str route = imp_element(&rest);
    draft->pieces = imp_element(&rest);
    Str weight = imp_element(&rest);
    Str inner_count = imp_element(&rest);
    draft->unit = arena_upper(draft->arena, str_head(weight, 1));
    draft->weight = str_skip(weight, 1);

    if (route.n != 6) {
        refuse(draft, line, "HBS", segment->head.text,
               "The line should look like HBS/H0001/FRAJFK/3/K42.5//PUMP PARTS.");
        return;
    }
    draft->origin = look_up(draft, line, "AirportOrigin", str_head(route, 3), "airports");
    draft->destination = look_up(draft, line, "AirportArrival", str_skip(route, 3), "airports");
    if (!imp_is_amount(draft->pieces, 0) || draft->pieces.n > 4)
        refuse(draft, line, "Pieces", draft->pieces, "Pieces are a whole number from 1 to 9999.");
    if (!(str_is(draft->unit, "K") || str_is(draft->unit, "L")) || !imp_is_amount(draft->weight, 1))
        refuse(draft, line, "Weight", weight, "A weight is K or L and a number above 0, such as K42.5.");
    if (inner_count.n > 0 && !str_is(inner_count, "0") && !imp_is_amount(inner_count, 0))
        refuse(draft, line, "HBS", inner_count,
               "An inner count, or nothing, stands between weight and goods.");
    else
        draft->goods = required(draft, line, "DescriptionOfGoods", str_trim(rest));
}

/* A full line was cut wherever it ended, perhaps inside a word. A shorter one ended between words. */
static void read_text(Draft *draft, const Segment *segment)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool between_words = false;
    for (size_t i = 0; i < segment->lines.n; i++) {
        Str line = segment->lines.items[i].text;
        Str words = str_trim(line);
        if (between_words || words.p > line.p)
            g_string_append_c(text, ' ');
        string_append(text, words);
        between_words = words.p + words.n - line.p < IMP_TEXT_LINE;
    }
    draft->description = arena_copy(draft->arena, str_trim(str_of_string(text)));
}

/* A GDS has room for one tariff code. */
static void read_tariff(Draft *draft, const Segment *segment)
{
    Str rest = first_line(segment);
    if (draft->tariff.n == 0)
        draft->tariff = arena_upper(draft->arena, imp_element(&rest));
}

static void read_customs(Draft *draft, const Segment *segment)
{
    for (size_t i = 0; i < segment->lines.n; i++) {
        Str rest = segment->lines.items[i].text;
        Customs customs = {.line = segment->lines.items[i].number};
        customs.country = look_up(draft, customs.line, "Country", imp_element(&rest), "countries");
        customs.subject = arena_upper(draft->arena, imp_element(&rest));
        customs.kind = arena_upper(draft->arena, imp_element(&rest));
        customs.value = required(draft, customs.line, "Value", str_trim(rest));
        list_add(draft->arena, &draft->customs, customs);
    }
}

/* CVD/currency/prepaid or collect/value for carriage/value for customs/value for insurance */
static void read_charges(Draft *draft, const Segment *segment)
{
    Str rest = first_line(segment);
    draft->currency = look_up(draft, segment->head.number, "CurrencyCode", imp_element(&rest), "currencies");
    imp_element(&rest);
    imp_element(&rest);
    Str for_customs = imp_element(&rest);
    draft->value = imp_is_amount(for_customs, 1) ? for_customs : STR("");
}

/* Parties */

/* Reads city/state, then country/postal code and contacts, which may run on into further lines. */
static void read_location(Draft *draft, Party *party, const ImpLine *lines, size_t n)
{
    Str rest = n > 0 ? lines[0].text : STR("");
    party->city = imp_element(&rest);
    party->state = str_trim(rest);
    for (size_t i = 1; i < n; i++) {
        rest = lines[i].text;
        if (i == 1) {
            party->country = look_up(draft, lines[i].number, "Country", imp_element(&rest), "countries");
            party->postal_code = imp_element(&rest);
        }
        while (rest.n > 0) {
            Str means = imp_element(&rest);
            Str number = imp_element(&rest);
            if (str_is(means, "TE") && party->phone.n == 0)
                party->phone = number;
        }
    }
}

static bool starts_with_country(Str line)
{
    Str code = imp_element(&line);
    return code.n == 2 && g_ascii_isalpha(code.p[0]) && g_ascii_isalpha(code.p[1]);
}

/* Version 4 tags none of a party's lines, so the country's line shows where the others stand. A lone spare
 * line is taken for the street's. */
static void read_untagged_party(Draft *draft, Party *party, const ImpLine *lines, size_t n)
{
    size_t country = 3;
    while (country < n && !starts_with_country(lines[country].text))
        country++;
    if (country >= n) {
        refuse(draft, party->line, "Country", STR(""),
               "A party has a line each for its name, street, city and country code, and this one does not.");
        return;
    }
    size_t street = country >= 5 ? 2 : 1;
    party->name = required(draft, party->line, "PartyName", join(draft, lines, street));
    party->street =
        required(draft, party->line, "Address1", join(draft, lines + street, country - 1 - street));
    read_location(draft, party, lines + country - 1, n - country + 1);
    required(draft, party->line, "City", party->city);
}

/* The lines of all the segments with this tag that stand next. */
static Segment take_tagged(Draft *draft, const char *tag)
{
    Segment all = {0};
    while (imp_has_tag(draft->reader->lines.line.text, tag)) {
        Segment segment = take_segment(draft);
        for (size_t i = 0; i < segment.lines.n; i++)
            list_add(draft->arena, &all.lines, segment.lines.items[i]);
    }
    return all;
}

static void read_tagged_party(Draft *draft, Party *party)
{
    Segment name = take_tagged(draft, "NAM");
    Segment street = take_tagged(draft, "ADR");
    Segment location = take_tagged(draft, "LOC");
    party->name = required(draft, party->line, "PartyName", join(draft, name.lines.items, name.lines.n));
    party->street = required(draft, party->line, "Address1", join(draft, street.lines.items, street.lines.n));
    read_location(draft, party, location.lines.items, location.lines.n);
    required(draft, party->line, "City", party->city);
    required(draft, party->line, "Country", party->country);
}

/* Senders mix the two forms whatever version they state, so the lines decide. */
static void read_party(Draft *draft, Party *party, const Segment *segment)
{
    party->line = segment->head.number;
    if (segment->lines.n == 0 || imp_has_tag(draft->reader->lines.line.text, "NAM"))
        read_tagged_party(draft, party);
    else
        read_untagged_party(draft, party, segment->lines.items, segment->lines.n);
}

static void read_shipper(Draft *draft, const Segment *segment)
{
    read_party(draft, &draft->shipper, segment);
}

static void read_consignee(Draft *draft, const Segment *segment)
{
    read_party(draft, &draft->consignee, segment);
}

/* The house */

static const struct {
    const char *tag;
    void (*read)(Draft *draft, const Segment *segment);
    bool repeats;
} SEGMENTS[] = {
    {"HBS", read_summary}, {"TXT", read_text},      {"HTS", read_tariff, true}, {"OCI", read_customs, true},
    {"SHP", read_shipper}, {"CNE", read_consignee}, {"CVD", read_charges},
};

static bool ends_house(Str line)
{
    return line.n == 0 || imp_has_tag(line, "HBS") || imp_has_tag(line, "MBI") ||
           imp_line_kind(line) != IMP_NONE || imp_is_envelope(line);
}

static void read_segments(Draft *draft)
{
    bool seen[G_N_ELEMENTS(SEGMENTS)] = {false};
    do {
        Segment segment = take_segment(draft);
        size_t i = 0;
        while (i < G_N_ELEMENTS(SEGMENTS) && !imp_has_tag(segment.head.text, SEGMENTS[i].tag))
            i++;
        if (i == G_N_ELEMENTS(SEGMENTS)) {
            refuse(draft, segment.head.number, NULL, segment.head.text, "An FHL has no such line here.");
        } else if (seen[i] && !SEGMENTS[i].repeats) {
            refuse(draft, segment.head.number, SEGMENTS[i].tag, segment.head.text,
                   "The house has such a line already. Further lines start with a slash.");
        } else {
            seen[i] = true;
            SEGMENTS[i].read(draft, &segment);
        }
    } while (!ends_house(draft->reader->lines.line.text));
}

#define ADD_RECORD(house, draft, type, at, ...)                                                              \
    do {                                                                                                     \
        const HouseField values[] = {__VA_ARGS__};                                                           \
        HouseOrigin origin = {.from_fhl = true, .file = (draft)->reader->file, .line = (at)};                \
        house_add(house, STR(type), values, G_N_ELEMENTS(values), origin, (draft)->arena);                   \
    } while (0)

static void add_party(House *house, const Draft *draft, Str type, const Party *party)
{
    if (party->line > 0)
        ADD_RECORD(house, draft, "PRT", party->line, {"PartyType", type}, {"PartyName", party->name},
                   {"Address1", party->street}, {"City", party->city}, {"State", party->state},
                   {"Country", party->country}, {"PostalCode", party->postal_code}, {"Phone", party->phone});
}

/* Empty if the MBI line lacks its route or its totals. */
static Str master_figures(const Draft *draft)
{
    Figures read = figures_of_master(draft->reader->master.text);
    if (!figures_are_sound(&read))
        return STR("");
    const char *text = arena_printf(draft->arena, "%.*s/T%.*s%.*s", STR_ARG(read.route), STR_ARG(read.pieces),
                                    STR_ARG(read.weight));
    return arena_upper(draft->arena, str_of(text));
}

static void add_records(House *house, const Draft *draft)
{
    ADD_RECORD(house, draft, "MAN", draft->line, {"AirportOrigin", draft->origin},
               {"AirportArrival", draft->destination}, {"DescriptionOfGoods", draft->goods},
               {"WeightCode", draft->unit}, {"CurrencyCode", draft->currency},
               {FIELD_MBI, master_figures(draft)});
    ADD_RECORD(house, draft, "GDS", draft->line, {"Pieces", draft->pieces}, {"Weight", draft->weight},
               {"Value", draft->value}, {"TariffCode", draft->tariff},
               {"FullDescription", draft->description});
    add_party(house, draft, STR("SH"), &draft->shipper);
    add_party(house, draft, STR("CO"), &draft->consignee);
    for (size_t i = 0; i < draft->customs.n; i++) {
        const Customs *customs = &draft->customs.items[i];
        ADD_RECORD(house, draft, "OCI", customs->line, {"Country", customs->country},
                   {"Subject", customs->subject}, {"Kind", customs->kind}, {"Value", customs->value});
    }
}

bool fhl_read_house(FhlReader *reader, Str master_number, House *house, Str *number, Arena *arena,
                    Problems *problems)
{
    Draft draft = {.reader = reader, .arena = arena, .problems = problems};
    read_segments(&draft);
    add_records(house, &draft);
    *number = draft.number;
    if (key_parse(master_number, draft.number, &house->key))
        return true;
    refuse(&draft, draft.line, "HouseAirWayBill", draft.number,
           "A house number is 1 to 12 letters and digits.");
    return false;
}
