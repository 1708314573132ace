/* Opens a workbook: its zip, its list of sheets, and the strings and styles that they share. */
#include "format/xlsx/private.h"

/* Small, because a few bytes of a sheet can stand for a long shared string. */
enum { STEP = 4096 };

/* A sheet is read twice to find its merges, and then to see whether it has records, for merged amounts, and
 * for the records. */
enum { MOST_READINGS = 5 };

bool workbook_part_open(WorkbookPart *part, Workbook *workbook, const char *path, const XmlHandler *handler,
                        void *user, GError **error)
{
    part->workbook = workbook;
    zip_stat_t status;
    if (!path || zip_stat(workbook->zip, path, ZIP_FL_NOCASE, &status) != 0)
        return refusal_set(error, REFUSAL_BAD_WORKBOOK,
                           "This is a damaged xlsx workbook, or another kind of office document.");
    part->file = zip_fopen_index(workbook->zip, status.index, 0);
    if (!part->file)
        return refusal_set(error, REFUSAL_BAD_WORKBOOK, "The workbook cannot be opened: %s.",
                           zip_strerror(workbook->zip));
    part->parser = xml_parser_new(handler, user);
    return true;
}

gssize workbook_part_read(WorkbookPart *part, char *bytes, size_t room, GError **error)
{
    zip_int64_t n = zip_fread(part->file, bytes, room);
    if (n < 0 || n > part->workbook->unread) {
        refusal_set(error, REFUSAL_BAD_WORKBOOK, "The workbook is damaged: %s.",
                    n < 0 ? zip_file_strerror(part->file) : "it holds more than it claims");
        return -1;
    }
    part->workbook->unread -= n;
    part->ended = n == 0;
    return n;
}

bool workbook_part_step(WorkbookPart *part, GError **error)
{
    char bytes[STEP];
    gssize n = workbook_part_read(part, bytes, sizeof bytes, error);
    return n >= 0 && xml_parser_feed(part->parser, (Str){bytes, (size_t)n}, error);
}

void workbook_part_close(WorkbookPart *part)
{
    g_clear_pointer(&part->file, zip_fclose);
    g_clear_pointer(&part->parser, xml_parser_free);
}

/* What is known while the parts that describe the workbook are read. */
typedef struct {
    Workbook *workbook;
    GHashTable *targets; /* The paths of worksheets, by the id of their relation. */
    GHashTable *formats; /* The codes of number formats, by their id. */
    const char *strings_path, *styles_path;
    size_t string_start; /* Of the shared string at hand. */
    bool in_cell_styles, in_text, in_phonetics;
} Loader;

static const char *copy_attribute(Loader *loader, const XmlTag *tag, const char *name)
{
    Str value = xml_attribute(tag, name);
    return arena_copy(loader->workbook->arena, value.p ? value : STR("")).p;
}

static void open_relation(void *user, const char *name, const XmlTag *tag)
{
    Loader *loader = user;
    if (!g_str_equal(name, "Relationship"))
        return;
    const char *type = copy_attribute(loader, tag, "Type");
    const char *target = copy_attribute(loader, tag, "Target");
    const char *path = target[0] == '/' ? target + 1 : arena_printf(loader->workbook->arena, "xl/%s", target);
    if (g_str_has_suffix(type, "/worksheet"))
        g_hash_table_insert(loader->targets, (char *)copy_attribute(loader, tag, "Id"), (char *)path);
    else if (g_str_has_suffix(type, "/sharedStrings"))
        loader->strings_path = path;
    else if (g_str_has_suffix(type, "/styles"))
        loader->styles_path = path;
}

static void open_in_workbook(void *user, const char *name, const XmlTag *tag)
{
    Loader *loader = user;
    Workbook *workbook = loader->workbook;
    if (g_str_equal(name, "workbookPr")) {
        Str flag = xml_attribute(tag, "date1904");
        workbook->from_1904 |= str_is(flag, "1") || str_is(flag, "true");
    } else if (g_str_equal(name, "sheet")) {
        Str state = xml_attribute(tag, "state");
        const char *path = g_hash_table_lookup(loader->targets, copy_attribute(loader, tag, "id"));
        if (path && (!state.p || str_is(state, "visible")))
            list_add(workbook->arena, &workbook->sheets,
                     (SheetEntry){copy_attribute(loader, tag, "name"), path});
    }
}

static void open_in_styles(void *user, const char *name, const XmlTag *tag)
{
    Loader *loader = user;
    Workbook *workbook = loader->workbook;
    int64_t id = cell_index_of(xml_attribute(tag, "numFmtId"));
    if (g_str_equal(name, "cellXfs"))
        loader->in_cell_styles = true;
    else if (g_str_equal(name, "numFmt"))
        g_hash_table_insert(loader->formats, GINT_TO_POINTER(id),
                            (char *)copy_attribute(loader, tag, "formatCode"));
    else if (g_str_equal(name, "xf") && loader->in_cell_styles)
        list_add(workbook->arena, &workbook->styles,
                 cell_style_of(id, g_hash_table_lookup(loader->formats, GINT_TO_POINTER(id))));
}

static void close_in_styles(void *user, const char *name)
{
    Loader *loader = user;
    loader->in_cell_styles &= !g_str_equal(name, "cellXfs");
}

static void open_in_strings(void *user, const char *name, G_GNUC_UNUSED const XmlTag *tag)
{
    Loader *loader = user;
    loader->in_phonetics |= g_str_equal(name, "rPh");
    loader->in_text = g_str_equal(name, "t") && !loader->in_phonetics;
}

static void close_in_strings(void *user, const char *name)
{
    Loader *loader = user;
    loader->in_text = false;
    loader->in_phonetics &= !g_str_equal(name, "rPh");
    if (g_str_equal(name, "si")) {
        loader->string_start = loader->workbook->strings->len;
        g_array_append_val(loader->workbook->string_ends, loader->string_start);
    }
}

static void text_in_strings(void *user, Str text)
{
    Loader *loader = user;
    /* Enough is kept to refuse a cell that uses it. */
    if (loader->in_text && loader->workbook->strings->len - loader->string_start <= MAX_CELL_BYTES)
        string_append(loader->workbook->strings, text);
}

static bool read_part(Loader *loader, const char *path, XmlHandler handler, GError **error)
{
    g_auto(WorkbookPart) part = {0};
    bool fine = workbook_part_open(&part, loader->workbook, path, &handler, loader, error);
    while (fine && !part.ended)
        fine = workbook_part_step(&part, error);
    return fine;
}

static bool read_parts(Workbook *workbook, bool names_only, GError **error)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) formats = g_hash_table_new(NULL, NULL);
    Loader loader = {workbook, targets, formats};
    XmlHandler styles = {open_in_styles, close_in_styles};
    XmlHandler strings = {open_in_strings, close_in_strings, text_in_strings};
    return read_part(&loader, "xl/_rels/workbook.xml.rels", (XmlHandler){open_relation}, error) &&
           read_part(&loader, "xl/workbook.xml", (XmlHandler){open_in_workbook}, error) &&
           (names_only || !loader.styles_path || read_part(&loader, loader.styles_path, styles, error)) &&
           (names_only || !loader.strings_path || read_part(&loader, loader.strings_path, strings, error));
}

/* By the sizes that the zip declares, which workbook_part_read then holds it to. */
static bool check_expansion(Workbook *workbook, GError **error)
{
    uint64_t left = (uint64_t)workbook->max_unzipped;
    zip_stat_t status;
    for (zip_uint64_t i = 0; zip_stat_index(workbook->zip, i, 0, &status) == 0; i++) {
        if (status.size > left)
            return workbook_refuse_size(workbook, error);
        left -= status.size;
        workbook->unread += MOST_READINGS * (int64_t)status.size;
    }
    return true;
}

bool workbook_refuse_size(const Workbook *workbook, GError **error)
{
    g_autofree char *limit = g_format_size_full((guint64)workbook->max_unzipped, G_FORMAT_SIZE_IEC_UNITS);
    return refusal_set(error, REFUSAL_UNZIPS_TOO_FAR, "The workbook expands to more than the limit of %s.",
                       limit);
}

static bool open_zip(Workbook *workbook, Str bytes, GError **error)
{
    zip_source_t *source = zip_source_buffer_create(bytes.p, bytes.n, 0, NULL);
    workbook->zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (workbook->zip)
        return true;
    zip_source_free(source);
    return refusal_set(error, REFUSAL_BAD_WORKBOOK, "The workbook or zip is damaged or was cut short.");
}

bool workbook_starts(Str bytes)
{
    return str_starts(bytes, STR("PK\3\4"));
}

static Workbook *load(Str bytes, int64_t max_unzipped, bool names_only, GError **error)
{
    g_autoptr(Workbook) workbook = g_new(Workbook, 1);
    *workbook = (Workbook){.arena = arena_new(),
                           .max_unzipped = max_unzipped,
                           .strings = g_string_new(NULL),
                           .string_ends = g_array_new(false, false, sizeof(size_t))};
    if (!open_zip(workbook, bytes, error) || !check_expansion(workbook, error) ||
        !read_parts(workbook, names_only, error))
        return NULL;
    return g_steal_pointer(&workbook);
}

Workbook *workbook_open(Str bytes, int64_t max_unzipped, GError **error)
{
    return load(bytes, max_unzipped, false, error);
}

bool workbook_has_several_sheets(Str bytes, int64_t max_unzipped)
{
    g_autoptr(Workbook) workbook = load(bytes, max_unzipped, true, NULL);
    return workbook && workbook->sheets.n > 1;
}

void workbook_free(Workbook *workbook)
{
    if (!workbook)
        return;
    g_clear_pointer(&workbook->open_sheet, sheet_text_free);
    g_clear_pointer(&workbook->zip, zip_discard);
    g_string_free(workbook->strings, true);
    g_array_unref(workbook->string_ends);
    arena_free(workbook->arena);
    g_free(workbook);
}

void workbook_use_decimal_comma(Workbook *workbook)
{
    workbook->decimal_comma = true;
}

size_t workbook_count_sheets(const Workbook *workbook)
{
    return workbook->sheets.n;
}

const char *workbook_sheet_name(const Workbook *workbook, size_t sheet)
{
    return workbook->sheets.items[sheet].name;
}
