#include "format/records/field/plain.h"

#define CLASS(c)                                                                                             \
    ((c) >= '0' && (c) <= '9'   ? CLASS_DIGIT                                                                \
     : (c) >= 'A' && (c) <= 'Z' ? CLASS_UPPER                                                                \
     : (c) >= 'a' && (c) <= 'z' ? CLASS_LOWER                                                                \
                                : CLASS_OTHER)
#define CLASS4(c) CLASS(c), CLASS((c) + 1), CLASS((c) + 2), CLASS((c) + 3)
#define CLASS16(c) CLASS4(c), CLASS4((c) + 4), CLASS4((c) + 8), CLASS4((c) + 12)
#define CLASS64(c) CLASS16(c), CLASS16((c) + 16), CLASS16((c) + 32), CLASS16((c) + 48)

const uint8_t character_classes[256] = {CLASS64(0), CLASS64(64), CLASS64(128), CLASS64(192)};

/* A plain code has none of those to drop. */
static bool drops_only_marks(const LayoutField *field)
{
    return field->kind == KIND_CODE && classes_in(field->drop) == CLASS_OTHER;
}

PlainForm plain_form_of(const LayoutField *field, bool common)
{
    PlainForm form = {.blank = !field->required && field->fallback.n == 0};
    const CodeTable *table = common && field->lenient ? NULL : field->table;
    if (field->kind == KIND_DATE || field->blank.n > 0 || (field->drop.n > 0 && !drops_only_marks(field)) ||
        field->bounded || (field->mod7 && !common) || (field->listed && table))
        return form;

    form.shortest = field->kind == KIND_DIGITS ? field->width : field->min_length;
    form.longest = field->width > 0 ? field->width : SIZE_MAX;
    form.table = field->listed ? field->listed : table;
    if (field->kind == KIND_CODE)
        form.barred = CLASS_LOWER | CLASS_OTHER;
    else if (field->kind != KIND_TEXT)
        form.barred = CLASS_UPPER | CLASS_LOWER | CLASS_OTHER;
    else if (field->table && !form.table) /* No table holds lower case, so a look-up would bar it. */
        form.barred = CLASS_LOWER;
    return form;
}
