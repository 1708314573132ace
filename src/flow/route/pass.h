/* Routes one file on every core. Its outputs and its list of problems are spooled until its end shows that it
 * is sound. */
#pragma once

#include "flow/route/rules/rules.h"
#include "format/archive/unpack.h"

typedef struct {
    int64_t published, filtered, refused, dropped_lines, problems;
} PassCounts;

typedef struct {
    const RouteRules *rules;
    const char *out;
    bool json; /* Problems are printed as the items of a list. */
    PassCounts counts;
    Arena *arena;
    GHashTable *inputs; /* By the name of their outputs. */
} PassRun;

Unpacking route_unpacking(const RouteRules *rules);

/* Fails if an earlier input has its outputs under the same name. */
bool pass_claim_output_name(PassRun *run, const char *path, GError **error);

/* What a file's outputs are called, and where that of one topic goes. */
const char *pass_output_name(const char *path, Arena *arena);
const char *pass_output_path(const PassRun *run, const char *path, size_t topic, Arena *arena);

/* Writes the outputs, prints the problems and adds to the counts. A file that is refused is no failure. */
bool pass_over_file(PassRun *run, const char *path, GError **error);
