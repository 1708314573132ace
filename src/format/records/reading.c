#include "format/records/reading.h"

bool reading_check_encoding(Reading *reading, const Node *node, GError **error)
{
    const char *name = reading->encoding;
    if (!name || !*name || g_ascii_strcasecmp(name, "UTF-8") == 0 || g_ascii_strcasecmp(name, "UTF8") == 0) {
        reading->encoding = NULL;
        return true;
    }
    g_autofree char *converted = g_convert("", 0, "UTF-8", name, NULL, NULL, NULL);
    return converted || node_fail(node, error,
                                  "There is no character set %s. Common ones are UTF-8, windows-1252, "
                                  "ISO-8859-1 and UTF-16; `iconv -l` lists them all.",
                                  name);
}

static bool looks_up(const Layout *layout, const CodeTable *table)
{
    for (size_t t = 0; layout && t < layout->n_types; t++)
        for (size_t i = 0; i < layout->types[t].n_fields; i++)
            if (layout->types[t].fields[i].table == table)
                return true;
    return false;
}

/* A table that nothing looks up is most likely a mistyped name, whose codes would silently do nothing. */
static bool check_tables_are_used(const Reading *reading, GError **error)
{
    Strs own = code_tables_own(reading->tables);
    for (size_t i = 0; i < own.n; i++)
        if (!looks_up(reading->layout, code_tables_get(reading->tables, own.items[i].p)))
            return node_fail(reading->given.tables, error,
                             "No field of the layout looks up a table %s. Built in are " BUILT_IN_TABLES ".",
                             own.items[i].p);
    return true;
}

static bool load_layout(Reading *reading, const char *name, const Node *from, Arena *arena, GError **error)
{
    const Layout *layout = layout_load(name, from, reading->tables, arena, error);
    if (layout)
        reading_set_layout(reading, layout);
    return layout != NULL;
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    Reading *reading = value;
    reading->given.date_order = node_get(map, "date_order") != NULL;
    reading->given.decimal = node_get(map, "decimal") != NULL;
    reading->given.widths = node_get(map, "widths") != NULL;
    if (!reading->given.date_order)
        reading->date_order = DATE_UNSTATED;
    if (!reading_check_encoding(reading, node_get(map, "encoding"), error))
        return false;
    reading->tables = code_tables_load(reading->given.tables, arena, error);
    const char *layout = reading->given.layout;
    return reading->tables &&
           (!layout || load_layout(reading, layout, node_get(map, "layout"), arena, error)) &&
           check_tables_are_used(reading, error);
}

const Shape reading_shape = {
    sizeof(Reading),
    (const Field[]){
        {.name = "layout",
         .type = FIELD_TEXT,
         .offset = offsetof(Reading, given.layout),
         .per_side = true,
         .help = "A built-in layout's name, or a layout file"},
        FIELD(Reading, encoding, FIELD_TEXT, .fallback = "UTF-8", .per_side = true,
              .help = "The character set of text files, such as windows-1252"),
        FIELD(Reading, date_order, FIELD_CHOICE, .choices = date_order_names, .per_side = true,
              .help = "How to read 03/04/2026, in place of the layout's order"),
        FIELD(Reading, decimal, FIELD_CHOICE, .choices = CHOICES("point", "comma"), .fallback = "point",
              .per_side = true, .help = "With comma, numbers may be written like 1.250,5"),
        FIELD(Reading, widths, FIELD_CHOICE, .choices = widths_names, .per_side = true,
              .help = "What fixed fields are counted in, in place of the layout's"),
        {.name = "tables",
         .type = FIELD_NODE,
         .offset = offsetof(Reading, given.tables),
         .per_side = true,
         .help = "Sheets to add to code tables, such as airports=more.csv"},
        FIELD(Reading, sheets, FIELD_LIST, .per_side = true,
              .help = "The sheets of a workbook to read, in place of all that fit"),
        FIELD(Reading, max_file, FIELD_SIZE, .fallback = "256MB", .per_side = true,
              .help = "The largest file"),
        FIELD(Reading, max_record, FIELD_SIZE, .fallback = "1MB", .per_side = true,
              .help = "The longest record"),
        FIELD(Reading, max_unzipped, FIELD_SIZE, .fallback = "1GB", .per_side = true,
              .help = "The most that a workbook or an archive may expand to"),
        FIELD(Reading, max_errors, FIELD_INT, .fallback = "1000000", .per_side = true,
              .help = "The most errors in a file, before all of it is refused"),
        {0},
    },
    finish,
};

Reading reading_defaults(Arena *arena)
{
    return *(Reading *)shape_read(&reading_shape, &(Node){.type = NODE_MAP}, arena, NULL);
}

bool reading_default_layout(Reading *reading, const char *name, Arena *arena, GError **error)
{
    return reading->layout || load_layout(reading, name, NULL, arena, error);
}

bool reading_with_layout(const Reading *reading, const char *name, const Node *from, Reading *copy,
                         Arena *arena, GError **error)
{
    *copy = *reading;
    return load_layout(copy, name, from, arena, error);
}

void reading_set_layout(Reading *reading, const Layout *layout)
{
    reading->layout = layout;
    if (!reading->given.date_order)
        reading->date_order = layout->date_order;
    if (!reading->given.widths)
        reading->widths = layout->widths;
}

FieldContext reading_field_context(const Reading *reading, Arena *arena)
{
    return (FieldContext){.date_order = reading->date_order,
                          .decimal_comma = reading->decimal == DECIMAL_COMMA,
                          .arena = arena};
}

const char *reading_encoding_of(const Reading *reading, Str bytes)
{
    if (str_starts(bytes, UTF8_BOM))
        return NULL;
    /* The mark of UTF-32 starts with that of UTF-16. */
    bool utf16 = str_starts(bytes, STR("\xfe\xff")) ||
                 (str_starts(bytes, STR("\xff\xfe")) && !str_starts(bytes, STR("\xff\xfe\0\0")));
    return utf16 ? "UTF-16" : reading->encoding;
}

bool reading_keeps_ascii(const Reading *reading)
{
    if (!reading->encoding)
        return true;
    const char *probe = DELIMITERS "\"\r\n ";
    g_autofree char *decoded = g_convert(probe, -1, "UTF-8", reading->encoding, NULL, NULL, NULL);
    return decoded && g_str_equal(decoded, probe);
}
