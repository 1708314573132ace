#include "config/setup.h"

SharedSetup *shared_setup_new(Arena *owner)
{
    SharedSetup *shared = g_new(SharedSetup, 1);
    *shared = (SharedSetup){.arena = arena_new_small(), .n_references = 1};
    return arena_own(owner, shared, (GDestroyNotify)shared_setup_unref);
}

SharedSetup *shared_setup_ref(SharedSetup *shared)
{
    shared->n_references++;
    return shared;
}

void shared_setup_unref(SharedSetup *shared)
{
    if (atomic_fetch_sub(&shared->n_references, 1) > 1)
        return;
    arena_free(shared->arena);
    g_free(shared);
}

static const Node *copy_node(const Node *node, const char *file, Arena *arena)
{
    Node *copy = arena_make(arena, Node, 1);
    *copy = (Node){.type = node->type,
                   .file = file,
                   .line = node->line,
                   .key = arena_strdup(arena, node->key),
                   .text = arena_strdup(arena, node->text)};
    for (size_t i = 0; i < node->children.n; i++)
        list_add(arena, &copy->children, copy_node(node->children.items[i], file, arena));
    return copy;
}

const Node *shared_setup_copy_node(SharedSetup *shared, const Node *node)
{
    return copy_node(node, arena_strdup(shared->arena, node->file), shared->arena);
}
