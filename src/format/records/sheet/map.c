/* Reads the part of a layout that maps a sheet's columns onto records. */
#include "base/shape.h"
#include "format/records/field/field.h"
#include "format/records/sheet/sheet.h"

typedef struct {
    const Node *common, *records;
} MapSpec;

static const Shape MAP_SHAPE = {sizeof(MapSpec), (const Field[]){
                                                     FIELD(MapSpec, common, FIELD_NODE),
                                                     FIELD(MapSpec, records, FIELD_NODE, .required = true),
                                                     {0},
                                                 }};

typedef struct {
    const Node *column;
    const char *value, *fallback, *before, *after, *drop;
    int64_t nth;
    WaybillPart waybill;
    FlightPart flight;
    const Node *map;
    bool omittable, cut;
} CellSpec;

static const Shape CELL_SHAPE = {
    sizeof(CellSpec), (const Field[]){
                          FIELD(CellSpec, column, FIELD_NODE),
                          FIELD(CellSpec, nth, FIELD_INT),
                          FIELD(CellSpec, before, FIELD_TEXT),
                          FIELD(CellSpec, after, FIELD_TEXT),
                          FIELD(CellSpec, drop, FIELD_TEXT),
                          FIELD(CellSpec, value, FIELD_TEXT),
                          {.name = "default", .type = FIELD_TEXT, .offset = offsetof(CellSpec, fallback)},
                          FIELD(CellSpec, waybill, FIELD_CHOICE,
                                .choices = CHOICES("prefix", "serial", "whole"), .fallback = "whole"),
                          FIELD(CellSpec, flight, FIELD_CHOICE,
                                .choices = CHOICES("whole", "carrier", "number"), .fallback = "whole"),
                          FIELD(CellSpec, omittable, FIELD_BOOL),
                          FIELD(CellSpec, map, FIELD_NODE),
                          FIELD(CellSpec, cut, FIELD_BOOL),
                          {0},
                      }};

typedef struct {
    const Layout *layout;
    SheetMap *map;
    Arena *arena;
    GError **error;
} Loader;

static int add_column(SheetMap *map, const char *name, size_t nth, bool omittable, Arena *arena)
{
    const char *key = sheet_column_key(str_of(name), arena);
    for (size_t c = 0; c < map->columns.n; c++) {
        if (g_str_equal(map->columns.items[c].name, name) && map->columns.items[c].nth == nth) {
            map->columns.items[c].omittable &= omittable;
            return (int)c;
        }
    }
    list_add(arena, &map->columns, (SheetColumn){name, key, omittable, nth});
    return (int)map->columns.n - 1;
}

static bool check_constant(const Loader *loader, const Node *node, const LayoutField *field, const char *text)
{
    Str value = str_trim(str_of(text));
    return value.n == 0 ||
           field_read_constant(field, &value, node, loader->layout->date_order, loader->arena, loader->error);
}

static bool check_words(const Loader *loader, const Node *words, const LayoutField *field)
{
    static const char FORM[] = "Write `map` as the partner's words and ours, as in {KG: K, LB: L}.";
    if (words->type != NODE_MAP)
        return node_fail(words, loader->error, FORM);
    for (size_t i = 0; i < words->children.n; i++) {
        const Node *word = words->children.items[i];
        if (word->type != NODE_SCALAR)
            return node_fail(word, loader->error, FORM);
        if (!check_constant(loader, word, field, word->text))
            return false;
    }
    return true;
}

static bool load_columns(const Loader *loader, const CellSpec *spec, SheetCell *cell)
{
    size_t n = node_count(spec->column);
    if (n == 0 || spec->nth < 0 || (n > 1 && spec->nth > 0))
        return node_fail(spec->column, loader->error,
                         "Name one column or a list of them. `nth` counts from 1, and is for one.");
    for (size_t i = 0; i < n; i++) {
        const Node *name = node_at(spec->column, i);
        if (name->type != NODE_SCALAR || !*name->text)
            return node_fail(name, loader->error, "Name the `column` as its header has it.");
        int column = add_column(loader->map, name->text, (size_t)spec->nth, spec->omittable, loader->arena);
        if (i == 0)
            cell->column = column;
        else
            list_add(loader->arena, &cell->joined, column);
    }
    return true;
}

static bool load_cell(const Loader *loader, const Node *node, const LayoutField *field, SheetCell *cell)
{
    const CellSpec *spec = &(CellSpec){.column = node, .waybill = WAYBILL_WHOLE};
    if (node->type != NODE_SCALAR && !(spec = shape_read(&CELL_SHAPE, node, loader->arena, loader->error)))
        return false;
    if (!spec->column == !spec->value || (spec->column && spec->column->text && !*spec->column->text) ||
        (spec->value && spec->fallback))
        return node_fail(node, loader->error,
                         "%s needs either a `column`, with or without a `default`, or a constant `value`.",
                         field->name);
    /* The start of a code or a figure is another one. */
    if (spec->cut && (field->kind != KIND_TEXT || field->width == 0 || field->table || field->listed))
        return node_fail(node, loader->error, "`cut` is only for free text with a width, which %s is not.",
                         field->name);
    if (spec->drop && !g_str_is_ascii(spec->drop))
        return node_fail(node, loader->error, "`drop` takes only ASCII characters.");
    const char *constant = spec->value ? spec->value : spec->fallback;
    *cell = (SheetCell){NO_COLUMN,
                        str_trim(str_of(constant)),
                        spec->waybill,
                        spec->map,
                        spec->cut,
                        spec->flight,
                        .before = str_of(spec->before),
                        .after = str_of(spec->after),
                        .drop = str_of(spec->drop)};
    return (!spec->column || load_columns(loader, spec, cell)) &&
           check_constant(loader, node, field, constant) &&
           (!spec->map || check_words(loader, spec->map, field));
}

static bool fail_unknown_field(const Loader *loader, const Node *node, const RecordType *type, size_t from,
                               size_t to)
{
    const char **names = arena_make(loader->arena, const char *, to - from + 1);
    for (size_t i = from; i < to; i++)
        names[i - from] = type->fields[i].name;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return node_fail(node, loader->error, "There is no field %s here. The fields are %s.", node->key, list);
}

/* Reads a map that says where the record's fields `from` to `to` come from. */
static bool load_cells(const Loader *loader, const Node *node, const SheetRecord *record, size_t from,
                       size_t to)
{
    if (node->type != NODE_MAP)
        return node_fail(node, loader->error, "Give each field's column, as in `City: Shipper city`.");
    for (size_t i = 0; i < node->children.n; i++) {
        const Node *child = node->children.items[i];
        size_t at = (size_t)record_type_find_field(record->type, child->key);
        if (at < from || at >= to)
            return fail_unknown_field(loader, child, record->type, from, to);
        if (!load_cell(loader, child, &record->type->fields[at], &record->cells[at]))
            return false;
    }
    Strs lacking = {0};
    for (size_t i = from; i < to; i++) {
        const LayoutField *field = &record->type->fields[i];
        if (field->required && field->fallback.n == 0 && !node_get(node, field->name))
            list_add(loader->arena, &lacking, str_of(field->name));
    }
    return lacking.n == 0 ||
           node_fail(node, loader->error, "Give each required field a column or a `value`: %s.",
                     arena_join(loader->arena, &lacking, ", "));
}

static SheetRecord add_record(SheetMap *map, const RecordType *type, Arena *arena)
{
    SheetRecord record = {type, arena_make(arena, SheetCell, type->n_fields)};
    for (size_t i = 0; i < type->n_fields; i++)
        record.cells[i] = (SheetCell){NO_COLUMN, STR(""), WAYBILL_WHOLE};
    list_add(arena, &map->records, record);
    return record;
}

static bool load_record(const Loader *loader, const Node *item, const Node *common)
{
    if (item->type != NODE_MAP || item->children.n != 1)
        return node_fail(item, loader->error, "Write each record as `- TYPE:` with its fields below it.");
    const Node *fields = item->children.items[0];
    const RecordType *type = layout_find_type(loader->layout, str_of(fields->key));
    if (!type)
        return node_fail(fields, loader->error, "The layout has no record type %s.", fields->key);
    SheetRecord record = add_record(loader->map, type, loader->arena);
    size_t n_common = loader->layout->n_common;
    return (!common || load_cells(loader, common, &record, 1, n_common)) &&
           load_cells(loader, fields, &record, n_common, type->n_fields);
}

SheetMap *sheet_map_load(const Layout *layout, const Node *node, Arena *arena, GError **error)
{
    const MapSpec *spec = shape_read(&MAP_SHAPE, node, arena, error);
    if (!spec)
        return NULL;
    if (!spec->common && layout->n_common > 1) {
        node_fail(node, error, "`sheet` needs `common`, to say where the fields of the key come from.");
        return NULL;
    }
    Loader loader = {layout, arena_make(arena, SheetMap, 1), arena, error};
    for (size_t i = 0; i < node_count(spec->records); i++)
        if (!load_record(&loader, node_at(spec->records, i), spec->common))
            return NULL;
    if (loader.map->columns.n == 0) {
        node_fail(node, error, "`sheet` names no column.");
        return NULL;
    }
    return loader.map;
}

SheetMap *sheet_map_plain(const RecordType *type, Arena *arena)
{
    SheetMap *map = arena_make(arena, SheetMap, 1);
    SheetRecord record = add_record(map, type, arena);
    for (size_t i = 0; i < type->n_fields; i++)
        record.cells[i].column = add_column(map, type->fields[i].name, 0, type->fields[i].omittable, arena);
    return map;
}

static int copy_column(const Loader *loader, const SheetMap *from, int at)
{
    const SheetColumn *column = &from->columns.items[at];
    return add_column(loader->map, column->name, column->nth, column->omittable, loader->arena);
}

static SheetCell copy_cell(const Loader *loader, const SheetMap *from, const SheetCell *old)
{
    SheetCell cell = *old;
    cell.column = old->column == NO_COLUMN ? NO_COLUMN : copy_column(loader, from, old->column);
    cell.joined = (Ints){0};
    for (size_t i = 0; i < old->joined.n; i++) {
        int column = copy_column(loader, from, old->joined.items[i]);
        list_add(loader->arena, &cell.joined, column);
    }
    return cell;
}

static bool load_headers(const Loader *loader, const SheetMap *old, const Node *node)
{
    if (!old || old->records.n != 1)
        return node_fail(node, loader->error,
                         "`headers` is for a sheet whose row is one record. Here, use `sheet`.");
    if (node->type != NODE_MAP)
        return node_fail(node, loader->error, "Give each field's column, as in `container: Cntr No`.");
    const RecordType *type = old->records.items[0].type;
    size_t first = MIN(1, loader->layout->n_common);
    for (size_t i = 0; i < node->children.n; i++)
        if (record_type_find_field(type, node->children.items[i]->key) < (int)first)
            return fail_unknown_field(loader, node->children.items[i], type, first, type->n_fields);

    SheetRecord record = add_record(loader->map, type, loader->arena);
    for (size_t i = first; i < type->n_fields; i++) {
        const Node *given = node_get(node, type->fields[i].name);
        if (!given)
            record.cells[i] = copy_cell(loader, old, &old->records.items[0].cells[i]);
        else if (!load_cell(loader, given, &type->fields[i], &record.cells[i]))
            return false;
    }
    return loader->map->columns.n > 0 || node_fail(node, loader->error, "`headers` leaves no column.");
}

SheetMap *sheet_map_with_headers(const Layout *layout, const SheetMap *map, const Node *node, Arena *arena,
                                 GError **error)
{
    Loader loader = {layout, arena_make(arena, SheetMap, 1), arena, error};
    return load_headers(&loader, map, node) ? loader.map : NULL;
}

bool sheet_map_load_skips(SheetMap *map, const Node *node, Arena *arena, GError **error)
{
    static const char FORM[] = "`skip_rows` is for a sheet with a header. Give a column and its words, as in "
                               "{MAWB: [Total, Subtotal]}.";
    if (!map || node->type != NODE_MAP)
        return node_fail(node, error, FORM);
    for (size_t c = 0; c < node->children.n; c++) {
        const Node *words = node->children.items[c];
        int column = add_column(map, words->key, 0, false, arena);
        for (size_t i = 0; i < node_count(words); i++) {
            const Node *word = node_at(words, i);
            if (word->type != NODE_SCALAR || !*word->text)
                return node_fail(word, error, FORM);
            list_add(arena, &map->skips, (SheetSkip){column, word->text});
        }
    }
    return true;
}
