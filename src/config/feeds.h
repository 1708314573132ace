/* Which flows feed which: by `to: "flow:NAME"`, or by a setting such as `loads_to`. */
#pragma once

#include "config/config.h"

/* Adds the feed of an entry of `to`. `url` is that entry's, with `topic` put in if it is not NULL. */
bool feeds_add_of_side(Side *side, const Node *map, const Node *url, const char *topic, Arena *arena,
                       GError **error);

/* Adds the feeds that a flow's settings name. */
void feeds_add_of_settings(Flow *flow, Arena *arena);

/* Finds the flows that it feeds. Fails if one is unknown or was left out. */
bool feeds_resolve(const Config *config, Flow *flow, Arena *arena, GError **error);

/* Sets its `chain_length`, once every flow's feeds are resolved. Fails if it leads into a circle. */
bool feeds_measure_chain(const Config *config, Flow *flow, Arena *arena, GError **error);
