/* Time, in microseconds. */
#pragma once

#include "base/arena.h"

#define MILLISECOND G_TIME_SPAN_MILLISECOND
#define SECOND G_TIME_SPAN_SECOND

/* A time that does not come. */
#define NEVER INT64_MAX

/* Since 1970. It may step back, so it dates things and never orders them. */
static inline int64_t clock_now(void)
{
    return g_get_real_time();
}

/* For measuring waits. */
static inline int64_t clock_steady(void)
{
    return g_get_monotonic_time();
}

/* 2027-01-12T09:30:00Z */
const char *clock_iso(int64_t time, Arena *arena);
