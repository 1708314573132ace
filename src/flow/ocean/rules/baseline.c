#include "flow/ocean/rules/baseline.h"

static int64_t local_day(const Move *move)
{
    return zone_day(move->where->site->zone, move->time);
}

static uint64_t id_of(const Leg *leg, End end, uint64_t seed)
{
    const Move *move = &leg->moves[end];
    uint64_t shared[] = {GUINT64_TO_LE(move->where->hash), GUINT64_TO_LE(leg->calls[end]->id->hash),
                         GUINT64_TO_LE(local_day(move))};
    return str_hash((Str){(const char *)shared, sizeof shared}, seed);
}

typedef struct {
    Arena *arena;
    GHashTable *known;
    Delta start, *last_load;
} Grouping;

static Delta *add_after(Grouping *self, Delta *load, Delta delta)
{
    Delta *added = arena_make(self->arena, Delta, 1), *before = load->last_of_load;
    *added = delta;
    added->next = before->next;
    added->last_of_load = before->next = added;
    return added;
}

/* `load` is NULL for a load delta. */
static Delta *count_in(Grouping *self, Delta *load, const Leg *leg)
{
    End end = load ? DESTINATION : ORIGIN;
    uint64_t id = id_of(leg, end, load ? load->id : leg->moves[ORIGIN].goods->hash);
    Delta *delta = g_hash_table_lookup(self->known, &id);
    if (!delta) {
        delta = add_after(self, load ? load : self->last_load, (Delta){id, leg, end});
        *(load ? &load->last_of_load : &self->last_load) = delta;
        g_hash_table_add(self->known, delta);
    }
    delta->units++;
    return delta;
}

const Delta *baseline_of(const Reconciliation *self, const VesselLegs *legs, Arena *arena)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    Grouping grouping = {arena, known};
    grouping.last_load = grouping.start.last_of_load = &grouping.start;
    for (size_t i = 0; i < legs->n; i++) {
        const Leg *leg = legs_step(legs, i);
        const Move *load = &leg->moves[ORIGIN];
        if (!leg->calls[ORIGIN] || leg->kind == LEG_OF_UNIT || load->time < self->seal ||
            local_day(load) < self->first_day)
            continue;
        if (leg->kind == LEG_OF_BOX) {
            Delta *loaded = count_in(&grouping, NULL, leg);
            if (leg->calls[DESTINATION])
                count_in(&grouping, loaded, leg);
        } else if (!leg_has(leg, DESTINATION) || leg->calls[DESTINATION]) {
            grouping.last_load = add_after(&grouping, grouping.last_load,
                                           (Delta){0, leg, leg_has(leg, DESTINATION), load->goods->units});
        }
    }
    return grouping.start.next;
}

enum { DAY_ROOM = sizeof "DD-MM-YYYY" - 1 };

static Str day_text(const Site *site, int64_t time, char buffer[static DAY_ROOM])
{
    Date date = date_of_seconds(zone_day(site->zone, time) * DAY_SECONDS);
    const int pairs[] = {date.day, date.month, date.year / 100, date.year % 100}, places[] = {0, 3, 6, 8};
    buffer[2] = buffer[5] = '-';
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        buffer[places[i]] = (char)('0' + pairs[i] / 10);
        buffer[places[i] + 1] = (char)('0' + pairs[i] % 10);
    }
    return (Str){buffer, DAY_ROOM};
}

/* Returns the end of the cells that it has filled. */
static Str *describe_call(const PortCall *call, Str *cells, char days[2][DAY_ROOM])
{
    *cells++ = call->site->name->text;
    *cells++ = day_text(call->site, call->planned.from, days[0]);
    *cells++ = day_text(call->site, call->planned.to, days[1]);
    *cells++ = call->values[CALL_ARRIVAL_VOYAGE];
    *cells++ = call->values[CALL_DEPARTURE_VOYAGE];
    *cells++ = call->id->text;
    return cells;
}

/* With a letter first, so that no spreadsheet takes it for a number. */
static Str id_text(uint64_t id, char buffer[static 17])
{
    buffer[0] = 'M';
    for (int i = 16; i > 0; i--, id >>= 4)
        buffer[i] = "0123456789ABCDEF"[id & 15];
    return (Str){buffer, 17};
}

void delta_write(const Delta *delta, Table *table)
{
    static const Str statuses[2][2] = {{STR("Full on Vessel Current"), STR("Full on Vessel Complete")},
                                       {STR("Empty on Vessel Current"), STR("Empty on Vessel Complete")}};
    const Leg *leg = delta->leg;
    const Move *load = &leg->moves[ORIGIN], *last = &leg->moves[delta->end];
    const MoveDetails *goods = load->goods;
    char id[17], units[NUMBER_ROOM], days[6][DAY_ROOM];
    Str cells[N_BASELINE_COLUMNS] = {
        [DELTA_ID] = goods->delta ? goods->delta->text : id_text(delta->id, id),
        [DELTA_LOAD_SITE] = load->where->site->name->text,
        [DELTA_VESSEL] = load->where->lane->vessel->name->text,
        [DELTA_DEPARTURE_VOYAGE] = load->where->voyage->text,
        [DELTA_ARRIVAL_VOYAGE] = (goods->delta ? goods->arrival_voyage : last->where->voyage)->text,
        [DELTA_BOOKING] = goods->booking->text,
        [DELTA_STATUS] = statuses[goods->empty][delta->end],
        [DELTA_TYPE] = goods->type->text,
        [DELTA_LOAD_DATE] = day_text(load->where->site, load->time, days[0]),
        [DELTA_CONDITION] = goods->condition->text,
        [DELTA_OPERATOR] = goods->operator_->text,
        [DELTA_UNITS] = cell_of_count(delta->units, units),
    };
    const PortCall *origin = leg->calls[ORIGIN];
    Str *next = mempcpy(cells + N_DELTA_FIELDS, origin->values + CALL_VESSEL_NAME,
                        (N_CALL_FIELDS - CALL_VESSEL_NAME) * sizeof(Str));
    next = describe_call(origin, next, days + 2);
    *next++ = origin->omitted ? STR("Y") : STR("N");
    if (delta->end == DESTINATION) {
        cells[DELTA_DISCHARGE_SITE] = last->where->site->name->text;
        cells[DELTA_DISCHARGE_DATE] = day_text(last->where->site, last->time, days[1]);
        describe_call(leg->calls[DESTINATION], next, days + 4);
    }
    for (size_t i = 0; i < N_BASELINE_COLUMNS; i++)
        cells[i] = cells[i].n > 0 ? cells[i] : STR("?");
    table_add(table, cells, N_BASELINE_COLUMNS);
}
