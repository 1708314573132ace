/* YAML as a tree whose nodes know where they were written. Scalars stay text: `020`, `NO`. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeType;

typedef struct Node Node;
struct Node {
    NodeType type;
    const char *file; /* NULL for a command's flag. */
    int line;
    const char *key;  /* Set on the children of a map. */
    const char *text; /* Set on scalars. */
    LIST_OF(const Node *) children;

    const char *main_file; /* The file that included `file`; or NULL. */
    const char *written;   /* Of a scalar that has variables: its text before they were filled in. */
    const char *fault;     /* Why a variable in it or under it was not filled in, with the place; or NULL. */
};

/* An empty document is an empty map. Repeated keys and nesting past 64 are refused. */
const Node *yaml_read(Arena *arena, const char *file, Str text, GError **error);
const Node *yaml_read_file(Arena *arena, const char *path, GError **error);

/* Reads a file of the configuration, whose values may have variables: see base/variables.h. One that is not
 * set leaves a `fault`, so that it stops only what needs the value. `main_file` may be NULL. */
const Node *yaml_read_configuration(Arena *arena, const char *path, const char *main_file, GError **error);

/* Fails with the node's `fault`, if it has one. */
bool node_check_variables(const Node *node, GError **error);

/* The child of a map, or NULL. */
const Node *node_get(const Node *map, const char *key);

/* For settings that take one thing or a list of them: a list's children, or else the node alone. */
size_t node_count(const Node *node);
const Node *node_at(const Node *node, size_t i);

/* `path` as written at `node`: a relative one starts from the folder of its main file, or else its own. */
const char *node_path(const Node *node, const char *path, Arena *arena);

/* Until it is called with NULL, adds to `paths` a copy of each that node_path gives on this thread. That is
 * how a configuration learns which files it names, however deep in its layouts. */
void node_collect_paths(GPtrArray *paths);

/* Refuses a scalar that would silently make a folder of a name such as `null`, `~` or `$HOME`. */
bool node_check_path(const Node *node, GError **error);

/* Fails with ERROR_SETUP and "FILE:LINE: ..." or "--flag: ...". A variable may hold a secret, so where the
 * message has the node's text in quotes, it gets the text as written. */
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
