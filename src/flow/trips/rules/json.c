#include "flow/trips/rules/json.h"

#include "base/shape.h"
#include "format/json/text.h"
#include "format/json/values.h"
#include "format/records/field/field.h"

typedef struct {
    const TripRules *rules;
    ChangeCollector collector;
    TripChange *change;
} Parsing;

static void read_member(Parsing *self, const json_t *object, size_t c, TripRow *row)
{
    const ChangeCollector *collector = &self->collector;
    const TripColumn *column = &trip_columns[c];
    const Reading *reading = &self->rules->reading;
    const char *cell = json_as_cell(json_object_get(object, column->name), collector->arena);
    if (!cell)
        problem_add(collector->problems, &BAD_JSON, (Place){collector->file, .field = column->name},
                    "It must be text or a whole number.");
    if (!cell || self->rules->field_of[c] < 0)
        return;
    const LayoutField *field = &reading->layout->types[0].fields[self->rules->field_of[c]];
    FieldContext context = {collector->file, .date_order = reading->date_order,
                            .problems = collector->problems, .arena = collector->arena};
    /* As in a sheet, a line break becomes a space. */
    Str value = str_trim(str_of(g_strdelimit((char *)arena_strdup(collector->arena, cell), "\r\n", ' ')));
    if (field_clean(field, &value, &context) && field_read(field, &value, &context))
        *row_cell(row, column) = arena_copy(collector->arena, value).p;
}

/* Returns false if anything is wrong with it. */
static bool read_object(Parsing *self, json_t *object, unsigned parts, TripRow *row)
{
    const ChangeCollector *collector = &self->collector;
    size_t errors = collector->problems->errors;
    *row = row_blank();
    const char *names[N_COLUMNS + 2] = {0};
    size_t n_names = 0;
    for (size_t c = 0; c < N_COLUMNS; c++) {
        if (!(trip_columns[c].part & parts))
            continue;
        names[n_names++] = trip_columns[c].name;
        read_member(self, object, c, row);
    }
    names[n_names] = parts & PART_HEADING ? "orders" : NULL;

    change_note_names(self->change, row, collector->arena);

    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (!g_strv_contains(names, name))
            problem_add(collector->problems, &UNKNOWN_MEMBER, (Place){collector->file, .value = str_of(name)},
                        "%s has no such member. Use %s.", parts & PART_HEADING ? "A trip" : "An order",
                        choices_text(names, collector->arena));
    }
    return collector->problems->errors == errors;
}

static void read_orders(Parsing *self, const json_t *orders)
{
    Problems *problems = self->collector.problems;
    for (size_t i = 0; i < MAX(json_array_size(orders), !json_is_array(orders)); i++) {
        json_t *order = json_array_get(orders, i);
        size_t known = problems->n;
        TripRow row;
        if (json_object_size(order) == 0)
            problem_add(problems, &BAD_JSON, (Place){self->collector.file, .field = "orders"},
                        "It must be a list, with an object for each order.");
        else if (read_object(self, order, PART_ORDER, &row))
            change_take_order(&self->collector, self->change, row.order);
        for (Problem *problem = problems->items + known; order && known < problems->n; problem++, known++)
            problem->field = arena_printf(problems->arena, "orders[%zu]%s%s", i, *problem->field ? "." : "",
                                          json_object_size(order) ? problem->field : "");
    }
}

static TripColumnSet omitted_from(const json_t *order)
{
    TripColumnSet omitted = 0;
    for (size_t c = 0; c < N_COLUMNS; c++)
        if (trip_columns[c].part == PART_ORDER && !json_object_get(order, trip_columns[c].name))
            omitted |= COLUMN_BIT(c);
    return omitted;
}

static void read_change(Parsing *self, json_t *object)
{
    TripChange *change = self->change;
    ChangeCollector *collector = &self->collector;
    bool of_order = json_object_get(object, "oms_ref");
    TripRow row;
    bool sound =
        read_object(self, object, PART_KEY | PART_DELETED | (of_order ? PART_ORDER : PART_HEADING), &row);
    change->trip = row_key(&row, collector->arena);
    if (of_order) {
        change->heading = row.heading;
        change->omitted = omitted_from(object);
        change->kind = row_deletes(&row) ? CHANGE_DELETE_ORDER : CHANGE_PUT_ORDER;
        if (sound && change->kind == CHANGE_PUT_ORDER)
            change_take_order(collector, change, row.order);
        if (change->orders.n == 0)
            list_add(collector->arena, &change->orders, row.order);
        if (sound && change->kind == CHANGE_DELETE_ORDER && !*row.order.oms_ref)
            problem_add(collector->problems, &BAD_JSON, (Place){collector->file, .field = "oms_ref"},
                        "It is blank. Name the order.");
        return;
    }
    if (sound)
        change_take_heading(collector, change, &row);
    const json_t *orders = json_object_get(object, "orders");
    if (change->kind == CHANGE_TRIP && !orders)
        change->kind = CHANGE_HEADING;
    if (change->kind == CHANGE_TRIP)
        read_orders(self, orders);
}

TripChange *change_from_json(const TripRules *rules, Str text, const char *file, Problems *problems)
{
    Arena *arena = problems->arena;
    Parsing self = {rules, change_collector_new(rules->time_zone, file, problems, arena),
                    arena_make(arena, TripChange, 1)};
    size_t errors = problems->errors;
    json_auto_t *object = json_from_text(text, rules->reading.max_record, file, problems);
    if (object)
        read_change(&self, object);
    self.change->refused = problems->errors > errors;
    return self.change;
}

static json_t *row_to_json(const TripRow *row, unsigned parts)
{
    json_t *object = json_object();
    for (const TripColumn *column = trip_columns; column < trip_columns + N_COLUMNS; column++)
        if ((column->part & parts) && (column->needed || **row_cell(row, column)))
            json_object_set_new(object, column->name, json_string(*row_cell(row, column)));
    return object;
}

json_t *trip_to_json(const Trip *trip, Arena *arena)
{
    json_t *object = row_to_json(&(TripRow){trip->heading}, PART_KEY | PART_HEADING), *list = json_array();
    Orders orders = trip_orders(trip, arena);
    for (size_t i = 0; i < orders.n; i++) {
        json_t *order = row_to_json(&(TripRow){.order = *orders.items[i]}, PART_ORDER);
        json_object_set_new(order, "stop", json_integer(g_ascii_strtoll(orders.items[i]->stop, NULL, 10)));
        json_array_append_new(list, order);
    }
    json_object_set_new(object, "orders", list);
    return object;
}
