#include "flow/trips/rules/change.h"

#include "format/time/date.h"

#include <inttypes.h>

static const ProblemDef MISSING = {"required", "Fill it in."};
static const ProblemDef NO_TIME = {"no-time", "Write it like 2027-01-12 14:30."};
static const ProblemDef ROWS_DIFFER = {"rows-differ", "Make all rows of the trip agree."};
static const ProblemDef ORDER_TWICE = {"order-twice", "Give each order one row."};

#define HEADING(member, ...)                                                                                 \
    {                                                                                                        \
#member, offsetof(TripRow, heading.member), __VA_ARGS__                                              \
    }
#define ORDER(member, ...)                                                                                   \
    {                                                                                                        \
#member, offsetof(TripRow, order.member), PART_ORDER, __VA_ARGS__                                    \
    }

const TripColumn trip_columns[N_COLUMNS] = {
    HEADING(schedule, PART_KEY, true),
    HEADING(trip_id, PART_KEY, true),
    HEADING(owning_depot, PART_HEADING, true),
    HEADING(depart, PART_HEADING, true),
    HEADING(driver, PART_HEADING, false),
    HEADING(vehicle, PART_HEADING, false),
    [COLUMN_STOP] = ORDER(stop, true),
    ORDER(oms_ref, true),
    ORDER(customer, true),
    ORDER(external_ref, true),
    ORDER(name, false),
    ORDER(address, false),
    ORDER(phone, false),
    ORDER(instructions, false),
    {"deleted", offsetof(TripRow, deleted), PART_DELETED},
};

TripRow row_blank(void)
{
    TripRow row = {0};
    for (size_t c = 0; c < N_COLUMNS; c++)
        *row_cell(&row, &trip_columns[c]) = "";
    return row;
}

TripColumnSet trip_columns_in(unsigned parts)
{
    TripColumnSet columns = 0;
    for (size_t c = 0; c < N_COLUMNS; c++)
        if (trip_columns[c].part & parts)
            columns |= COLUMN_BIT(c);
    return columns;
}

bool rows_agree(const TripRow *a, const TripRow *b, unsigned parts)
{
    for (const TripColumn *column = trip_columns; column < trip_columns + N_COLUMNS; column++)
        if ((column->part & parts) && !g_str_equal(*row_cell(a, column), *row_cell(b, column)))
            return false;
    return true;
}

void row_pack(const TripRow *row, unsigned parts, GString *packed)
{
    for (const TripColumn *column = trip_columns; column < trip_columns + N_COLUMNS; column++)
        if (column->part & parts)
            g_string_append_c(g_string_append(packed, *row_cell(row, column)), '\n');
}

void row_unpack(TripRow *row, unsigned parts, Str *packed, Arena *arena)
{
    for (const TripColumn *column = trip_columns; column < trip_columns + N_COLUMNS; column++)
        if (column->part & parts)
            *row_cell(row, column) = arena_copy(arena, str_cut(packed, '\n')).p;
}

bool row_deletes(const TripRow *row)
{
    return *row->deleted == 'Y' || *row->deleted == 'T';
}

static void append_escaped(GString *key, const char *name)
{
    for (; *name; name++)
        if (*name == '/' || *name == '%')
            g_string_append_printf(key, "%%%02X", *name);
        else
            g_string_append_c(key, *name);
}

const char *trip_key_under(const char *parent, const char *name, Arena *arena)
{
    g_autoptr(GString) key = g_string_new(parent);
    append_escaped(g_string_append(key, *parent ? "/" : ""), name);
    return arena_strdup(arena, key->str);
}

const char *trip_key_in(Str key, Arena *arena)
{
    Str schedule = str_cut(&key, '/'), id = str_cut(&key, '/');
    return arena_printf(arena, "%.*s/%.*s", STR_ARG(schedule), STR_ARG(id));
}

const char *trip_key(const char *schedule, const char *id, Arena *arena)
{
    return trip_key_under(trip_key_under("", schedule, arena), id, arena);
}

const char *row_key(const TripRow *row, Arena *arena)
{
    const TripHeading *heading = &row->heading;
    return *heading->schedule && *heading->trip_id ? trip_key(heading->schedule, heading->trip_id, arena)
                                                   : NULL;
}

const char *depart_at(int64_t time, GTimeZone *zone, Arena *arena)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autoptr(GDateTime) local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    return local ? arena_own(arena, g_date_time_format(local, "%C%y-%m-%dT%H:%M"), g_free) : NULL;
}

int64_t depart_time(const char *depart, GTimeZone *zone)
{
    Date date;
    if (date_parse(str_of(depart), DATE_UNSTATED, &date) != DATE_FINE)
        return 0;
    g_autoptr(GDateTime) local =
        g_date_time_new(zone, date.year, date.month, date.day, date.hour, date.minute, 0);
    return local ? g_date_time_to_unix(local) * G_USEC_PER_SEC : 0;
}

const char *depart_in_zone(const char *text, GTimeZone *zone, Arena *arena)
{
    Date date;
    if (date_parse(str_of(text), DATE_UNSTATED, &date) != DATE_FINE || !date.has_time)
        return NULL;
    if (!date.has_offset)
        return arena_printf(arena, "%04d-%02d-%02dT%02d:%02d", date.year, date.month, date.day, date.hour,
                            date.minute);
    return depart_at(date_seconds(&date) * G_USEC_PER_SEC, zone, arena);
}

ChangeCollector change_collector_new(GTimeZone *zone, const char *file, Problems *problems, Arena *arena)
{
    return (ChangeCollector){zone, file, problems, arena, arena_table(arena)};
}

void change_note_names(TripChange *change, const TripRow *row, Arena *arena)
{
    if (change->names.n == 0)
        list_add(arena, &change->names, str_of(row->heading.trip_id));
    list_add(arena, &change->names, str_of(row->order.oms_ref));
    list_add(arena, &change->names, str_of(row->order.external_ref));
}

static bool check_filled(ChangeCollector *collector, int64_t line, const char *field, const char *value,
                         const char *whose)
{
    if (!*value)
        problem_add(collector->problems, &MISSING, (Place){collector->file, line, field},
                    "It is blank, and %s needs it.", whose);
    return *value;
}

static bool read_heading(ChangeCollector *collector, const TripRow *row, TripHeading *heading)
{
    int64_t line = row->order.line;
    *heading = row->heading;
    bool has_depot = check_filled(collector, line, "owning_depot", heading->owning_depot, "a trip");
    if (!check_filled(collector, line, "depart", heading->depart, "a trip"))
        return false;
    heading->owning_depot = code_folded(str_of(heading->owning_depot), collector->arena);
    heading->depart = depart_in_zone(heading->depart, collector->zone, collector->arena);
    if (!heading->depart)
        problem_add(collector->problems, &NO_TIME,
                    (Place){collector->file, line, "depart", str_of(row->heading.depart)},
                    "It has no time of day.");
    return has_depot && heading->depart;
}

static void check_same(ChangeCollector *collector, TripChange *change, Place place, const char *first)
{
    if (str_is(place.value, first))
        return;
    problem_add(collector->problems, &ROWS_DIFFER, place, "Line %" PRId64 " has \"%s\" for the same trip.",
                change->line, first);
    change->refused = true;
}

void change_take_heading(ChangeCollector *collector, TripChange *change, const TripRow *row)
{
    TripHeading heading = row->heading, *first = &change->heading;
    bool deletes = row_deletes(row);
    if (!deletes && !read_heading(collector, row, &heading)) {
        change->refused = true;
        return;
    }
    if (deletes)
        heading.owning_depot = code_folded(str_of(heading.owning_depot), collector->arena);
    if (!first->depart) {
        *first = heading;
        change->kind = deletes ? CHANGE_DELETE : CHANGE_TRIP;
        change->line = row->order.line;
        return;
    }

    const char *file = collector->file;
    int64_t line = row->order.line;
    bool deleted = change->kind == CHANGE_DELETE;
    check_same(collector, change, (Place){file, line, "deleted", deletes ? STR("Y") : STR("N")},
               deleted ? "Y" : "N");
    if (deletes || deleted)
        return;
    check_same(collector, change, (Place){file, line, "owning_depot", str_of(heading.owning_depot)},
               first->owning_depot);
    check_same(collector, change, (Place){file, line, "depart", str_of(heading.depart)}, first->depart);
    first->driver = *first->driver ? first->driver : heading.driver;
    first->vehicle = *first->vehicle ? first->vehicle : heading.vehicle;
}

static bool orders_agree(const Order *a, const Order *b)
{
    return g_str_equal(a->stop, b->stop) && g_str_equal(a->customer, b->customer) &&
           g_str_equal(a->external_ref, b->external_ref);
}

/* Reports those of `columns` that no order can do without, and that are blank. */
static bool check_order(ChangeCollector *collector, const Order *order, TripColumnSet columns)
{
    size_t errors = collector->problems->errors;
    const TripRow row = {.order = *order};
    for (size_t c = 0; c < N_COLUMNS; c++) {
        const TripColumn *column = &trip_columns[c];
        bool may_be_blank = !column->needed || row_cell(&row, column) == &row.order.external_ref;
        if (column->part == PART_ORDER && !may_be_blank && (columns & COLUMN_BIT(c)))
            check_filled(collector, order->line, column->name, *row_cell(&row, column), "an order");
    }
    return collector->problems->errors == errors;
}

bool change_check_new_order(const TripChange *change, const char *file, Problems *problems)
{
    return check_order(&(ChangeCollector){.file = file, .problems = problems}, &change->orders.items[0],
                       change->omitted);
}

bool change_is_partial(const TripChange *change)
{
    for (size_t c = 0; c < N_COLUMNS; c++)
        if (trip_columns[c].needed && (change->omitted & COLUMN_BIT(c)))
            return true;
    return false;
}

void change_take_order(ChangeCollector *collector, TripChange *change, Order order)
{
    if (change->from_sheet && !*order.stop && !*order.oms_ref && !*order.customer && !*order.external_ref)
        return;
    if (!check_order(collector, &order, ~change->omitted)) {
        change->refused = true;
        return;
    }
    while (order.stop[0] == '0' && order.stop[1])
        order.stop++;
    order.customer = code_folded(str_of(order.customer), collector->arena);

    const char *key = trip_key_under(change->trip ? change->trip : "", order.oms_ref, collector->arena);
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(collector->named, key));
    if (place == 0) {
        list_add(collector->arena, &change->orders, order);
        g_hash_table_insert(collector->named, (void *)key, GSIZE_TO_POINTER(change->orders.n));
    } else if (!orders_agree(&order, &change->orders.items[place - 1])) {
        problem_add(collector->problems, &ORDER_TWICE,
                    (Place){collector->file, order.line, "oms_ref", str_of(order.oms_ref)},
                    "The trip has this order already, with another stop, customer or reference.");
        change->refused = true;
    }
}
