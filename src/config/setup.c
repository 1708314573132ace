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

static const Node *copy_node(const Node *node, Arena *arena)
{
    Node *copy = arena_make(arena, Node, 1);
    *copy = (Node){.type = node->type,
                   .file = arena_strdup(arena, node->file),
                   .line = node->line,
                   .key = arena_strdup(arena, node->key),
                   .text = arena_strdup(arena, node->text),
                   .main_file = arena_strdup(arena, node->main_file),
                   .written = arena_strdup(arena, node->written),
                   .fault = arena_strdup(arena, node->fault)};
    for (size_t i = 0; i < node->children.n; i++)
        list_add(arena, &copy->children, copy_node(node->children.items[i], arena));
    return copy;
}

const Node *shared_setup_copy_node(SharedSetup *shared, const Node *node)
{
    return copy_node(node, shared->arena);
}
