/* Fills code tables from the sheets that the `tables` setting names. */
#include "format/codes/private.h"
#include "format/records/reader/reader.h"

typedef struct {
    const char *file;
    bool replace, partial;
} Change;

static const Shape CHANGE_SHAPE = {sizeof(Change), (const Field[]){
                                                       FIELD(Change, file, FIELD_PATH, .required = true),
                                                       FIELD(Change, replace, FIELD_BOOL),
                                                       FIELD(Change, partial, FIELD_BOOL),
                                                       {0},
                                                   }};

/* OpenTravelData's optd_airlines.csv, which has both the codes and the prefixes. */
#define OPTD_START "pk^"
#define OPTD_LAYOUT "columns: [2char_code, 3char_code, num_code, env_id, validity_to]"
enum { OPTD_IATA, OPTD_ICAO, OPTD_PREFIX, OPTD_PAST_VERSION, OPTD_VALID_TO };

/* Spreadsheets, and OpenTravelData, drop the leading zeros of a prefix. */
static void add_code(CodeTables *tables, const char *name, Str code)
{
    char prefix[] = "000";
    if (g_str_equal(name, "prefixes") && code.n > 0 && code.n < strlen(prefix)) {
        memcpy(prefix + strlen(prefix) - code.n, code.p, code.n);
        code = str_of(prefix);
    }
    if (code.n > 0)
        code_table_add(code_tables_ensure(tables, name), code);
}

static void add_optd_airline(CodeTables *tables, const Str *values)
{
    if (values[OPTD_PAST_VERSION].n > 0 || values[OPTD_VALID_TO].n > 0)
        return;
    add_code(tables, "airlines", values[OPTD_IATA]);
    add_code(tables, "airlines", values[OPTD_ICAO]);
    if (!str_is(values[OPTD_PREFIX], "0"))
        add_code(tables, "prefixes", values[OPTD_PREFIX]);
}

static void prepare_table(CodeTables *tables, const char *name, bool replace, bool partial)
{
    CodeTable *table = code_tables_ensure(tables, name);
    if (replace)
        code_table_clear(table);
    code_table_set_partial(table, partial || (!replace && code_table_is_partial(table)));
}

static bool read_sheet(CodeTables *tables, const char *name, const Change *change, Arena *arena,
                       GError **error)
{
    Reading reading = reading_defaults(arena);
    g_autoptr(Input) input = input_open(change->file, reading.max_file, error);
    if (!input)
        return false;
    bool optd = (g_str_equal(name, "airlines") || g_str_equal(name, "prefixes")) &&
                str_starts(input_peek(input, strlen(OPTD_START)), STR(OPTD_START));
    const Node *layout = yaml_read(arena, name, optd ? STR(OPTD_LAYOUT) : STR("columns: [code]"), NULL);
    reading_set_layout(&reading, layout_from_yaml(name, layout, tables, arena, NULL));
    prepare_table(tables, optd ? "airlines" : name, change->replace, change->partial || optd);
    if (optd)
        prepare_table(tables, "prefixes", change->replace, true);

    Problems problems = {.arena = arena};
    g_autoptr(Reader) reader = reader_new(&reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &problems)) && !record->bad;)
        optd ? add_optd_airline(tables, record->values) : add_code(tables, name, record->values[0]);
    if (problems.errors == 0)
        return true;
    GString *cause = arena_string(arena);
    problem_describe(problems_first_error(&problems), cause);
    return fail(error, ERROR_SETUP, "%s", g_strchomp(cause->str));
}

static bool apply_change(CodeTables *tables, const Node *node, const char *name, const Change *change,
                         Arena *arena, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return read_sheet(tables, name, change, arena, &cause) ||
           node_fail(node, error, "The table %s cannot be loaded. %s", name, cause->message);
}

/* As a flag has it: airports=more.csv,airlines=ours.csv */
static bool apply_pairs(CodeTables *tables, const Node *node, Arena *arena, GError **error)
{
    for (Str rest = str_of(node->text); rest.n > 0;) {
        Str file = str_cut(&rest, ',');
        const char *name = arena_copy(arena, str_trim(str_cut(&file, '='))).p;
        if (!*name || file.n == 0)
            return node_fail(node, error, "Name each table and its file, as in airports=more.csv.");
        Change change = {node_path(node, arena_copy(arena, file).p, arena)};
        if (!apply_change(tables, node, name, &change, arena, error))
            return false;
    }
    return true;
}

bool code_tables_apply(CodeTables *tables, const Node *setting, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    if (setting->type == NODE_SCALAR)
        return apply_pairs(tables, setting, arena, error);
    if (setting->type != NODE_MAP)
        return node_fail(setting, error,
                         "Name each table and its file, as in `tables: {airports: more.csv}`.");
    for (size_t i = 0; i < setting->children.n; i++) {
        const Node *node = setting->children.items[i];
        const Change *change = node->type == NODE_SCALAR ? &(Change){node_path(node, node->text, arena)}
                                                         : shape_read(&CHANGE_SHAPE, node, arena, error);
        if (!change || !apply_change(tables, node, node->key, change, arena, error))
            return false;
    }
    return true;
}
