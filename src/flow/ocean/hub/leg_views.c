/* The bodies of entries: legs, and the calls that they name. */
#include "flow/ocean/hub/views.h"

#include <inttypes.h>

json_t *json_seconds(int64_t seconds)
{
    char text[DATE_TEXT_ROOM];
    return seconds > 0 ? json_cell(time_text(seconds, text)) : json_null();
}

static json_t *call_json(const Str *cells)
{
    return json_pack("{so so so so so so so so sb so}", "id", json_cell(cells[STAY_ID]), "site",
                     json_cell(cells[STAY_SITE]), "arrival", json_seconds(cell_count(cells[STAY_ARRIVAL])),
                     "departure", json_seconds(cell_count(cells[STAY_DEPARTURE])), "actual_arrival",
                     json_seconds(cell_count(cells[STAY_ACTUAL_ARRIVAL])), "actual_departure",
                     json_seconds(cell_count(cells[STAY_ACTUAL_DEPARTURE])), "arrival_voyage",
                     json_cell(cells[STAY_ARRIVAL_VOYAGE]), "departure_voyage",
                     json_cell(cells[STAY_DEPARTURE_VOYAGE]), "omitted", fact_says_yes(cells[STAY_OMITTED]),
                     "owner", json_cell(cells[STAY_OWNER]));
}

Str calls_of(Work *work, const char *vessel)
{
    OceanEntry entry = {0};
    return entry_fetch(work, ENTRY_CALLS, vessel, &entry) ? entry.body : STR("");
}

json_t *calls_list(Work *work, const char *vessel, int64_t from, int64_t until)
{
    json_t *items = json_array();
    Str cells[N_STAY_CELLS];
    for (Str rest = calls_of(work, vessel); table_next(&rest, cells, N_STAY_CELLS);)
        if (cell_count(cells[STAY_ARRIVAL]) >= from && cell_count(cells[STAY_ARRIVAL]) < until)
            json_array_append_new(items, call_json(cells));
    return json_pack("{so}", "items", items);
}

GHashTable *calls_by_id(Str calls, Arena *arena)
{
    GHashTable *by_id = arena_table(arena);
    while (calls.n > 0) {
        Str *cells = arena_make(arena, Str, N_STAY_CELLS);
        table_next(&calls, cells, N_STAY_CELLS);
        g_hash_table_insert(by_id, (void *)arena_copy(arena, cells[STAY_ID]).p, cells);
    }
    return by_id;
}

/* While a run is being written, a leg may name a call that is not stored yet. */
json_t *call_find(GHashTable *calls, Str id)
{
    g_autofree char *key = g_strndup(id.p, id.n);
    const Str *cells = id.n > 0 ? g_hash_table_lookup(calls, key) : NULL;
    return cells ? call_json(cells) : json_null();
}

static json_t *end_json(const Str *leg, End which, GHashTable *calls)
{
    const Str *end = leg_end(leg, which);
    if (end[END_TIME].n == 0)
        return json_null();
    return json_pack("{so so so so so sI so so so sI so}", "time", json_seconds(cell_count(end[END_TIME])),
                     "date", json_cell(leg[LEG_DATES + which]), "site", json_cell(end[END_SITE]), "voyage",
                     json_cell(end[END_VOYAGE]), "file", json_cell(end[END_FILE]), "line",
                     (json_int_t)cell_count(end[END_LINE]), "call", call_find(calls, end[END_CALL]), "rule",
                     json_cell(end[END_RULE]), "runner_up", call_find(calls, end[END_RUNNER_UP]),
                     "hours_late", (json_int_t)cell_count(end[END_HOURS_LATE]), "owner",
                     json_cell(leg[LEG_OWNERS + which]));
}

int64_t leg_units(Work *work, const Str *leg)
{
    if (leg[LEG_DELTA].n == 0)
        return 1;
    Rows rows =
        db_query(work->tx, "SELECT body FROM ocean_facts WHERE flow = :flow AND kind = :kind AND key = :key",
                 work->flow, PARAM(kind, (int)FACT_DELTA),
                 PARAM(key, fact_key(FACT_DELTA, &leg[LEG_DELTA], work->arena)));
    Str body = STR(""), cells[1 + N_DELTA_FIELDS];
    return rows_next(&rows, &body) && table_next(&body, cells, G_N_ELEMENTS(cells))
               ? cell_count(cells[1 + DELTA_UNITS])
               : 1;
}

/* Cuts a leg from *rest, with the like ones after it, which are one delta's boxes. Gives how many. */
static int64_t next_legs(Str *rest, Str *cells)
{
    Str start = *rest;
    if (!table_next(rest, cells, N_LEG_CELLS))
        return 0;
    int64_t n = 1;
    for (Str row = str_head(start, start.n - rest->n); str_starts(*rest, row); n++)
        *rest = str_skip(*rest, row.n);
    return n;
}

static json_t *leg_json(Work *work, const OceanEntry *entry, const Str *cells, int64_t n, GHashTable *calls)
{
    bool counts = entry->kind == ENTRY_OTT;
    return json_pack("{so so sI so so ss ss? so so so}", "container", json_cell(cells[LEG_CONTAINER]),
                     "delta", json_cell(cells[LEG_DELTA]), "units",
                     (json_int_t)(counts ? n : leg_units(work, cells)), "operator",
                     json_cell(cells[LEG_OPERATOR]), "equipment_type", json_cell(cells[LEG_TYPE]), "vessel",
                     entry->vessel, "ott", counts ? entry->key : NULL, "origin",
                     end_json(cells, ORIGIN, calls), "destination", end_json(cells, DESTINATION, calls),
                     "exceptions", counts ? json_array() : json_pack("[o]", entry_json(entry)));
}

json_t *legs_list(Work *work, const OceanEntry *entry, const char *type, const Page *page)
{
    json_t *items = json_array();
    GHashTable *calls = calls_by_id(calls_of(work, entry->vessel), work->arena);
    Str rest = entry->body, cells[N_LEG_CELLS];
    int64_t after = page_key(page, 0, 0);
    for (int64_t number = 1, n;
         (int64_t)json_array_size(items) < page_rows(page) && (n = next_legs(&rest, cells)); number++) {
        if (number <= after || (type && !str_is(cells[LEG_TYPE], type)))
            continue;
        json_t *leg = leg_json(work, entry, cells, n, calls);
        json_object_set_new(leg, "number", json_integer(number));
        json_array_append_new(items, leg);
    }
    return page_json(page, items, "number", NULL);
}

typedef struct {
    json_t *json;
    int64_t time; /* Of its first move. */
    size_t order; /* In which it was found. */
} FoundLeg;

/* The legs of one container or delta, from all the entries that have them. */
typedef struct {
    Work *work;
    LIST_OF(FoundLeg) found;
    GHashTable *by_origin;    /* The JSON of the first leg that was found with each origin_key. */
    GHashTable *vessel_calls; /* calls_by_id, for each vessel so far. */
} LegSearch;

static GHashTable *calls_of_vessel(LegSearch *search, const char *vessel)
{
    GHashTable *calls = g_hash_table_lookup(search->vessel_calls, vessel);
    if (!calls) {
        calls = calls_by_id(calls_of(search->work, vessel), search->work->arena);
        g_hash_table_insert(search->vessel_calls, (void *)vessel, calls);
    }
    return calls;
}

static int64_t first_time(const Str *leg)
{
    Str loaded = leg_end(leg, ORIGIN)[END_TIME];
    return cell_count(loaded.n > 0 ? loaded : leg_end(leg, DESTINATION)[END_TIME]);
}

/* What a leg has in common with itself in another entry. */
static const char *origin_key(const Str *leg, Arena *arena)
{
    const Strs cells = {.items = (Str *)leg_end(leg, ORIGIN), .n = N_END_CELLS};
    return arena_printf(arena, "%" PRId64 "\t%s", first_time(leg), arena_join(arena, &cells, "\t"));
}

/* A leg that is on an OTT may be in groups of exceptions too. Those entries come later, and add to it. */
static void add_leg(LegSearch *search, const OceanEntry *entry, const Str *cells, int64_t n)
{
    Arena *arena = search->work->arena;
    const char *key = origin_key(cells, arena);
    json_t *known = g_hash_table_lookup(search->by_origin, key);
    if (known && entry->kind == ENTRY_EXCEPTIONS) {
        json_array_append_new(json_object_get(known, "exceptions"), entry_json(entry));
        return;
    }
    FoundLeg leg = {.json = leg_json(search->work, entry, cells, n, calls_of_vessel(search, entry->vessel)),
                    .time = first_time(cells),
                    .order = search->found.n};
    list_add(arena, &search->found, leg);
    if (!known)
        g_hash_table_insert(search->by_origin, (void *)key, leg.json);
}

static int latest_first(const void *a, const void *b)
{
    const FoundLeg *x = a, *y = b;
    RETURN_UNLESS_EQUAL(y->time, x->time);
    RETURN_UNLESS_EQUAL(x->order, y->order);
    return 0;
}

json_t *legs_of(Work *work, size_t owner, const char *name)
{
    /* The pattern may match more than the name, but never less. */
    char *pattern = g_strdelimit((char *)arena_printf(work->arena, "%%%s\t%%", name), "\\", '_');
    Strs vessels = vessels_that_had(work, owner, name);
    Rows rows = db_query(work->tx,
                         "SELECT " ENTRY_COLUMNS
                         ", body FROM ocean_entries WHERE flow = :flow AND shelf IN (:otts, :exceptions) "
                         "AND vessel IN :vessels AND body LIKE :pattern ORDER BY unindexed(shelf)",
                         work->flow, PARAM(otts, (int)ENTRY_OTT), PARAM(exceptions, (int)ENTRY_EXCEPTIONS),
                         db_texts(&vessels), pattern);
    LegSearch search = {
        .work = work, .by_origin = arena_table(work->arena), .vessel_calls = arena_table(work->arena)};
    for (OceanEntry entry; entry_next(&rows, &entry);) {
        Str cells[N_LEG_CELLS];
        for (int64_t n; (n = next_legs(&entry.body, cells));)
            if (str_is(cells[owner], name))
                add_leg(&search, &entry, cells, n);
    }

    list_sort(&search.found, latest_first);
    json_t *legs = json_array();
    for (size_t i = 0; i < search.found.n; i++)
        json_array_append_new(legs, search.found.items[i].json);
    return json_pack("{so}", "items", legs);
}
