#include "base/builtin.h"

#include "base/file.h"

#include <gio/gio.h>
#include <unistd.h>

/* The build writes this one, from data/. */
GResource *builtin_get_resource(void);

Str builtin_file(const char *path)
{
    g_autofree char *rooted = g_strconcat("/", path, NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(builtin_get_resource(), rooted, 0, NULL);
    /* Nothing is compressed, so the bytes are the program's own and outlive their GBytes. */
    return bytes ? (Str){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)} : (Str){0};
}

static int by_text(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

Strs builtin_list(const char *folder, Arena *arena)
{
    g_autofree char *rooted = g_strconcat("/", folder, NULL);
    g_auto(GStrv) children = g_resource_enumerate_children(builtin_get_resource(), rooted, 0, NULL);
    Strs names = {0};
    for (char **child = children; child && *child; child++)
        list_add(arena, &names, arena_copy(arena, str_of(*child)));
    list_sort(&names, by_text);
    return names;
}

Str builtin_yaml(const char *folder, const char *name)
{
    g_autofree char *path = g_strconcat(folder, "/", name, ".yaml", NULL);
    return strpbrk(name, "/.") ? (Str){0} : builtin_file(path);
}

const char *builtin_yaml_names(const char *folder, Arena *arena)
{
    Strs files = builtin_list(folder, arena);
    for (size_t i = 0; i < files.n; i++) {
        Str file = files.items[i];
        files.items[i] = str_cut(&file, '.');
    }
    return arena_join(arena, &files, ", ");
}

bool builtin_yaml_print(const char *folder, const char *name, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Str text = builtin_yaml(folder, name);
    if (!text.p)
        return fail(error, ERROR_SETUP, "%s is not built in. The built-in %s are: %s.", name, folder,
                    builtin_yaml_names(folder, arena));
    return file_write_all(STDOUT_FILENO, text) ||
           fail_errno(error, ERROR_SETUP, "Cannot write to standard output");
}
