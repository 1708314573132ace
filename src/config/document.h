/* The configuration as one tree: the main file, with the `flows` and `partners` of the files that it
 * includes. Each node still knows its own file and line. */
#pragma once

#include "base/yaml.h"

typedef struct {
    const Node *root;
    Strs paths; /* The main file, each pattern of `include`, and each file that those match. */

    /* The first fault in `include` or an included file; or NULL. With one, any flow or side may be missing.
     */
    const char *fault;
} Document;

/* Fails only if the main file cannot be read. */
const Document *document_read(const char *path, Arena *arena, GError **error);

/* Fails with the document's `fault`, if it has one. */
bool document_check_whole(const Document *document, GError **error);
