/* Makes the entries that the store keeps of a reconciliation. */
#include "flow/ocean/hub/entries.h"
#include "flow/ocean/rules/baseline.h"

#include <inttypes.h>

typedef LIST_OF(const void *) Items;

typedef struct {
    const Reconciliation *result;
    const Vessel *vessel;
    const VesselLegs *legs;
    void (*take)(void *user, const OceanEntry *entry);
    void *user;
    Arena *arena;
    Table head, body;
} EntryBuilder;

static void emit_entry(EntryBuilder *self, OceanEntry entry)
{
    entry.vessel = self->vessel ? self->vessel->name->text.p : "";
    entry.visit = entry.visit ? entry.visit : "";
    entry.head = str_of_string(self->head.text);
    entry.body = str_of_string(self->body.text);
    uint64_t seed = (uint64_t)entry.time + (entry.kind == ENTRY_OTT ? (uint64_t)entry.standing : 0);
    entry.digest =
        (int64_t)(str_hash(entry.body, str_hash(entry.head, str_hash(str_of(entry.visit), seed))) >> 1);
    self->take(self->user, &entry);
    g_string_truncate(self->head.text, 0);
    g_string_truncate(self->body.text, 0);
}

static void group_add(EntryBuilder *self, GHashTable *groups, const void *key, const void *item)
{
    Items *items = g_hash_table_lookup(groups, key);
    if (!items)
        g_hash_table_insert(groups, (void *)key, items = arena_make(self->arena, Items, 1));
    list_add(self->arena, items, item);
}

static void write_leg(const Leg *leg, Table *table)
{
    const Move *first = leg_first(leg);
    char container[MAX_CONTAINER], numbers[2][3][NUMBER_ROOM], dates[2][DATE_TEXT_ROOM];
    Str cells[N_LEG_CELLS] = {container_unpack(first->container, container),
                              first->goods->delta ? first->goods->delta->text : STR(""),
                              first->goods->operator_->text, first->goods->type->text};
    for (End end = ORIGIN; end <= DESTINATION; end++) {
        const Move *move = &leg->moves[end];
        if (!leg_has(leg, end))
            continue;
        const Str its[N_END_CELLS] = {cell_of_count(move->time, numbers[end][0]),
                                      move->where->site->name->text,
                                      move->where->voyage->text,
                                      str_of(move->goods->source->file),
                                      cell_of_count(move_line(move), numbers[end][1]),
                                      call_id(leg->calls[end]),
                                      str_of(rule_names[leg->rules[end]]),
                                      call_id(leg->runners_up[end]),
                                      cell_of_count(leg->delays[end] / (DAY_SECONDS / 24), numbers[end][2])};
        memcpy(cells + LEG_ENDS + end * N_END_CELLS, its, sizeof its);
        cells[LEG_DATES + end] = move_date(move, dates[end]);
        cells[LEG_OWNERS + end] = str_of(move->goods->owner);
    }
    bool has_owner = cells[LEG_OWNERS + ORIGIN].n > 0 || cells[LEG_OWNERS + DESTINATION].n > 0;
    table_add(table, cells, has_owner ? N_LEG_CELLS : LEG_OWNERS);
}

static void write_legs(const Items *legs, Table *table)
{
    for (size_t i = 0; i < legs->n; i++)
        write_leg(legs->items[i], table);
}

static OttStanding standing_of_line(const Line *line)
{
    int64_t planned = line_planned(line);
    return line->ott->is_auto               ? UNPLANNED
           : line->ott->call_id.n == 0      ? NO_CALL
           : line->loaded > MAX(planned, 0) ? OVER
           : line->loaded < planned         ? SHORT
                                            : AS_PLANNED;
}

static bool has_left(const Ott *ott, int64_t as_of)
{
    return ott->calls[ORIGIN] && ott->calls[ORIGIN]->actual.to < as_of;
}

static OttStanding standing_of(const Ott *ott, const Lines *lines, int64_t as_of)
{
    OttStanding first = AS_PLANNED;
    bool is_short = false, has_loaded = false;
    for (size_t i = 0; i < lines->n; i++) {
        OttStanding its = standing_of_line(lines->items[i]);
        first = MIN(first, its);
        is_short |= its == SHORT;
        has_loaded |= lines->items[i]->loaded > 0;
    }
    if (first == OVER && is_short)
        return SHORT_AND_OVER;
    return first == SHORT && !has_loaded && !has_left(ott, as_of) ? NOTHING_LOADED : first;
}

void otts_note_departures(const Reconciliation *result, int64_t *next)
{
    g_autoptr(Arena) scratch = arena_new();
    for (size_t v = 0; v < result->world->vessels.n; v++, arena_reset(scratch)) {
        const Otts *otts = &result->world->vessels.items[v]->otts;
        for (size_t i = 0; i < otts->n; i++) {
            const Ott *ott = otts->items[i];
            Lines lines = ott_standing_lines(ott, scratch);
            if (ott->calls[ORIGIN] && standing_of(ott, &lines, result->as_of) == NOTHING_LOADED)
                note_waiting(next, ott->calls[ORIGIN]->actual.to + 1);
        }
    }
}

/* That of its first planned line. */
static const char *owner_of(const Ott *ott)
{
    const FactSource *first = NULL;
    for (size_t i = 0; i < ott->lines.n; i++) {
        const Fact *plan = ott->lines.items[i]->plan;
        if (plan && (!first || plan->source->since < first->since))
            first = plan->source;
    }
    return first ? first->partner : NULL;
}

static void make_ott(EntryBuilder *self, const Ott *ott, const Items *legs)
{
    OceanEntry entry = {ENTRY_OTT, ott->id.p,
                        .visit = ott->calls[ORIGIN] ? ott->calls[ORIGIN]->visit->id->text.p : NULL,
                        .time = zone_day(ott->origin->zone, ott->load_time) * DAY_SECONDS};
    Lines lines = ott_standing_lines(ott, self->arena);
    const char *owner = owner_of(ott);
    for (size_t i = 0; i < lines.n; i++) {
        LineCells line;
        line_cells(lines.items[i], &line);
        char sealed[NUMBER_ROOM];
        Str cells[N_HEAD_CELLS] = {[HEAD_SEALED] = cell_of_count(lines.items[i]->sealed_loaded, sealed),
                                   ott->mismatched ? STR("Y") : STR("N"),
                                   str_of(owner)};
        memcpy(cells, line.cells, sizeof line.cells);
        table_add(&self->head, cells, owner ? N_HEAD_CELLS : HEAD_OWNER);
        entry.size += lines.items[i]->loaded;
    }
    entry.standing = standing_of(ott, &lines, self->result->as_of);
    write_legs(legs ? legs : &(Items){0}, &self->body);
    emit_entry(self, entry);
}

static void make_otts(EntryBuilder *self)
{
    g_autoptr(GHashTable) legs_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < self->legs->n; i++)
        if (self->legs->items[i]->line)
            group_add(self, legs_of, self->legs->items[i]->line->ott, self->legs->items[i]);
    for (size_t i = 0; i < self->vessel->otts.n; i++)
        make_ott(self, self->vessel->otts.items[i],
                 g_hash_table_lookup(legs_of, self->vessel->otts.items[i]));
}

/* A row never moves from one entry to another, so that the news of it cannot come out of order. */
static void make_baseline(EntryBuilder *self)
{
    g_autoptr(GHashTable) of_call = g_hash_table_new(NULL, NULL);
    for (const Delta *delta = baseline_of(self->result, self->legs, self->arena); delta;
         delta = delta->next) {
        const Name *given = delta->leg->moves[ORIGIN].goods->delta;
        if (!given) {
            group_add(self, of_call, delta->leg->calls[ORIGIN], delta);
            continue;
        }
        delta_write(delta, &self->body);
        emit_entry(self, (OceanEntry){ENTRY_BASELINE, arena_printf(self->arena, "delta %s", given->text.p),
                                      .size = 1});
    }
    for (size_t c = 0; c < self->vessel->calls.n; c++) {
        const PortCall *call = self->vessel->calls.items[c];
        const Items *deltas = g_hash_table_lookup(of_call, call);
        for (size_t i = 0; deltas && i < deltas->n; i++)
            delta_write(deltas->items[i], &self->body);
        if (deltas)
            emit_entry(self,
                       (OceanEntry){ENTRY_BASELINE, arena_printf(self->arena, "call %s", call->id->text.p),
                                    .size = (int64_t)deltas->n});
    }
}

/* In UTC; but a move that has only a date is of that day. */
static int64_t day_of(const Move *move)
{
    return zone_day(move->whole_day ? move->where->site->zone : NULL, move->time);
}

static void make_exceptions(EntryBuilder *self, End end)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < self->legs->n; i++) {
        const Leg *leg = self->legs->items[i];
        const Move *move = &leg->moves[end];
        if (move_is_exception(self->result, leg, end))
            group_add(self, groups,
                      arena_printf(self->arena, "%s %d %" PRId64 " %016" PRIx64, fault_codes[move->fault],
                                   end, day_of(move),
                                   str_hash(move->where->site->name->text, self->vessel->name->hash)),
                      leg);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    const char *key;
    for (const Items *legs; g_hash_table_iter_next(&each, (void **)&key, (void **)&legs);) {
        const Move *move = &((const Leg *)legs->items[0])->moves[end];
        const Str cells[N_GROUP_CELLS] = {str_of(fault_codes[move->fault]),
                                          end == ORIGIN ? STR("origin") : STR("destination"),
                                          self->vessel->name->text, move->where->site->name->text,
                                          str_of(fault_message(move, self->arena))};
        table_add(&self->head, cells, N_GROUP_CELLS);
        write_legs(legs, &self->body);
        emit_entry(self, (OceanEntry){ENTRY_EXCEPTIONS, key, .time = day_of(move) * DAY_SECONDS,
                                      .size = (int64_t)legs->n, .standing = move->fault});
    }
}

static void make_calls(EntryBuilder *self)
{
    const Calls *calls = &self->vessel->calls;
    for (size_t i = 0; i < calls->n; i++) {
        const PortCall *call = calls->items[i];
        char times[4][NUMBER_ROOM];
        const Str cells[N_STAY_CELLS] = {call->id->text,
                                         call->site->name->text,
                                         cell_of_count(call->planned.from, times[0]),
                                         cell_of_count(call->planned.to, times[1]),
                                         cell_of_count(call->has_actual ? call->actual.from : -1, times[2]),
                                         cell_of_count(call->has_actual ? call->actual.to : -1, times[3]),
                                         call->values[CALL_ARRIVAL_VOYAGE],
                                         call->values[CALL_DEPARTURE_VOYAGE],
                                         call->omitted ? STR("Y") : STR("N"),
                                         str_of(call->owner)};
        table_add(&self->body, cells, call->owner ? N_STAY_CELLS : STAY_OWNER);
    }
    if (calls->n > 0)
        emit_entry(self, (OceanEntry){ENTRY_CALLS, self->vessel->name->text.p, .size = (int64_t)calls->n});
}

void entries_make(const Reconciliation *result, const Vessel *vessel,
                  void (*take)(void *user, const OceanEntry *entry), void *user)
{
    g_autoptr(Arena) arena = arena_new();
    EntryBuilder self = {
        result, vessel, &result->by_vessel[vessel->number], take,
        user,   arena,  {TABLE_TABS, arena_string(arena)},  {TABLE_TABS, arena_string(arena)}};
    make_otts(&self);
    make_baseline(&self);
    make_exceptions(&self, ORIGIN);
    make_exceptions(&self, DESTINATION);
    make_calls(&self);
}

static Str state_of(const Reconciliation *result, const Pin *pin)
{
    const Leg *leg = pin->leg;
    if (pin_loaded(pin) < result->seal)
        return STR("sealed");
    if (!leg)
        return STR("no-leg");
    if (leg->rules[pin->end] == RULE_PINNED)
        return STR("applied");
    return leg->moves[pin->end].fault == BAD_PIN ? STR("bad-pin") : STR("waiting");
}

void pin_entries_make(const Reconciliation *result, void (*take)(void *user, const OceanEntry *entry),
                      void *user)
{
    g_autoptr(Arena) arena = arena_new();
    EntryBuilder self = {.take = take,
                         .user = user,
                         .head = {TABLE_TABS, arena_string(arena)},
                         .body = {TABLE_TABS, arena_string(arena)}};
    for (size_t i = 0; i < result->pins.all.n; i++) {
        const Pin *pin = result->pins.all.items[i];
        if (!pin_stands(pin))
            continue;
        char time[NUMBER_ROOM], line[NUMBER_ROOM];
        Str cells[N_PINNED_CELLS] = {
            [PINNED_STATE] = state_of(result, pin),
            [PINNED_LEG_TIME] = pin->leg ? cell_of_count(pin->leg->moves[ORIGIN].time, time) : STR(""),
            [PINNED_FILE] = str_of(pin->fact->source->file),
            [PINNED_LINE] = cell_of_count(fact_line(pin->fact), line)};
        memcpy(cells, pin->fact->values, PINNED_STATE * sizeof(Str));
        table_add(&self.head, cells, N_PINNED_CELLS);
        emit_entry(&self, (OceanEntry){.kind = ENTRY_PIN,
                                       .key = fact_key(FACT_PIN, pin->fact->values, arena),
                                       .time = pin->load_time.seconds});
    }
}
