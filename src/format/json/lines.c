#include "format/json/lines.h"

#include "format/json/text.h"

/* Cuts the first line that is not blank. Gives it only if it may be an object. */
static Str cut_object(Str *rest)
{
    *rest = str_trim(without_bom(*rest));
    size_t n = 0;
    while (n < MIN(rest->n, JSON_LINES_HEAD) && rest->p[n] != '\n' && rest->p[n] != '\r')
        n++;
    Str line = str_trim(str_head(*rest, n));
    *rest = str_trim(str_skip(*rest, n));
    return n < JSON_LINES_HEAD && str_starts(line, STR("{")) && line.p[line.n - 1] == '}' ? line : STR("");
}

const RecordType *json_lines_type_of(const Layout *layout, const json_t *object)
{
    const json_t *name = layout->n_common > 0 ? json_object_get(object, layout->common[0].name) : NULL;
    if (!name && layout->n_types == 1)
        return &layout->types[0];
    return layout_find_type(layout, str_trim(str_of(json_string_value(name))));
}

/* Sets *all to whether the line lacks none. */
static size_t count_fields(const Layout *layout, Str line, bool *all)
{
    json_error_t fault;
    json_auto_t *object = line.n > 0 ? json_parse(line, &fault) : NULL;
    const RecordType *type = json_lines_type_of(layout, object);
    const LayoutField *fields = type ? type->fields : layout->common;
    size_t n_fields = type ? type->n_fields : layout->n_common, n = 0;
    for (size_t i = 0; i < n_fields; i++)
        n += json_object_get(object, fields[i].name) != NULL;
    *all = n == n_fields;
    return n;
}

size_t json_lines_count_fields(const Layout *layout, Str bytes)
{
    bool all;
    return count_fields(layout, cut_object(&bytes), &all);
}

bool json_lines_are_certain(const Layout *layout, Str bytes)
{
    Str line = cut_object(&bytes);
    if (line.n == 0 || bytes.n > 0)
        return line.n > 0 && str_starts(bytes, STR("{"));
    bool all;
    count_fields(layout, line, &all);
    return all;
}
