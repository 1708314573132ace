/* Time zones, and days, for times in seconds since 1970. GLib knows the rules; this remembers its answers. */
#pragma once

#include "base/arena.h"
#include "format/time/date.h"

/* Threads share one. NULL stands for UTC. */
typedef struct Zone Zone;

/* NULL unless it is an IANA name. */
Zone *zone_new(const char *name, Arena *arena);

/* The arena keeps the zone's rules, which makes the next call for that name quick. */
bool zone_exists(const char *name, Arena *arena);

/* A time that a change of the clocks skips or repeats comes out within an hour. */
int64_t zone_to_utc(Zone *zone, int64_t local);

/* Counted from 1970. */
int64_t zone_day(Zone *zone, int64_t utc);
