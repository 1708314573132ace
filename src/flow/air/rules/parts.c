#include "flow/air/rules/parts.h"

static const ProblemDef INCOMPLETE = {INCOMPLETE_HOUSE, "It gets no FHL until the rest is sent.",
                                      .warning = true};

static const struct {
    Parts part;
    const char *words;
} NAMES[] = {
    {PART_MANIFEST, "a manifest record (MAN)"},
    {PART_GOODS, "pieces and weight (GDS)"},
    {PART_IMPORT_FORWARDER, "an import forwarder (IF)"},
    {PART_EXPORT_FORWARDER, "an export forwarder (EF)"},
    {PART_SHIPPER, "a shipper (SH)"},
    {PART_CONSIGNEE, "a consignee (CO)"},
};

Parts parts_of_record(Str type, Str party_type)
{
    if (str_equal(type, STR("MAN")))
        return PART_MANIFEST;
    if (str_equal(type, STR("GDS")))
        return PART_GOODS;
    if (!str_equal(type, STR("PRT")))
        return 0;
    if (str_equal(party_type, STR("IF")))
        return PART_IMPORT_FORWARDER;
    if (str_equal(party_type, STR("EF")))
        return PART_EXPORT_FORWARDER;
    if (str_equal(party_type, STR("SH")))
        return PART_SHIPPER;
    return str_equal(party_type, STR("CO")) ? PART_CONSIGNEE : 0;
}

const char *parts_describe(Parts parts, Arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (!(parts & NAMES[i].part))
            continue;
        parts &= ~NAMES[i].part;
        if (text->len > 0)
            g_string_append(text, parts ? ", " : " and ");
        g_string_append(text, NAMES[i].words);
    }
    return arena_strdup(arena, text->str);
}

void parts_warn(Parts lacking, Str house, const char *file, int64_t line, Problems *problems)
{
    problem_add(problems, &INCOMPLETE, (Place){file, line}, "House %.*s is incomplete: it lacks %s.",
                STR_ARG(house), parts_describe(lacking, problems->arena));
}
