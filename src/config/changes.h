/* What differs between two configurations, in words. */
#pragma once

#include "config/config.h"

/* Stands among the names of flows, for the one setting that is compared and belongs to none. */
#define CONFIG_RETENTION_LABEL "`retention`"

/* Such as "added exports; changed manifests and trips", or "no flow changed". */
const char *config_changes(const Config *old, const Config *new, Arena *arena);

/* A few of these flows' names, and how many more there are. The empty name is the hub's own flow. */
const char *config_list_flows(Strs names, Arena *arena);
