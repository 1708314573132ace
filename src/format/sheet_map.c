/* Reads the part of a layout that maps a sheet's columns onto records. */
#include "base/shape.h"
#include "format/field.h"
#include "format/sheet.h"

typedef struct {
    const Node *common, *records;
} MapSpec;

static const Shape MAP_SHAPE = {sizeof(MapSpec), (const Field[]){
                                                     FIELD(MapSpec, common, FIELD_NODE),
                                                     FIELD(MapSpec, records, FIELD_NODE, .required = true),
                                                     {0},
                                                 }};

typedef struct {
    const char *column, *value, *fallback;
    WaybillPart waybill;
    bool omittable;
} CellSpec;

static const Shape CELL_SHAPE = {
    sizeof(CellSpec), (const Field[]){
                          FIELD(CellSpec, column, FIELD_TEXT),
                          FIELD(CellSpec, value, FIELD_TEXT),
                          {.name = "default", .type = FIELD_TEXT, .offset = offsetof(CellSpec, fallback)},
                          FIELD(CellSpec, waybill, FIELD_CHOICE,
                                .choices = CHOICES("prefix", "serial", "whole"), .fallback = "whole"),
                          FIELD(CellSpec, omittable, FIELD_BOOL),
                          {0},
                      }};

typedef struct {
    const Layout *layout;
    SheetMap *map;
    Arena *arena;
    GError **error;
} Loader;

static int add_column(SheetMap *map, const char *name, bool omittable, Arena *arena)
{
    const char *key = sheet_column_key(str_of(name), arena);
    for (size_t c = 0; c < map->columns.n; c++) {
        if (g_str_equal(map->columns.items[c].key, key)) {
            map->columns.items[c].omittable &= omittable;
            return (int)c;
        }
    }
    list_add(arena, &map->columns, (SheetColumn){name, key, omittable});
    return (int)map->columns.n - 1;
}

static bool load_cell(const Loader *loader, const Node *node, const LayoutField *field, SheetCell *cell)
{
    const CellSpec *spec = &(CellSpec){.column = node->text, .waybill = WAYBILL_WHOLE};
    if (node->type != NODE_SCALAR && !(spec = shape_read(&CELL_SHAPE, node, loader->arena, loader->error)))
        return false;
    if (!spec->column == !spec->value || (spec->column && !*spec->column) || (spec->value && spec->fallback))
        return node_fail(node, loader->error,
                         "%s needs either a `column`, with or without a `default`, or a constant `value`.",
                         field->name);
    cell->part = spec->waybill;
    cell->fallback = str_trim(str_of(spec->value ? spec->value : spec->fallback));
    if (spec->column)
        cell->column = add_column(loader->map, spec->column, spec->omittable, loader->arena);
    Str checked = cell->fallback;
    return checked.n == 0 || field_read_constant(field, &checked, node, loader->layout->date_order,
                                                 loader->arena, loader->error);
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
    for (size_t i = from; i < to; i++) {
        const LayoutField *field = &record->type->fields[i];
        if (field->required && field->fallback.n == 0 && !node_get(node, field->name))
            return node_fail(node, loader->error, "%s is required. Give it a column or a `value`.",
                             field->name);
    }
    return true;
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

const SheetMap *sheet_map_load(const Layout *layout, const Node *node, Arena *arena, GError **error)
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

const SheetMap *sheet_map_plain(const RecordType *type, Arena *arena)
{
    SheetMap *map = arena_make(arena, SheetMap, 1);
    SheetRecord record = add_record(map, type, arena);
    for (size_t i = 0; i < type->n_fields; i++)
        record.cells[i].column = add_column(map, type->fields[i].name, type->fields[i].omittable, arena);
    return map;
}
