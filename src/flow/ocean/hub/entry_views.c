/* The heads of entries: counted, listed and one by one. */
#include "flow/ocean/hub/fact_store.h"
#include "flow/ocean/hub/views.h"

#include <inttypes.h>

const char *const ott_standing_names[] = {"unplanned",  "no-call",        "over", "short",
                                          "as-planned", "nothing-loaded", NULL};

bool entry_next(Rows *rows, OceanEntry *out)
{
    int kind = 0;
    bool found = rows_next(rows, &kind, &out->key, &out->vessel, &out->visit, &out->time, &out->size,
                           &out->standing, &out->head, &out->body);
    out->kind = (OceanEntryKind)kind;
    return found;
}

bool entry_fetch(Work *work, OceanEntryKind kind, const char *key, OceanEntry *out)
{
    Rows rows = db_query(work->tx,
                         "SELECT " ENTRY_COLUMNS ", body FROM ocean_entries "
                         "WHERE flow = :flow AND shelf = :kind AND key = :key",
                         work->flow, (int)kind, key);
    return entry_next(&rows, out);
}

static json_t *json_figure(Str cell)
{
    return cell.n > 0 ? json_integer(cell_count(cell)) : json_null();
}

/* One that is both is named by the first, and listed under each. */
static const char *standing_name(int standing)
{
    return ott_standing_names[standing == SHORT_AND_OVER ? OVER : standing];
}

static json_t *ott_json(const OceanEntry *entry)
{
    json_t *lines = json_array();
    Str cells[N_HEAD_CELLS], rest = entry->head;
    while (table_next(&rest, cells, N_HEAD_CELLS))
        json_array_append_new(
            lines,
            json_pack("{so so so so so so}", "equipment_type", json_cell(cells[LINE_TYPE]), "suggested",
                      json_figure(cells[LINE_SUGGESTED]), "approved", json_figure(cells[LINE_APPROVED]),
                      "loaded", json_figure(cells[LINE_LOADED]), "discharged",
                      json_figure(cells[LINE_DISCHARGED]), "sealed", json_figure(cells[HEAD_SEALED])));
    rest = entry->head;
    table_next(&rest, cells, N_HEAD_CELLS);
    return json_pack(
        "{ss ss sb sb sb so ss so so so so so so}", "id", entry->key, "standing",
        standing_name(entry->standing), "short_and_over", entry->standing == SHORT_AND_OVER, "auto",
        fact_says_yes(cells[LINE_AUTO]), "mismatched", fact_says_yes(cells[HEAD_MISMATCHED]), "operator",
        json_cell(cells[LINE_OPERATOR]), "vessel", entry->vessel, "origin_call", json_cell(cells[LINE_CALL]),
        "origin_site", json_cell(cells[LINE_ORIGIN]), "destination_site", json_cell(cells[LINE_DESTINATION]),
        "time", json_seconds(entry->time), "owner", json_cell(cells[HEAD_OWNER]), "lines", lines);
}

static json_t *group_json(const OceanEntry *entry)
{
    Str cells[N_GROUP_CELLS], rest = entry->head;
    table_next(&rest, cells, N_GROUP_CELLS);
    return json_pack("{ss so so ss so so so sI}", "id", entry->key, "code", json_cell(cells[GROUP_CODE]),
                     "end", json_cell(cells[GROUP_END]), "vessel", entry->vessel, "site",
                     json_cell(cells[GROUP_SITE]), "message", json_cell(cells[GROUP_MESSAGE]), "time",
                     json_seconds(entry->time), "moves", (json_int_t)entry->size);
}

static json_t *pin_json(const OceanEntry *entry)
{
    Str cells[N_PINNED_CELLS], rest = entry->head;
    table_next(&rest, cells, N_PINNED_CELLS);
    return json_pack("{so so so ss so so so so sI}", "container", json_cell(cells[PIN_CONTAINER]), "delta",
                     json_cell(cells[PIN_DELTA]), "load_time", json_cell(cells[PIN_LOAD_TIME]), "end",
                     str_is(cells[PIN_END], "ORIGIN") ? "origin" : "destination", "call",
                     json_cell(cells[PIN_CALL]), "state", json_cell(cells[PINNED_STATE]), "leg",
                     json_seconds(cell_count(cells[PINNED_LEG_TIME])), "file", json_cell(cells[PINNED_FILE]),
                     "line", (json_int_t)cell_count(cells[PINNED_LINE]));
}

json_t *entry_json(const OceanEntry *entry)
{
    if (entry->kind == ENTRY_PIN)
        return pin_json(entry);
    return entry->kind == ENTRY_OTT ? ott_json(entry) : group_json(entry);
}

json_t *ocean_summary(Work *work)
{
    json_t *otts = json_object(), *exceptions = json_object();
    int64_t loaded = 0, both = 0, n = 0, size = 0;
    Rows rows = db_query(work->tx,
                         "SELECT shelf, standing, count(*), CAST(sum(size) AS BIGINT) FROM ocean_entries "
                         "WHERE flow = :flow AND shelf IN (:otts, :exceptions) GROUP BY shelf, standing",
                         work->flow, PARAM(otts, (int)ENTRY_OTT), PARAM(exceptions, (int)ENTRY_EXCEPTIONS));
    for (int kind = 0, standing = 0; rows_next(&rows, &kind, &standing, &n, &size);) {
        if (kind == ENTRY_OTT) {
            const char *name = standing_name(standing);
            json_object_set_new(otts, name, json_integer(json_number_at(otts, name) + n));
            both += standing == SHORT_AND_OVER ? n : 0;
            loaded += size;
        } else {
            json_object_set_new(exceptions, fault_codes[standing], json_integer(size));
        }
    }
    OceanProgress progress = progress_fetch(work);
    return json_pack("{so sb sI so sI so}", "as_of", json_seconds(progress.as_of), "current",
                     progress.reviewed == progress.version && !progress.run, "loaded", (json_int_t)loaded,
                     "otts", otts, "short_and_over", (json_int_t)both, "exceptions", exceptions);
}

/* Each form names the one filter that has an index in a way that a planner can use. */
#define ENTRIES(vessel, standing, id)                                                                        \
    "SELECT " ENTRY_COLUMNS ", '' FROM ocean_entries WHERE flow = :flow AND shelf = :kind AND " vessel       \
    " AND " standing " AND " id                                                                              \
    " AND time >= :from AND (time, key) < (:until, :after) ORDER BY time DESC, key DESC LIMIT :n"
#define ANY_VESSEL "(:vessel = '' OR vessel = :vessel)"
#define ANY_STANDING "(:standing < 0 OR unindexed(standing) IN (:standing, :also))"
#define ANY_ID ":id < :past"

/* Each half is in the order of the index, as one query for both would not be. */
#define OF_EITHER_STANDING                                                                                   \
    "SELECT * FROM (" ENTRIES(ANY_VESSEL, "standing = :standing AND standing <> :also",                      \
                              ANY_ID) ") AS one "                                                            \
                                      "UNION ALL SELECT * FROM (" ENTRIES(                                   \
                                          ANY_VESSEL, "standing = :also",                                    \
                                          ANY_ID) ") AS other "                                              \
                                                  "ORDER BY time DESC, key DESC LIMIT :n"

/* Ids keep their case, but people type them without it. */
static const char *id_meant(Work *work, OceanEntryKind kind, const char *id)
{
    bool as_typed = !*id || db_number(work->tx,
                                      "SELECT 1 FROM ocean_entries WHERE flow = :flow AND shelf = :kind AND "
                                      "key >= :id AND key < :past LIMIT 1",
                                      work->flow, (int)kind, id, PARAM(past, text_past(id, work->arena)));
    return as_typed ? id : name_folded(str_of(id), work->arena);
}

json_t *entries_list(Work *work, OceanEntryKind kind, const EntryFilter *filter, const Page *page)
{
    const char *sql = *filter->id       ? ENTRIES(ANY_VESSEL, ANY_STANDING, "key >= :id AND key < :past")
                      : *filter->vessel ? ENTRIES("vessel = :vessel", ANY_STANDING, ANY_ID)
                      : filter->standing >= 0 ? OF_EITHER_STANDING
                                              : ENTRIES(ANY_VESSEL, ANY_STANDING, ANY_ID);
    const char *after = strchr(page->after, '.'), *id = id_meant(work, kind, filter->id);
    bool is_off = kind == ENTRY_OTT && (filter->standing == SHORT || filter->standing == OVER);
    int also = is_off ? SHORT_AND_OVER : -1;
    Rows rows = db_query(work->tx, sql, work->flow, (int)kind, filter->vessel, filter->standing, also, id,
                         PARAM(past, text_past(id, work->arena)), filter->from,
                         PARAM(until, page_key(page, 0, filter->until)), PARAM(after, after ? after + 1 : ""),
                         PARAM(n, page_rows(page)));
    json_t *items = json_array();
    OceanEntry entry = {0};
    for (int64_t n = 0; n < page->limit && entry_next(&rows, &entry); n++)
        json_array_append_new(items, entry_json(&entry));
    return json_pack("{so ss?}", "items", items, "next",
                     (int64_t)rows.n > page->limit
                         ? arena_printf(work->arena, "%" PRId64 ".%s", entry.time, entry.key)
                         : NULL);
}

json_t *history_list(Work *work, const char *ott, const Page *page)
{
    Rows rows =
        db_query(work->tx,
                 "SELECT id, time, words FROM ocean_history WHERE flow = :flow AND ott = :ott "
                 "AND unindexed(id) < :before ORDER BY unindexed(id) DESC LIMIT :n",
                 work->flow, ott, PARAM(before, page_key(page, 0, INT64_MAX)), PARAM(n, page_rows(page)));
    json_t *items = json_array();
    const char *words = NULL;
    for (int64_t id = 0, time = 0; rows_next(&rows, &id, &time, &words);)
        json_array_append_new(items, json_pack("{sI so ss}", "id", (json_int_t)id, "time",
                                               json_time(time, work->arena), "words", words));
    return page_json(page, items, "id", NULL);
}
