/* Reads crossdock.yaml. */
#pragma once

#include "config/config.h"

#define DEFAULT_CONFIG "crossdock.yaml"

/* What a configuration can name. Each list ends with an empty row. */
typedef struct {
    const FlowKind *const *flow_kinds;
    const Plugin *connectors;
} Registry;

/* `path` may be NULL, for the default. A fault is ERROR_SETUP, with the file and the line. */
const Config *config_load(const Registry *registry, const char *path, Arena *arena, GError **error);

/* Where config_load would fail for a fault inside a flow, this puts that flow among `broken` and goes on. For
 * a fault in an included file or a partner it sets `fault`, and has no flows. No hub can be enrolled with
 * either. */
const Config *config_load_partial(const Registry *registry, const char *path, Arena *arena, GError **error);

/* Fails if a file that a flow names is wrong, even where a hub could start without it. */
bool config_check_files(const Config *config, GError **error);

/* The kind that a flow's map names. */
const FlowKind *config_find_kind(const Registry *registry, const Node *flow, Arena *arena, GError **error);

/* Adds the endpoints at `node`, which may be NULL, to a side and its flow. */
bool config_read_endpoints(const Registry *registry, Side *side, Role role, const Node *node, Arena *arena,
                           GError **error);

/* The options that every endpoint has, beside those of its connector. */
extern const Shape source_shape, destination_shape;
