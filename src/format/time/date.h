/* Dates as people write them. */
#pragma once

#include "base/str.h"

typedef enum { DATE_DMY, DATE_MDY, DATE_UNSTATED } DateOrder;

typedef struct {
    int year, month, day;
    int hour, minute, second;
    int offset; /* Minutes east of UTC. */
    bool has_time, has_offset;
} Date;

typedef enum {
    DATE_FINE,
    DATE_MALFORMED,
    DATE_IMPOSSIBLE, /* No such day, or no such time. */
    DATE_SWAPPED,    /* It is a date only in the other order. */
    DATE_AMBIGUOUS,  /* It is a date in both orders, and none is stated. */
} DateVerdict;

/* Reads ISO 8601, or day and month and then a year. They stand in `order` unless the month has its name. A
 * year of two digits is the nearest such to the present one. A time may follow. */
DateVerdict date_parse(Str text, DateOrder order, Date *date);

#define DATE_TEXT_ROOM sizeof "2026-03-12T14:35:59+01:00"

/* 03/12/2026 14:35 in a stated order. Otherwise, or with an offset, ISO 8601: 2026-03-12T14:35.
 * Seconds appear unless they are 0. The result lies in `buffer`. */
Str date_format(const Date *date, DateOrder order, char buffer[static DATE_TEXT_ROOM]);

enum { DAY_SECONDS = 24 * 60 * 60 };

/* Since 1970: in UTC if the date has an offset, and otherwise in local time. */
int64_t date_seconds(const Date *date);

Date date_of_seconds(int64_t seconds);
