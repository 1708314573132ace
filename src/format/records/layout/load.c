/* Reads a layout's YAML. */
#include "base/builtin.h"
#include "base/shape.h"
#include "format/records/field/field.h"
#include "format/records/field/plain.h"
#include "format/records/sheet/sheet.h"

typedef struct LayoutSpec {
    const char *extends;
    const struct LayoutSpec *base; /* What `extends` names. */
    DateOrder date_order;
    Widths widths;
    const Node *common, *records, *columns, *sheet, *headers, *skip_rows;
} LayoutSpec;

static const Shape LAYOUT_SHAPE = {
    sizeof(LayoutSpec), (const Field[]){
                            FIELD(LayoutSpec, extends, FIELD_TEXT),
                            FIELD(LayoutSpec, date_order, FIELD_CHOICE, .choices = date_order_names),
                            FIELD(LayoutSpec, widths, FIELD_CHOICE, .choices = widths_names),
                            FIELD(LayoutSpec, common, FIELD_NODE),
                            FIELD(LayoutSpec, records, FIELD_NODE),
                            FIELD(LayoutSpec, columns, FIELD_NODE),
                            FIELD(LayoutSpec, sheet, FIELD_NODE),
                            FIELD(LayoutSpec, headers, FIELD_NODE),
                            FIELD(LayoutSpec, skip_rows, FIELD_NODE),
                            {0},
                        }};

typedef struct {
    const Node *fields, *common_widths;
    Strs any_of;
} TypeSpec;

static const Shape TYPE_SHAPE = {sizeof(TypeSpec), (const Field[]){
                                                       FIELD(TypeSpec, fields, FIELD_NODE, .required = true),
                                                       FIELD(TypeSpec, common_widths, FIELD_NODE),
                                                       FIELD(TypeSpec, any_of, FIELD_LIST),
                                                       {0},
                                                   }};

typedef struct {
    Layout *layout;
    const CodeTables *tables;
    Arena *arena;
    GError **error;
} Loader;

/* Gives `type` the common fields, then those of `list`. Returns them for the caller to adjust. */
static LayoutField *load_fields(const Loader *loader, const Node *list, RecordType *type)
{
    const Layout *layout = loader->layout;
    if (list->type != NODE_LIST) {
        node_fail(list, loader->error, "Give a list of fields, each like `- {name: City, width: 17}`.");
        return NULL;
    }
    LayoutField *fields = arena_make(loader->arena, LayoutField, layout->n_common + list->children.n);
    type->fields = fields;
    for (; type->n_fields < layout->n_common; type->n_fields++)
        fields[type->n_fields] = layout->common[type->n_fields];
    for (size_t i = 0; i < list->children.n; i++, type->n_fields++) {
        const Node *node = list->children.items[i];
        LayoutField *field = &fields[type->n_fields];
        if (!field_load(field, node, loader->tables, layout->date_order, loader->arena, loader->error))
            return NULL;
        if (record_type_find_field(type, field->name) >= 0) {
            node_fail(node, loader->error, "There is a field %s already. Give this one another name.",
                      field->name);
            return NULL;
        }
    }
    return fields;
}

static bool load_common_widths(const Loader *loader, const Node *map, const RecordType *type,
                               LayoutField *fields)
{
    if (map->type != NODE_MAP)
        return node_fail(map, loader->error, "Write it like `common_widths: {HouseAirWayBill: 8}`.");
    for (size_t i = 0; i < map->children.n; i++) {
        const Node *node = map->children.items[i];
        int at = record_type_find_field(type, node->key);
        guint64 width;
        if (at < 1 || (size_t)at >= loader->layout->n_common)
            return node_fail(node, loader->error, "%s is not one of the common fields after the type.",
                             node->key);
        if (!node->text || !g_ascii_string_to_unsigned(node->text, 10, 1, G_MAXUINT16, &width, NULL))
            return node_fail(node, loader->error, "A width is a whole number from 1 to 65535.");
        fields[at].width = width;
    }
    return true;
}

static void measure(RecordType *type, size_t n_common)
{
    bool all_have_widths = true;
    type->n_needed = n_common;
    for (size_t i = 0; i < type->n_fields; i++) {
        type->width += type->fields[i].width;
        all_have_widths &= type->fields[i].width > 0;
        if (!type->fields[i].omittable)
            type->n_needed = MAX(type->n_needed, i + 1);
    }
    if (!all_have_widths)
        type->width = 0;
}

static bool load_type(const Loader *loader, const Node *node, RecordType *type)
{
    const TypeSpec *spec = node->type == NODE_MAP
                               ? shape_read(&TYPE_SHAPE, node, loader->arena, loader->error)
                               : &(TypeSpec){.fields = node};
    LayoutField *fields = spec ? load_fields(loader, spec->fields, type) : NULL;
    if (!fields || (spec->common_widths && !load_common_widths(loader, spec->common_widths, type, fields)))
        return false;
    for (size_t i = 0; i < spec->any_of.n; i++) {
        int at = record_type_find_field(type, spec->any_of.items[i].p);
        if (at < 0)
            return node_fail(node, loader->error, "`any_of` names %s, which is not a field of this record.",
                             spec->any_of.items[i].p);
        list_add(loader->arena, &type->any_of, at);
    }
    for (size_t i = 0; i < type->n_fields; i++)
        fields[i].plain = plain_form_of(&fields[i], i < loader->layout->n_common);
    measure(type, loader->layout->n_common);
    return true;
}

/* Adds the inherited types, then the layout's own. One with the name of an inherited type takes its place. */
static bool load_types(const Loader *loader, const LayoutSpec *spec, RecordType *types)
{
    if (spec->base && !load_types(loader, spec->base, types))
        return false;
    Layout *layout = loader->layout;
    const Node *records = spec->records;
    size_t inherited = layout->n_types;
    for (size_t i = 0; records && i < records->children.n; i++) {
        const Node *node = records->children.items[i];
        Str name = str_of(node->key);
        const RecordType *earlier = layout_find_type(layout, name);
        if (earlier && earlier->index >= inherited)
            return node_fail(node, loader->error, "There is a record type %s already.", earlier->name);
        LayoutField as_code = {
            .name = "The record type", .kind = KIND_CODE, .required = true, .width = layout->common[0].width};
        if (!field_read_constant(&as_code, &name, node, DATE_UNSTATED, loader->arena, loader->error))
            return false;
        size_t index = earlier ? earlier->index : layout->n_types++;
        types[index] = (RecordType){.name = arena_copy(loader->arena, name).p, .index = index};
        if (!load_type(loader, node, &types[index]))
            return false;
    }
    return true;
}

static size_t count_types(const LayoutSpec *spec)
{
    return spec ? count_types(spec->base) + (spec->records ? spec->records->children.n : 0) : 0;
}

static bool load_records(const Loader *loader, const Node *root, const LayoutSpec *spec)
{
    Layout *layout = loader->layout;
    const Node *common = spec->common;
    if (spec->records && (spec->records->type != NODE_MAP || spec->records->children.n == 0))
        return node_fail(spec->records, loader->error, "Give each record type, with its fields below it.");
    if (!common || count_types(spec) == 0)
        return node_fail(root, loader->error,
                         "A layout needs `common` and `records`, or `extends`, or `columns`.");
    RecordType shared = {0};
    if (!load_fields(loader, common, &shared))
        return false;
    if (shared.n_fields == 0)
        return node_fail(common, loader->error, "`common` must start with the field for the record's type.");
    layout->common = shared.fields;
    layout->n_common = shared.n_fields;

    RecordType *types = arena_make(loader->arena, RecordType, count_types(spec));
    layout->types = types;
    return load_types(loader, spec, types);
}

static bool load_columns(const Loader *loader, const Node *root, const LayoutSpec *spec)
{
    bool inherited = !node_get(root, "columns");
    if (inherited && (spec->records || spec->sheet))
        return node_fail(root, loader->error,
                         "%s is a plain sheet, so give a partner's columns under `headers`, as in `headers: "
                         "{site: Terminal}`.",
                         spec->extends);
    if (!inherited && (spec->extends || spec->common || spec->records || spec->sheet))
        return node_fail(spec->columns, loader->error,
                         "`columns` describes a whole sheet, so it cannot stand beside `extends`, `common`, "
                         "`records` or `sheet`. For a partner's names of its columns, use `headers`.");
    RecordType *type = arena_make(loader->arena, RecordType, 1);
    type->name = "";
    if (!load_type(loader, spec->columns, type))
        return false;
    if (type->n_fields == 0)
        return node_fail(spec->columns, loader->error, "`columns` names no column.");
    loader->layout->types = type;
    loader->layout->n_types = 1;
    return true;
}

static bool load_sheet(const Loader *loader, const LayoutSpec *spec)
{
    Layout *layout = loader->layout;
    SheetMap *map = spec->columns ? sheet_map_plain(layout->types, loader->arena) : NULL;
    if (spec->sheet && !(map = sheet_map_load(layout, spec->sheet, loader->arena, loader->error)))
        return false;
    if (spec->headers &&
        !(map = sheet_map_with_headers(layout, map, spec->headers, loader->arena, loader->error)))
        return false;
    layout->sheet = map;
    return !spec->skip_rows || sheet_map_load_skips(map, spec->skip_rows, loader->arena, loader->error);
}

static const char *builtin_path(const char *name, Arena *arena)
{
    return arena_printf(arena, "layouts/%s.yaml", name);
}

/* Reads the layout's keys. Those that it lacks come from the layout that it extends. */
static const LayoutSpec *read_spec(const Node *root, Arena *arena, GError **error)
{
    LayoutSpec *spec = shape_read(&LAYOUT_SHAPE, root, arena, error);
    if (!spec)
        return NULL;
    const LayoutSpec *base = &(LayoutSpec){.date_order = DATE_UNSTATED};
    if (spec->extends) {
        Str text = builtin_yaml("layouts", spec->extends);
        if (!text.p) {
            node_fail(node_get(root, "extends"), error, "`extends` takes a built-in layout: %s.",
                      builtin_yaml_names("layouts", arena));
            return NULL;
        }
        const Node *node = yaml_read(arena, builtin_path(spec->extends, arena), text, error);
        base = spec->base = node ? read_spec(node, arena, error) : NULL;
        if (!base)
            return NULL;
    }
    spec->date_order = node_get(root, "date_order") ? spec->date_order : base->date_order;
    spec->widths = node_get(root, "widths") ? spec->widths : base->widths;
    spec->common = spec->common ? spec->common : base->common;
    spec->sheet = spec->sheet ? spec->sheet : base->sheet;
    /* With `common` of its own it is a layout of records, and takes only the base's settings. */
    spec->columns = spec->columns || spec->common ? spec->columns : base->columns;
    return spec;
}

const Layout *layout_from_yaml(const char *name, const Node *root, const CodeTables *tables, Arena *arena,
                               GError **error)
{
    Loader loader = {arena_make(arena, Layout, 1), tables, arena, error};
    const LayoutSpec *spec = read_spec(root, arena, error);
    if (!spec)
        return NULL;
    *loader.layout =
        (Layout){.name = arena_strdup(arena, name), .date_order = spec->date_order, .widths = spec->widths};
    bool loaded = spec->columns ? load_columns(&loader, root, spec) : load_records(&loader, root, spec);
    return loaded && load_sheet(&loader, spec) ? loader.layout : NULL;
}

const Layout *layout_load(const char *name, const Node *from, const CodeTables *tables, Arena *arena,
                          GError **error)
{
    Str text = builtin_yaml("layouts", name);
    const char *path = text.p ? builtin_path(name, arena) : from ? node_path(from, name, arena) : name;
    if (!text.p && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        const char *cause = arena_printf(arena, "There is no layout file %s. The built-in layouts are: %s.",
                                         path, builtin_yaml_names("layouts", arena));
        if (from)
            node_fail(from, error, "%s", cause);
        else
            fail(error, ERROR_SETUP, "%s", cause);
        return NULL;
    }
    const Node *root = text.p ? yaml_read(arena, path, text, error) : yaml_read_file(arena, path, error);
    return root ? layout_from_yaml(name, root, tables, arena, error) : NULL;
}
