/* Digests, by which a reload and the nodes of one store tell what differs between two configurations.
 *
 * They take it as written, with the bytes of the layouts and other files that it names. Its comments, the
 * order of its keys and the folder that it lies in count for nothing. Nor does what each node has for itself:
 * `store`, `store_connections`, `listen`, `tls`, `public_url`, `log` and the files of passwords and keys. */
#pragma once

#include "config/config.h"

/* `skipped` lists keys of this map that are left out; or is NULL. */
const char *digest_of_node(const Node *node, const char *const *skipped, Arena *arena);

/* `as_written` is the digest of a side's settings, and `files` are those that they name, such as layouts. */
const char *digest_of_settings(const Side *side, const char *as_written, const GPtrArray *files,
                               Arena *arena);

/* The settings of the hub's own flow, which are those of `alerts`. */
const char *digest_of_alerting(const Alerting *alerts, Arena *arena);

/* A source's takes in its side's settings, by which it stores what it reads. */
const char *digest_of_endpoint(const Endpoint *endpoint, const Node *written, Arena *arena);

/* Its sides, with their settings and their endpoints. */
const char *digest_of_flow(const Flow *flow, Arena *arena);

/* All flows, with the hub's own, and `retention`. */
const char *digest_of_config(const Config *config, Arena *arena);

/* What the regular files among these paths hold. */
const char *digest_of_files(const GPtrArray *paths, Arena *arena);
