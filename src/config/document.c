#include "config/document.h"

#include "base/shape.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define WILDCARDS "*?["

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

/* What an included file may hold. */
static const Field section_fields[] = {{.name = "partners"}, {.name = "flows"}, {0}};
static const Shape sections_shape = {.fields = section_fields};

typedef struct {
    Arena *arena;
    Document *document;
    Node *root;
    GHashTable *seen; /* Files, by device and inode. */
} Gathering;

/* The root's map of this name, which is made at `place` if there is none yet. */
static Node *section_of(Gathering *self, const Node *place)
{
    Node *section = (Node *)node_get(self->root, place->key);
    if (section)
        return section;
    section = arena_make(self->arena, Node, 1);
    *section = (Node){.type = NODE_MAP, .file = place->file, .line = place->line, .key = place->key};
    list_add(self->arena, &self->root->children, section);
    return section;
}

static bool add_section(Gathering *self, const Node *more, GError **error)
{
    if (more->type != NODE_MAP && g_strcmp0(more->text, "") != 0)
        return node_fail(more, error, "`%s` must name each one, with its settings under it", more->key);
    Node *section = section_of(self, more);
    for (size_t i = 0; i < more->children.n; i++) {
        const Node *entry = more->children.items[i], *earlier = node_get(section, entry->key);
        if (earlier)
            return node_fail(entry, error, "\"%s\" is in `%s` at %s:%d too; keep one of them", entry->key,
                             more->key, earlier->file, earlier->line);
        list_add(self->arena, &section->children, entry);
    }
    return true;
}

/* Returns false if the file is noted already, under whatever name. */
static bool note_file(Gathering *self, const char *path, const struct stat *status)
{
    list_add(self->arena, &self->document->paths, str_of(path));
    return g_hash_table_add(
        self->seen,
        (void *)arena_printf(self->arena, "%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static bool include_file(Gathering *self, const Node *pattern, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return node_fail(pattern, error, "cannot include %s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return node_fail(pattern, error, "%s is not a file; for those in a folder, write FOLDER/*.yaml",
                         path);
    if (!note_file(self, path, &status))
        return true;

    const Node *file = yaml_read_configuration(self->arena, path, self->root->file, error);
    if (!file)
        return false;
    if (node_get(file, "include"))
        return node_fail(node_get(file, "include"), error, "only the main file, %s, can include others",
                         self->root->file);
    if (!shape_check_keys((const Shape *const[]){&sections_shape, NULL}, file, error))
        return false;
    for (size_t i = 0; i < file->children.n; i++)
        if (!add_section(self, file->children.items[i], error))
            return false;
    return true;
}

/* Folders, and what editors and package managers leave beside a file. No wildcard matches a hidden file. */
static bool is_passed_over(const char *match)
{
    static const char *const leftovers[] = {"*~",     "*#",    "*.bak", "*.old",    "*.orig",   "*.rej",
                                            "*.save", "*.swp", "*.tmp", "*.dpkg-*", "*.rpmnew", "*.rpmsave"};
    g_autofree char *name = g_path_get_basename(match);
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++)
        if (fnmatch(leftovers[i], name, FNM_CASEFOLD) == 0)
            return true;
    return g_file_test(match, G_FILE_TEST_IS_DIR);
}

/* The main file's folder may have wildcards in its name. */
static const char *glob_of(const Node *pattern, Arena *arena)
{
    const char *whole = node_path(pattern, pattern->text, arena);
    GString *escaped = arena_string(arena);
    for (const char *p = whole, *end = whole + strlen(whole) - strlen(pattern->text); p < end; p++)
        g_string_append_printf(escaped, strchr(WILDCARDS "\\", *p) ? "\\%c" : "%c", *p);
    return g_string_append(escaped, pattern->text)->str;
}

/* A folder may have no partner yet. One that is missing or closed may hide all of them. */
static bool include_matches(Gathering *self, const Node *pattern, GError **error)
{
    Arena *arena = self->arena;
    const char *whole = node_path(pattern, pattern->text, arena);
    list_add(arena, &self->document->paths, str_of(whole));
    g_auto(glob_t) matches = {0};
    int outcome = glob(glob_of(pattern, arena), GLOB_ERR, NULL, &matches);
    if (outcome != 0 && outcome != GLOB_NOMATCH)
        return node_fail(pattern, error, "cannot list the folder of %s: %s", whole, g_strerror(errno));
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (!is_passed_over(matches.gl_pathv[i]) &&
            !include_file(self, pattern, arena_strdup(arena, matches.gl_pathv[i]), error))
            return false;
    return true;
}

static bool include_pattern(Gathering *self, const Node *pattern, GError **error)
{
    if (pattern->type != NODE_SCALAR || !*pattern->text)
        return node_fail(pattern, error, "`include` takes paths or globs, such as [partners/*.yaml]");
    if (!node_check_variables(pattern, error) || !node_check_path(pattern, error))
        return false;
    if (strpbrk(pattern->text, WILDCARDS))
        return include_matches(self, pattern, error);
    return include_file(self, pattern, node_path(pattern, pattern->text, self->arena), error);
}

static bool add_main_file(Gathering *self, const Node *file, GError **error)
{
    struct stat status;
    if (stat(file->file, &status) == 0)
        note_file(self, file->file, &status);
    for (size_t i = 0; i < file->children.n; i++) {
        const Node *child = file->children.items[i];
        if (!g_strv_contains(CHOICES("partners", "flows"), child->key))
            list_add(self->arena, &self->root->children, child);
        else if (!add_section(self, child, error))
            return false;
    }
    return true;
}

const Document *document_read(const char *path, Arena *arena, GError **error)
{
    const Node *file = yaml_read_configuration(arena, path, NULL, error);
    if (!file)
        return NULL;
    if (file->type != NODE_MAP) {
        node_fail(file, error, "expected settings here, as `name: value` lines");
        return NULL;
    }
    Gathering self = {.arena = arena,
                      .document = arena_make(arena, Document, 1),
                      .root = arena_make(arena, Node, 1),
                      .seen = arena_table(arena)};
    *self.root = (Node){.type = NODE_MAP, .file = file->file, .line = file->line};
    self.document->root = self.root;
    if (!add_main_file(&self, file, error))
        return NULL;

    const Node *include = node_get(file, "include");
    g_autoptr(GError) fault = NULL;
    for (size_t i = 0; i < node_count(include) && !fault; i++)
        include_pattern(&self, node_at(include, i), &fault);
    self.document->fault = fault ? arena_strdup(arena, fault->message) : NULL;
    return self.document;
}

bool document_check_whole(const Document *document, GError **error)
{
    return !document->fault || fail(error, ERROR_SETUP, "%s", document->fault);
}
