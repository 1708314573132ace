#include "format/records/layout/layout.h"

#include "format/records/field/field.h"

const char *const date_order_names[] = {"dmy", "mdy", NULL};
const char *const widths_names[] = {"bytes", "characters", NULL};

const RecordType *layout_find_type(const Layout *layout, Str name)
{
    for (size_t t = 0; t < layout->n_types; t++) {
        const char *known = layout->types[t].name;
        size_t i = 0;
        while (i < name.n && known[i] &&
               (name.p[i] == known[i] || (known[i] >= 'A' && name.p[i] == known[i] + 'a' - 'A')))
            i++;
        if (i == name.n && !known[i])
            return &layout->types[t];
    }
    return NULL;
}

const char *layout_type_names(const Layout *layout, Arena *arena)
{
    GString *names = arena_string(arena);
    for (size_t t = 0; t < layout->n_types; t++)
        g_string_append_printf(names, "%s%s", list_joint(t, layout->n_types), layout->types[t].name);
    return names->str;
}

int record_type_find_field(const RecordType *type, const char *name)
{
    for (size_t i = 0; i < type->n_fields; i++)
        if (g_str_equal(type->fields[i].name, name))
            return (int)i;
    return -1;
}
