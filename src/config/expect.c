#include "config/expect.h"

#include "base/clock.h"
#include "base/shape.h"
#include "format/time/date.h"

struct Expectation {
    int64_t every;
    const char *by, *after, *zone;
    Strs days, except;

    int by_minute, after_minute; /* Of the day, on the zone's wall clock. */
    unsigned weekdays;           /* Monday is bit 0. */
    Ints holidays;               /* Julian days. */
    GTimeZone *time_zone;
};

static const char *const weekday_names[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};

static bool read_minute(const Node *map, const char *key, const char *text, int *minute, GError **error)
{
    if (!g_regex_match_simple("^([01]?[0-9]|2[0-3]):[0-5][0-9]\\z", text, 0, 0))
        return node_fail(node_get(map, key), error, "%s must be a time of day such as 07:00, not \"%s\"", key,
                         text);
    char *colon;
    int64_t hour = g_ascii_strtoll(text, &colon, 10);
    *minute = (int)(hour * 60 + g_ascii_strtoll(colon + 1, NULL, 10));
    return true;
}

static int64_t julian_day(int year, int month, int day)
{
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return g_date_get_julian(&date);
}

static bool read_calendar(Expectation *self, const Node *map, Arena *arena, GError **error)
{
    for (const Str *day = self->days.items; day < self->days.items + self->days.n; day++) {
        int weekday = choice_index(weekday_names, day->p);
        if (weekday < 0)
            return node_fail(node_get(map, "days"), error, "days takes %s, not \"%s\"",
                             choices_text(weekday_names, arena), day->p);
        self->weekdays |= 1U << weekday;
    }
    if (!self->weekdays)
        return node_fail(node_get(map, "days"), error, "days needs at least one day, such as [mon, tue]");
    for (const Str *text = self->except.items; text < self->except.items + self->except.n; text++) {
        Date date;
        if (date_parse(*text, DATE_UNSTATED, &date) != DATE_FINE || date.has_time)
            return node_fail(node_get(map, "except"), error,
                             "except takes dates such as 2027-01-01, not \"%s\"", text->p);
        list_add(arena, &self->holidays, julian_day(date.year, date.month, date.day));
    }
    return true;
}

static bool finish(void *value, const Node *map, Arena *arena, GError **error)
{
    Expectation *self = value;
    if (self->every > 0 && map->children.n == 1)
        return true;
    if (!self->by || node_get(map, "every"))
        return node_fail(map, error, "expect takes a time of day as `by`, or else `every: 2h` alone");
    self->time_zone = g_time_zone_new_identifier(self->zone);
    if (!self->time_zone)
        return node_fail(node_get(map, "zone"), error,
                         "there is no time zone \"%s\"; name one such as Europe/London or UTC", self->zone);
    arena_own(arena, self->time_zone, (GDestroyNotify)g_time_zone_unref);
    return read_minute(map, "by", self->by, &self->by_minute, error) &&
           read_minute(map, "after", self->after, &self->after_minute, error) &&
           read_calendar(self, map, arena, error);
}

const Expectation *expect_read(const Node *node, Arena *arena, GError **error)
{
    static const Field fields[] = {
        FIELD(Expectation, every, FIELD_DURATION),
        FIELD(Expectation, by, FIELD_TEXT),
        FIELD(Expectation, after, FIELD_TEXT, .fallback = "00:00"),
        FIELD(Expectation, days, FIELD_LIST, .fallback = "mon,tue,wed,thu,fri,sat,sun"),
        FIELD(Expectation, except, FIELD_LIST),
        FIELD(Expectation, zone, FIELD_TEXT, .fallback = "UTC"),
        {0},
    };
    return shape_read(&(const Shape){sizeof(Expectation), fields, finish}, node, arena, error);
}

static int64_t day_at(const Expectation *self, int64_t time)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / SECOND);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, self->time_zone);
    return julian_day(g_date_time_get_year(local), g_date_time_get_month(local),
                      g_date_time_get_day_of_month(local));
}

static GDate date_of(int64_t day)
{
    GDate date = {0};
    g_date_set_julian(&date, (guint32)day);
    return date;
}

/* A time that the clocks skip is the moment of the skip. One that they show twice is the second. */
static int64_t time_at(const Expectation *self, int64_t day, int minute)
{
    GDate date = date_of(day);
    g_autoptr(GDateTime) time =
        g_date_time_new(self->time_zone, g_date_get_year(&date), (int)g_date_get_month(&date),
                        g_date_get_day(&date), minute / 60, minute % 60, 0);
    return g_date_time_to_unix(time) * SECOND;
}

static bool is_expected(const Expectation *self, int64_t day)
{
    for (size_t i = 0; i < self->holidays.n; i++)
        if (self->holidays.items[i] == day)
            return false;
    GDate date = date_of(day);
    return self->weekdays & 1U << (g_date_get_weekday(&date) - G_DATE_MONDAY);
}

static const char *overdue_by(const Expectation *self, Arrivals arrivals, int64_t now, Arena *arena)
{
    int64_t day = day_at(self, now);
    while (!is_expected(self, day) || time_at(self, day, self->by_minute) > now)
        day--;
    int64_t opens = time_at(self, self->after_minute < self->by_minute ? day : day - 1, self->after_minute);
    if (day < day_at(self, arrivals.began) || arrivals.last >= opens)
        return NULL;
    GDate date = date_of(day);
    return arena_printf(arena, "%s (%s) on %04d-%02d-%02d", self->by, self->zone, g_date_get_year(&date),
                        g_date_get_month(&date), g_date_get_day(&date));
}

const char *expect_overdue(const Expectation *expectation, Arrivals arrivals, int64_t now, Arena *arena)
{
    if (expectation->by)
        return overdue_by(expectation, arrivals, now, arena);
    int64_t since = arrivals.last ? arrivals.last : arrivals.began;
    if (now - since <= expectation->every)
        return NULL;
    return clock_iso(since + expectation->every, arena);
}
