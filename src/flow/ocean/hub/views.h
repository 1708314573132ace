/* What the API says of the entries. */
#pragma once

#include "flow/ocean/hub/entries.h"
#include "format/json/values.h"
#include "http/route.h"
#include "store/page.h"

/* entry_views.c */

extern const char *const ott_standing_names[];

typedef struct {
    const char *vessel, *id; /* Or empty. `id` is the start of a key. */
    int standing;            /* For exceptions a MoveFault. -1 for any. */
    int64_t from, until;
} EntryFilter;

json_t *ocean_summary(Work *work);

/* OTTs, groups of exceptions or pins, latest first. */
json_t *entries_list(Work *work, OceanEntryKind kind, const EntryFilter *filter, const Page *page);

json_t *history_list(Work *work, const char *ott, const Page *page);

bool entry_fetch(Work *work, OceanEntryKind kind, const char *key, OceanEntry *out);

/* For a query that selects these, and then the body or ''. */
#define ENTRY_COLUMNS "shelf, key, vessel, visit, time, size, standing, head"
bool entry_next(Rows *rows, OceanEntry *out);

/* An OTT with its lines, a group of exceptions, or a pin. */
json_t *entry_json(const OceanEntry *entry);

/* explain.c */

/* The OTT, with what else became of the boxes that each line might have had. */
json_t *ott_explain(Work *work, const OceanEntry *entry);

/* leg_views.c */

static inline const Str *leg_end(const Str *leg, End end)
{
    return leg + LEG_ENDS + (size_t)end * N_END_CELLS;
}

/* Null for an empty one. */
static inline json_t *json_cell(Str cell)
{
    return cell.n > 0 ? json_stringn(cell.p, cell.n) : json_null();
}

json_t *json_seconds(int64_t seconds);

/* The rows of its entry. */
Str calls_of(Work *work, const char *vessel);

/* The cells of each of a vessel's calls, by its id. */
GHashTable *calls_by_id(Str calls, Arena *arena);

/* `calls` is from calls_by_id. Null if there is no such call. */
json_t *call_find(GHashTable *calls, Str id);

/* How many boxes a leg in a group of exceptions stands for. */
int64_t leg_units(Work *work, const Str *leg);

/* The vessel's calls that are planned to arrive in that time, in order. */
json_t *calls_list(Work *work, const char *vessel, int64_t from, int64_t until);

/* Of an OTT or a group, which `type` narrows unless it is NULL. */
json_t *legs_list(Work *work, const OceanEntry *entry, const char *type, const Page *page);

/* The legs whose cell `owner`, LEG_CONTAINER or LEG_DELTA, is `name`, with their exceptions. Latest first. */
json_t *legs_of(Work *work, size_t owner, const char *name);

/* vessel_lookup.c */

/* A container's number as it is stored. */
const char *container_typed(const char *text, Arena *arena);

/* It may give more than those. */
Strs vessels_that_had(Work *work, size_t owner, const char *name);

/* left_out.c */

/* The container's moves that count nowhere and are no exceptions, each with its reason. Latest first. */
json_t *left_out_of(Work *work, Str container);

/* pinning.c */

enum { MAX_PIN = 2048 }; /* Bytes of the request. */

void pin_post(Request *request);

/* export.c */

extern const char *const export_names[];

/* One of those, as CSV with the columns of the command's file. */
Str export_sheet(Work *work, const char *name);
