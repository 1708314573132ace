/* Reads the sides of a flow: its own, and those under `partners`. */
#pragma once

#include "config/load.h"

/* For a flow or a partner, whose name stands in addresses, in files' names and in lists. */
bool config_check_name(const Node *named, const char *what, GError **error);

/* Reads `partners`, which may be NULL, as far as their names, titles and the names of their flows. */
bool config_read_partners(Config *config, const Node *partners, Arena *arena, GError **error);

/* Fills in a flow that has its name, its kind and what is written of it. */
bool config_read_sides(const Registry *registry, const Config *config, Flow *flow, Arena *arena,
                       GError **error);

/* The flow's map, with the side's settings in place of its own. Fails if the side has a key that none may. */
const Node *side_merge_settings(const FlowKind *kind, const Node *flow, const Node *side, Arena *arena,
                                GError **error);
