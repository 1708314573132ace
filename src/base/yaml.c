#include "base/yaml.h"

#include "base/file.h"
#include "base/variables.h"

#include <yaml.h>

enum { MAX_DEPTH = 64, MAX_BYTES = 16 * 1024 * 1024 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

typedef struct {
    yaml_parser_t parser;
    Arena *arena;
    const char *file, *main_file;
    bool has_variables;
    Str text;
    GHashTable *anchors;
    GError **error;
} Parser;

static bool parser_fail(Parser *parser, yaml_mark_t mark, const char *what)
{
    return fail(parser->error, ERROR_SETUP, "%s:%zu: %s", parser->file, mark.line + 1, what);
}

/* libyaml gives only an offset for bytes that it cannot read, and calls a tab "a character". */
static bool fail_syntax(Parser *parser)
{
    const yaml_parser_t *yaml = &parser->parser;
    if (yaml->error == YAML_READER_ERROR) {
        yaml_mark_t mark = {.line = (size_t)count_line_ends(str_head(parser->text, yaml->problem_offset))};
        return parser_fail(
            parser, mark,
            arena_printf(parser->arena, "this is not plain UTF-8 text (%s); save it as that", yaml->problem));
    }
    if (yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '\t')
        return parser_fail(parser, yaml->problem_mark, "YAML takes no tab here; use spaces");
    return parser_fail(parser, yaml->problem_mark,
                       arena_printf(parser->arena, "this is not valid YAML: %s%s%s", yaml->problem,
                                    yaml->context ? " " : "", yaml->context ? yaml->context : ""));
}

/* YAML would take a word processor's quotes as part of the value. */
static bool has_curly_quotes(const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;
    const char *text = (const char *)event->data.scalar.value;
    return *text && g_utf8_strchr("“”„‘’", -1, g_utf8_get_char(text)) &&
           g_utf8_strchr("“”‘’", -1, g_utf8_get_char(g_utf8_prev_char(text + strlen(text))));
}

static bool next_event(Parser *parser, yaml_event_t *event)
{
    if (!yaml_parser_parse(&parser->parser, event))
        return fail_syntax(parser);
    return !has_curly_quotes(event) ||
           parser_fail(parser, event->start_mark,
                       "these quotes are curly; type straight ones, as in \"text\"");
}

static Node *read_node(Parser *parser, const yaml_event_t *first, int depth);

static void add_child(Parser *parser, Node *parent, const Node *child)
{
    list_add(parser->arena, &parent->children, child);
    if (!parent->fault)
        parent->fault = child->fault;
}

static void fill_variables(Parser *parser, Node *scalar)
{
    g_autoptr(GError) failure = NULL;
    const char *filled = variables_fill(scalar->text, parser->arena, &failure);
    if (!filled) {
        scalar->fault =
            arena_printf(parser->arena, "%s:%d: %s", scalar->file, scalar->line, failure->message);
    } else if (!g_str_equal(filled, scalar->text)) {
        scalar->written = scalar->text;
        scalar->text = filled;
    }
}

static bool read_entry(Parser *parser, Node *map, GHashTable *entries, const yaml_event_t *key, int depth)
{
    if (key->type != YAML_SCALAR_EVENT)
        return parser_fail(parser, key->start_mark,
                           "a key must be plain text; quote a value that has { or [");
    const char *name = arena_strdup(parser->arena, (const char *)key->data.scalar.value);
    if (g_str_equal(name, "<<") && key->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return parser_fail(parser, key->start_mark, "maps are not merged with <<; write the keys out");
    const Node *earlier = g_hash_table_lookup(entries, name);
    if (earlier)
        return parser_fail(parser, key->start_mark,
                           arena_printf(parser->arena, "\"%s\" is repeated from line %d; keep one of them",
                                        name, earlier->line));

    g_auto(yaml_event_t) first = {0};
    Node *value = next_event(parser, &first) ? read_node(parser, &first, depth + 1) : NULL;
    if (!value)
        return false;
    value->key = name;
    value->line = (int)key->start_mark.line + 1;
    add_child(parser, map, value);
    g_hash_table_insert(entries, (char *)name, value);
    return true;
}

static bool read_children(Parser *parser, Node *node, int depth)
{
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (;;) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(parser, &event))
            return false;
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (depth >= MAX_DEPTH)
            return parser_fail(parser, event.start_mark, "this is nested more than 64 deep");
        if (node->type == NODE_MAP) {
            if (!read_entry(parser, node, entries, &event, depth))
                return false;
            continue;
        }
        const Node *item = read_node(parser, &event, depth + 1);
        if (!item)
            return false;
        add_child(parser, node, item);
    }
}

static Node *read_node(Parser *parser, const yaml_event_t *first, int depth)
{
    Node *node = arena_make(parser->arena, Node, 1);
    *node =
        (Node){.file = parser->file, .line = (int)first->start_mark.line + 1, .main_file = parser->main_file};
    const yaml_char_t *anchor;

    if (first->type == YAML_ALIAS_EVENT) {
        const Node *original = g_hash_table_lookup(parser->anchors, first->data.alias.anchor);
        if (!original) {
            parser_fail(parser, first->start_mark,
                        "no anchor has this name; quote a value that starts with *");
            return NULL;
        }
        *node = *original;
        return node;
    }
    if (first->type == YAML_SCALAR_EVENT) {
        node->text = arena_strdup(parser->arena, (const char *)first->data.scalar.value);
        anchor = first->data.scalar.anchor;
        if (parser->has_variables)
            fill_variables(parser, node);
    } else {
        node->type = first->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        anchor =
            node->type == NODE_MAP ? first->data.mapping_start.anchor : first->data.sequence_start.anchor;
        if (!read_children(parser, node, depth))
            return NULL;
    }
    if (anchor)
        g_hash_table_insert(parser->anchors, g_strdup((const char *)anchor), node);
    return node;
}

static const Node *read_stream(Parser *parser)
{
    Node *root = NULL;
    for (;;) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(parser, &event))
            return NULL;
        if (event.type == YAML_STREAM_END_EVENT)
            break;
        if (event.type == YAML_DOCUMENT_START_EVENT && root) {
            parser_fail(parser, event.start_mark, "a second document starts here; remove the ---");
            return NULL;
        }
        bool frame = event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT ||
                     event.type == YAML_DOCUMENT_END_EVENT;
        if (!frame && !(root = read_node(parser, &event, 0)))
            return NULL;
    }
    if (root && (root->type != NODE_SCALAR || *root->text))
        return root;
    root = arena_make(parser->arena, Node, 1);
    *root = (Node){.type = NODE_MAP, .file = parser->file, .line = 1};
    return root;
}

/* An example that is copied from a web page or a mail comes with no-break spaces, even as its indentation. */
static Str with_plain_spaces(Str text, Arena *arena)
{
    if (text.n == 0 || !g_utf8_validate_len(text.p, text.n, NULL))
        return text;
    g_auto(GStrv) pieces = g_strsplit(arena_copy(arena, text).p, "\u00a0", -1);
    return str_of(arena_own(arena, g_strjoinv(" ", pieces), g_free));
}

static const Node *parse(Parser *parser)
{
    Str text = with_plain_spaces(parser->text, parser->arena);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parser->text = text;
    parser->file = arena_strdup(parser->arena, parser->file);
    parser->anchors = anchors;
    yaml_parser_initialize(&parser->parser);
    yaml_parser_set_input_string(&parser->parser, (const unsigned char *)(text.p ? text.p : ""), text.n);
    const Node *root = read_stream(parser);
    yaml_parser_delete(&parser->parser);
    return root;
}

static const Node *parse_file(Parser *parser)
{
    return file_read(parser->file, MAX_BYTES, parser->arena, &parser->text, parser->error) ? parse(parser)
                                                                                           : NULL;
}

const Node *yaml_read(Arena *arena, const char *file, Str text, GError **error)
{
    return parse(&(Parser){.arena = arena, .file = file, .text = text, .error = error});
}

const Node *yaml_read_file(Arena *arena, const char *path, GError **error)
{
    return parse_file(&(Parser){.arena = arena, .file = path, .error = error});
}

const Node *yaml_read_configuration(Arena *arena, const char *path, const char *main_file, GError **error)
{
    return parse_file(&(Parser){
        .arena = arena, .file = path, .main_file = main_file, .has_variables = true, .error = error});
}

bool node_check_variables(const Node *node, GError **error)
{
    return !node->fault || fail(error, ERROR_SETUP, "%s", node->fault);
}

const Node *node_get(const Node *map, const char *key)
{
    for (size_t i = 0; map && map->type == NODE_MAP && i < map->children.n; i++)
        if (g_str_equal(map->children.items[i]->key, key))
            return map->children.items[i];
    return NULL;
}

size_t node_count(const Node *node)
{
    if (!node)
        return 0;
    return node->type == NODE_LIST ? node->children.n : 1;
}

const Node *node_at(const Node *node, size_t i)
{
    return node->type == NODE_LIST ? node->children.items[i] : node;
}

static _Thread_local GPtrArray *collected_paths;

void node_collect_paths(GPtrArray *paths)
{
    collected_paths = paths;
}

const char *node_path(const Node *node, const char *path, Arena *arena)
{
    const char *file = node->main_file ? node->main_file : node->file;
    const char *slash = file ? strrchr(file, '/') : NULL;
    if (slash && !g_path_is_absolute(path))
        path = arena_printf(arena, "%.*s/%s", (int)(slash - file), file, path);
    if (collected_paths)
        g_ptr_array_add(collected_paths, g_strdup(path));
    return path;
}

bool node_check_path(const Node *node, GError **error)
{
    const char *path = node->text;
    const char *fault = node->file && (g_str_equal(path, "~") || g_str_equal(path, "null"))
                            ? "is no path; leave the setting out to have none"
                        : g_str_has_prefix(path, "~/") || (*path == '$' && !node->written)
                            ? "is not expanded as in a shell; write the path out"
                        : g_ascii_isalpha(*path) && g_str_has_prefix(path + 1, ":\\")
                            ? "is a path of Windows; give this machine's"
                            : NULL;
    return !fault || node_fail(node, error, "%s %s, or put ./ before it if that is its name",
                               node->written ? node->written : path, fault);
}

static void hide_variables(GString *message, const Node *node)
{
    if (node->written) {
        g_autofree char *filled = g_strdup_printf("\"%s\"", node->text);
        g_autofree char *written = g_strdup_printf("what %s gives", node->written);
        g_string_replace(message, filled, written, 0);
    }
    for (size_t i = 0; node->type == NODE_LIST && i < node->children.n; i++)
        if (node->children.items[i]->type == NODE_SCALAR)
            hide_variables(message, node->children.items[i]);
}

bool node_fail(const Node *node, GError **error, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(NULL);
    va_list args;
    va_start(args, format);
    g_string_vprintf(message, format, args);
    va_end(args);
    hide_variables(message, node);
    const char *what = message->str;
    if (node->file)
        return fail(error, ERROR_SETUP, "%s:%d: %s", node->file, node->line, what);
    if (!node->key)
        return fail(error, ERROR_SETUP, "%s", what);
    g_autofree char *flag = g_strdelimit(g_strdup(node->key), "_", '-');
    return fail(error, ERROR_SETUP, "--%s: %s", flag, what);
}
