/* What people say about a trip. A sheet and the API both come down to rows, and rows to changes. */
#pragma once

#include "base/fold.h"
#include "base/problem.h"

/* All of these are text, and never NULL. Depots and customers are in upper case. */

typedef struct {
    const char *schedule, *trip_id;
    const char *owning_depot;
    const char *depart; /* In local time: 2027-01-12T14:30. */
    const char *driver, *vehicle;
} TripHeading;

typedef struct {
    const char *oms_ref;
    const char *stop; /* Digits, without leading zeros. */
    const char *customer, *external_ref;
    const char *name, *address, *phone, *instructions;
    int64_t line; /* Of its row; or 0. */
} Order;

typedef struct {
    TripHeading heading;
    Order order;
    const char *deleted;
} TripRow;

typedef enum { PART_KEY = 1, PART_HEADING = 2, PART_ORDER = 4, PART_DELETED = 8 } RowPart;

typedef struct {
    const char *name;
    size_t offset; /* In a TripRow. */
    RowPart part;
    bool needed; /* A sheet must have it, unless it only deletes. */
} TripColumn;

enum { COLUMN_STOP = 6, N_COLUMNS = 15 };
extern const TripColumn trip_columns[N_COLUMNS];

/* A set of columns, with a bit for each place in trip_columns. */
typedef unsigned TripColumnSet;
#define COLUMN_BIT(place) (1U << (place))

TripColumnSet trip_columns_in(unsigned parts);

static inline const char **row_cell(const TripRow *row, const TripColumn *column)
{
    return (const char **)((const char *)row + column->offset);
}

TripRow row_blank(void);

bool rows_agree(const TripRow *a, const TripRow *b, unsigned parts);

/* Appends the cells of those parts, with a line end after each, since no cell has one. */
void row_pack(const TripRow *row, unsigned parts, GString *packed);

/* Reads such cells from the start of `packed`, and moves that past them. */
void row_unpack(TripRow *row, unsigned parts, Str *packed, Arena *arena);

typedef enum {
    CHANGE_TRIP,    /* It has this heading, and these orders and no others. */
    CHANGE_HEADING, /* It has this heading, and keeps its orders. */
    CHANGE_DELETE,
    CHANGE_PUT_ORDER,
    CHANGE_DELETE_ORDER,
} TripChangeKind;

typedef struct {
    TripChangeKind kind;
    const char *trip; /* Its key; NULL if its rows name none. */
    TripHeading heading;
    LIST_OF(Order) orders;
    TripColumnSet omitted; /* What a CHANGE_PUT_ORDER does not give, and so keeps. */
    int64_t line;
    Strs names;       /* Of the trip and its orders, even in rows that are refused. */
    Strs named_later; /* The keys of those of its orders that a later trip of its sheet has too. */

    /* A sheet's rows for one trip may be repaired apart, so they do not displace their own arrival's orders.
     */
    bool from_sheet;
    bool refused; /* An error was reported for it. */
} TripChange;

static inline bool change_is_of_order(const TripChange *change)
{
    return change->kind == CHANGE_PUT_ORDER || change->kind == CHANGE_DELETE_ORDER;
}

/* Whether it omits any of the fields that a sheet must give an order. */
bool change_is_partial(const TripChange *change);

/* Reads rows into changes. */
typedef struct {
    GTimeZone *zone;
    const char *file;
    Problems *problems;
    Arena *arena;
    GHashTable *named; /* Where each order of each change stands in its list. */
} ChangeCollector;

ChangeCollector change_collector_new(GTimeZone *zone, const char *file, Problems *problems, Arena *arena);

/* Each of these takes values that have passed their layout's checks, and reports what is wrong with them. */

/* Starts a change of a trip with the heading of a row, or holds a later row to that. */
void change_take_heading(ChangeCollector *collector, TripChange *change, const TripRow *row);

/* Adds the order to the change, unless it is a sheet's and all blank. */
void change_take_order(ChangeCollector *collector, TripChange *change, Order order);

/* For a CHANGE_PUT_ORDER whose order is new: reports what it omits and cannot do without. */
bool change_check_new_order(const TripChange *change, const char *file, Problems *problems);

void change_note_names(TripChange *change, const TripRow *row, Arena *arena);

/* NULL if it names no trip. */
const char *row_key(const TripRow *row, Arena *arena);

bool row_deletes(const TripRow *row);

/* Turns an ISO 8601 time into the form of `depart`. NULL if it has no time of day. */
const char *depart_in_zone(const char *text, GTimeZone *zone, Arena *arena);
const char *depart_at(int64_t time, GTimeZone *zone, Arena *arena);

/* The time for which a `depart` stands; 0 for a blank one. */
int64_t depart_time(const char *depart, GTimeZone *zone);

/* SCHEDULE/ID, or more generally PARENT/NAME, where a slash or a percent sign in a name is escaped. */
const char *trip_key(const char *schedule, const char *id, Arena *arena);
const char *trip_key_under(const char *parent, const char *name, Arena *arena);

/* The key of a change, even one to a part, starts with that of its trip. */
const char *trip_key_in(Str key, Arena *arena);
