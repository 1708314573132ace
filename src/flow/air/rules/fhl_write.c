#include "flow/air/rules/fhl_write.h"

#include "format/imp/imp.h"

enum { MAX_PIECES = 9999, MAX_WEIGHT_LENGTH = 7 };

static const ProblemDef FIGURE_TOO_BIG = {FHL_FIGURE_TOO_BIG, "Correct the figure, or split the shipment."};
static const ProblemDef TEXT_EMPTY = {"fhl-text-empty", "Write it in Latin letters or digits."};
static const ProblemDef TEXT_CUT = {"fhl-text-cut", "Shorten it if the end matters.", .warning = true};
static const ProblemDef LETTERS_LOST = {"fhl-letters-lost", "Write it in Latin letters.", .warning = true};

typedef struct {
    GString *out;
    FhlVersion version;
    Arena *arena;
    Problems *problems;
} Draft;

/* A field as Cargo-IMP text of at most `width` characters. */
static const char *fit(Draft *draft, const HouseRecord *record, const char *field, size_t width)
{
    Place place = house_record_place(record, field);
    ImpText spelled = imp_text(place.value, draft->arena);
    if (spelled.lost_letters && spelled.text.n > 0)
        problem_add(draft->problems, &LETTERS_LOST, place,
                    "An FHL cannot carry some of these letters, and says \"%s\".", spelled.text.p);
    if (spelled.text.n <= width)
        return spelled.text.p;

    const char *cut = arena_copy(draft->arena, str_trim(str_head(spelled.text, width))).p;
    problem_add(draft->problems, &TEXT_CUT, place, "An FHL has room for %zu characters, and says \"%s\".",
                width, cut);
    return cut;
}

static const char *fit_required(Draft *draft, const HouseRecord *record, const char *field, size_t width)
{
    const char *text = fit(draft, record, field, width);
    if (!*text)
        problem_add(draft->problems, &TEXT_EMPTY, house_record_place(record, field),
                    "An FHL needs this field, and can carry nothing of what it holds.");
    return text;
}

static const char *phone_digits(Draft *draft, const HouseRecord *party)
{
    enum { MAX_DIGITS = 25 };
    Str phone = house_record_field(party, "Phone");
    char *digits = arena_alloc(draft->arena, MAX_DIGITS + 1);
    for (size_t i = 0, n = 0; i < phone.n && n < MAX_DIGITS; i++)
        if (g_ascii_isdigit(phone.p[i]))
            digits[n++] = phone.p[i];
    return digits;
}

static void G_GNUC_PRINTF(2, 3) write_line(Draft *draft, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(draft->out, format, args);
    va_end(args);
    g_string_append(draft->out, "\r\n");
}

/* `whose` starts a sentence. `goods` is the record to point at. */
static bool check_figures(const Consignment *figures, const char *whose, const HouseRecord *goods,
                          Problems *problems)
{
    size_t errors = problems->errors;
    if (figures->pieces > MAX_PIECES)
        problem_add(problems, &FIGURE_TOO_BIG, house_record_place(goods, "Pieces"),
                    "%s has %" G_GINT64_FORMAT " pieces, and an FHL can tell of %d at most.", whose,
                    figures->pieces, MAX_PIECES);

    const char *weight = weight_format(figures->weight, figures->unit, problems->arena);
    if (strlen(weight) > MAX_WEIGHT_LENGTH)
        problem_add(problems, &FIGURE_TOO_BIG, house_record_place(goods, "Weight"),
                    "%s weighs %s %s, and an FHL has room for %d characters.", whose, weight,
                    weight_unit_name(figures->unit), MAX_WEIGHT_LENGTH);
    return problems->errors == errors;
}

bool fhl_check_master(const Master *master, Problems *problems)
{
    if (!master->first)
        return true;
    const char *whose =
        arena_printf(problems->arena, "In all, master %.*s", STR_ARG(key_master(&master->first->key)));
    /* The fault is in no one value, so none is shown. */
    HouseRecord goods = {.origin = house_record(master->first, SLOT_GOODS)->origin};
    return check_figures(&master->total, whose, &goods, problems);
}

bool fhl_needs_master(const House *house)
{
    return house_record_field(house_record(house, SLOT_MANIFEST), FIELD_MBI).n == 0;
}

static const char *route(Draft *draft, const Consignment *consignment)
{
    return arena_printf(draft->arena, "%s%s", imp_text(consignment->route.origin, draft->arena).text.p,
                        imp_text(consignment->route.destination, draft->arena).text.p);
}

static void write_master(Draft *draft, const House *house, const Consignment *total)
{
    write_line(draft, "FHL/%d", draft->version == FHL_VERSION_5 ? 5 : 4);
    Str read = house_record_field(house_record(house, SLOT_MANIFEST), FIELD_MBI);
    if (read.n > 0) {
        write_line(draft, "MBI/%.*s%.*s", STR_ARG(key_master(&house->key)), STR_ARG(read));
        return;
    }
    write_line(draft, "MBI/%.*s%s/T%" G_GINT64_FORMAT "%c%s", STR_ARG(key_master(&house->key)),
               route(draft, total), total->pieces, total->unit,
               weight_format(total->weight, total->unit, draft->arena));
}

static void write_summary(Draft *draft, const House *house, const Consignment *own)
{
    const char *goods = fit_required(draft, house_record(house, SLOT_MANIFEST), "DescriptionOfGoods", 15);
    write_line(draft, "HBS/%s/%s/%" G_GINT64_FORMAT "/%c%s//%s", key_house(&house->key).p, route(draft, own),
               own->pieces, own->unit, weight_format(own->weight, own->unit, draft->arena), goods);
}

static void write_goods(Draft *draft, const HouseRecord *goods)
{
    Str text = str_of(fit(draft, goods, "FullDescription", 3 * IMP_TEXT_LINE));
    for (size_t at = 0; at < text.n; at += IMP_TEXT_LINE)
        write_line(draft, "%s/%.*s", at == 0 ? "TXT" : "", IMP_TEXT_LINE, text.p + at);

    const char *tariff = fit(draft, goods, "TariffCode", 18);
    if (*tariff)
        write_line(draft, "HTS/%s", tariff);
}

static void write_customs(Draft *draft, const House *house)
{
    const char *tag = "OCI";
    for (size_t i = 0; i < house->records.n; i++) {
        const HouseRecord *record = &house->records.items[i];
        if (!str_is(house_record_slot_type(record), "OCI"))
            continue;
        const char *country = fit(draft, record, "Country", 2);
        const char *subject = fit(draft, record, "Subject", 3);
        const char *kind = fit(draft, record, "Kind", 2);
        const char *value = fit_required(draft, record, "Value", 35);
        write_line(draft, "%s/%s/%s/%s/%s", tag, country, subject, kind, value);
        tag = "";
    }
}

static void write_party(Draft *draft, const char *tag, const HouseRecord *party)
{
    if (!party)
        return;
    const char *name = fit_required(draft, party, "PartyName", 35);
    const char *street = fit_required(draft, party, "Address1", 35);
    const char *city = fit_required(draft, party, "City", 17);
    const char *state = fit(draft, party, "State", 9);
    const char *country = fit_required(draft, party, "Country", 2);
    const char *postal_code = fit(draft, party, "PostalCode", 9);
    const char *phone = phone_digits(draft, party);

    bool tagged = draft->version == FHL_VERSION_5;
    write_line(draft, "%s%s/%s", tag, tagged ? "\r\nNAM" : "", name);
    write_line(draft, "%s/%s", tagged ? "ADR" : "", street);
    write_line(draft, "%s/%s%s%s", tagged ? "LOC" : "", city, *state ? "/" : "", state);
    if (*phone)
        write_line(draft, "/%s/%s/TE/%s", country, postal_code, phone);
    else
        write_line(draft, "/%s%s%s", country, *postal_code ? "/" : "", postal_code);
}

Str fhl_write(const House *house, const Master *master, FhlVersion version, Arena *arena, Problems *problems)
{
    const HouseRecord *goods = house_record(house, SLOT_GOODS);
    Consignment own = {0};
    house_consignment(house, &own);

    size_t errors = problems->errors;
    g_autoptr(GString) out = g_string_sized_new(1024);
    Draft draft = {out, version, arena, problems};
    check_figures(&own, "The house", goods, problems);
    write_master(&draft, house, &master->total);
    write_summary(&draft, house, &own);
    write_goods(&draft, goods);
    write_customs(&draft, house);
    write_party(&draft, "SHP", house_record(house, SLOT_SHIPPER));
    write_party(&draft, "CNE", house_record(house, SLOT_CONSIGNEE));
    return problems->errors == errors ? arena_copy(arena, str_of_string(out)) : STR("");
}
