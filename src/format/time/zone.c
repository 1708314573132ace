#include "format/time/zone.h"

#include <stdatomic.h>

/* An offset is remembered for a span of three days, if it holds at both ends. */
enum { SPAN_BITS = 18, N_SPANS = 1 << (32 - SPAN_BITS), UNKNOWN = 0, CHANGES = 1, BIAS = 2 * DAY_SECONDS };

struct Zone {
    GTimeZone *rules;
    atomic_int spans[N_SPANS];
};

static GTimeZone *find_rules(const char *name, Arena *arena)
{
    /* GLib would also take a path, or a rule such as CET-1, whose sign nobody expects. */
    bool is_name =
        g_ascii_isalpha(*name) && !strchr(name, '.') && (strchr(name, '/') || g_str_equal(name, "UTC"));
    GTimeZone *rules = is_name ? g_time_zone_new_identifier(name) : NULL;
    return rules ? arena_own(arena, rules, (GDestroyNotify)g_time_zone_unref) : NULL;
}

bool zone_exists(const char *name, Arena *arena)
{
    return find_rules(name, arena) != NULL;
}

Zone *zone_new(const char *name, Arena *arena)
{
    GTimeZone *rules = find_rules(name, arena);
    if (!rules)
        return NULL;
    Zone *zone = arena_make(arena, Zone, 1);
    zone->rules = rules;

    return zone;
}

static int look_up(const Zone *zone, int64_t utc)
{
    return g_time_zone_get_offset(zone->rules,
                                  g_time_zone_find_interval(zone->rules, G_TIME_TYPE_UNIVERSAL, utc));
}

static int offset_at(Zone *zone, int64_t utc)
{
    if (!zone)
        return 0;
    int64_t span = utc >> SPAN_BITS;
    int known = span >= 0 && span < N_SPANS ? atomic_load_explicit(&zone->spans[span], memory_order_relaxed)
                                            : CHANGES;
    if (known == UNKNOWN) {
        int offset = look_up(zone, span << SPAN_BITS);
        known = offset == look_up(zone, (span + 1) << SPAN_BITS) ? offset + BIAS : CHANGES;
        atomic_store_explicit(&zone->spans[span], known, memory_order_relaxed);
    }
    return known == CHANGES ? look_up(zone, utc) : known - BIAS;
}

int64_t zone_to_utc(Zone *zone, int64_t local)
{
    return local - offset_at(zone, local - offset_at(zone, local));
}

int64_t zone_day(Zone *zone, int64_t utc)
{
    return (utc + offset_at(zone, utc)) / DAY_SECONDS;
}
