/* Why a line's L is what it is. Boxes that it lacks may have counted on other OTTs of the same visit, or may
 * be exceptions. These are leads: nothing says which boxes a plan meant. */
#include "flow/ocean/hub/views.h"

static json_t *line_for(const json_t *ott, Str operator_, Str type)
{
    if (!str_is(operator_, json_text_at(ott, "operator")))
        return NULL;
    EACH_IN (line, json_object_get(ott, "lines"))
        if (str_is(type, json_text_at(line, "equipment_type")))
            return line;
    return NULL;
}

static void add_elsewhere(Work *work, const OceanEntry *entry, const json_t *ott)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT head FROM ocean_entries WHERE flow = :flow AND shelf = :kind AND vessel = :vessel "
                 "AND visit = :visit AND key <> :key ORDER BY unindexed_text(key)",
                 work->flow, PARAM(kind, (int)ENTRY_OTT), entry->vessel, entry->visit, entry->key);
    Str cells[N_LINE_FIELDS];
    for (Str head; rows_next(&rows, &head);) {
        while (table_next(&head, cells, N_LINE_FIELDS)) {
            json_t *line = line_for(ott, cells[LINE_OPERATOR], cells[LINE_TYPE]);
            json_int_t loaded = cell_count(cells[LINE_LOADED]),
                       planned =
                           cell_count(cells[cells[LINE_APPROVED].n > 0 ? LINE_APPROVED : LINE_SUGGESTED]);
            if (line && loaded > 0)
                json_array_append_new(json_object_get(line, "elsewhere"),
                                      json_pack("{so so sI sI}", "ott", json_cell(cells[LINE_OTT]),
                                                "destination_site", json_cell(cells[LINE_DESTINATION]),
                                                "loaded", loaded, "surplus", MAX(loaded - planned, 0)));
        }
    }
}

static void add_group(Work *work, const OceanEntry *group, const json_t *ott)
{
    Str cells[N_LEG_CELLS];
    for (Str rest = group->body; table_next(&rest, cells, N_LEG_CELLS);) {
        json_t *groups = json_object_get(line_for(ott, cells[LEG_OPERATOR], cells[LEG_TYPE]), "unmatched");
        if (!groups || leg_end(cells, ORIGIN)[END_CALL].n > 0)
            continue;
        json_t *last = json_array_get(groups, json_array_size(groups) - 1);
        if (g_strcmp0(json_text_at(last, "id"), group->key) != 0)
            json_array_append_new(groups, last = entry_json(group));
        json_object_set_new(last, "units",
                            json_integer(json_number_at(last, "units") + leg_units(work, cells)));
    }
}

/* Loads with no call; or, at the site `discharged_at`, discharges with no load. */
static void add_unmatched(Work *work, const json_t *ott, int64_t around, const char *discharged_at)
{
    int64_t reach = ((const OceanSettings *)work->settings)->rules.max_gap;
    Rows rows =
        db_query(work->tx,
                 "SELECT " ENTRY_COLUMNS ", body FROM ocean_entries WHERE flow = :flow AND shelf = :kind "
                 "AND vessel = :vessel AND time > :from AND time <= :until ORDER BY time, key",
                 work->flow, PARAM(kind, (int)ENTRY_EXCEPTIONS), PARAM(vessel, json_text_at(ott, "vessel")),
                 PARAM(from, around - reach - DAY_SECONDS), PARAM(until, around + reach));
    for (OceanEntry group; entry_next(&rows, &group);) {
        Str cells[N_GROUP_CELLS], head = group.head;
        table_next(&head, cells, N_GROUP_CELLS);
        if (discharged_at ? group.standing == NO_LOAD && str_is(cells[GROUP_SITE], discharged_at)
                          : str_is(cells[GROUP_END], "origin"))
            add_group(work, &group, ott);
    }
}

/* When the vessel is next at the site; or 0. */
static int64_t next_arrival(Str calls, const char *site, int64_t after)
{
    for (Str cells[N_STAY_CELLS]; site && table_next(&calls, cells, N_STAY_CELLS);)
        if (cell_count(cells[STAY_ARRIVAL]) > after && str_is(cells[STAY_SITE], site))
            return cell_count(cells[cells[STAY_ACTUAL_ARRIVAL].n > 0 ? STAY_ACTUAL_ARRIVAL : STAY_ARRIVAL]);
    return 0;
}

json_t *ott_explain(Work *work, const OceanEntry *entry)
{
    json_t *ott = entry_json(entry);
    EACH_IN (line, json_object_get(ott, "lines")) {
        json_object_set_new(line, "elsewhere", json_array());
        json_object_set_new(line, "unmatched", json_array());
    }
    Str calls = calls_of(work, entry->vessel);
    json_object_set_new(ott, "call",
                        call_find(calls_by_id(calls, work->arena), str_of(json_text_at(ott, "origin_call"))));
    if (*entry->visit)
        add_elsewhere(work, entry, ott);
    add_unmatched(work, ott, entry->time, NULL);
    const char *destination = json_text_at(ott, "destination_site");
    int64_t arrival = next_arrival(calls, destination, entry->time);
    if (arrival)
        add_unmatched(work, ott, arrival, destination);
    return ott;
}
