#include "base/clock.h"

#include <time.h>

const char *clock_iso(int64_t time, Arena *arena)
{
    time_t seconds = (time_t)(time / SECOND);
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    return arena_strdup(arena, text);
}
