/* An endpoint's ConnectorSetup, in memory of its own. An open connector holds a reference, so it can outlast
 * the reading of the configuration that it came from, and a reload that leaves its endpoint unchanged takes
 * neither its connection nor what it remembers. */
#pragma once

#include "engine/connector.h"

typedef struct {
    ConnectorSetup setup;
    Arena *arena; /* Holds all that `setup` points to. */
    atomic_int n_references;
} SharedSetup;

/* An empty one, whose first reference is `owner`'s. */
SharedSetup *shared_setup_new(Arena *owner);

SharedSetup *shared_setup_ref(SharedSetup *shared);
void shared_setup_unref(SharedSetup *shared);

/* Options point into the nodes that they are read from, so they must be read from this copy. */
const Node *shared_setup_copy_node(SharedSetup *shared, const Node *node);
