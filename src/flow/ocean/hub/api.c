/* The API of an ocean flow. */
#include "flow/ocean/hub/views.h"

#define OCEAN_PATH "/api/v1/flows/*/ocean"

enum { DAYS_AROUND = 30 };

static void admit(Request *request)
{
    request_admit_flow(request, &ocean_flow);
}

static const char *name_of(Request *request, const char *text)
{
    return name_folded(str_of(text), request->arena);
}

/* A date alone is its start in UTC. 0 if there is no such argument. */
static int64_t time_argument(Request *request, const char *name)
{
    const char *text = request_argument(request, name);
    int64_t time = fact_moment(str_of(text)).seconds;
    if (text && time <= 0)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The argument `%s` must be a date, such as 2026-03-12.",
                       name);
    return time;
}

static json_t *get_summary(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    return ocean_summary(&work);
}

static json_t *list_entries(Tx *tx, Request *request, OceanEntryKind kind, int standing, const char *id)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    int64_t last = time_argument(request, "to");
    EntryFilter filter = {name_of(request, request_argument(request, "vessel")), id ? id : "", standing,
                          time_argument(request, "from"), last ? last + DAY_SECONDS : INT64_MAX};
    return entries_list(&work, kind, &filter, &page);
}

static json_t *list_otts(Tx *tx, Request *request)
{
    return list_entries(tx, request, ENTRY_OTT, request_choice(request, "standing", ott_standing_names),
                        request_argument(request, "id"));
}

static json_t *list_groups(Tx *tx, Request *request)
{
    int code = request_choice(request, "code", fault_codes + 1);
    return list_entries(tx, request, ENTRY_EXCEPTIONS, code < 0 ? -1 : code + 1, NULL);
}

static bool fetch(Work *work, Request *request, OceanEntryKind kind, OceanEntry *entry)
{
    const char *key = request->operands[1];
    if (entry_fetch(work, kind, key, entry))
        return true;
    if (kind == ENTRY_OTT)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no OTT %s now.", key);
    else
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no such group of exceptions now.");
    return false;
}

static json_t *get_ott(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    OceanEntry ott;
    return fetch(&work, request, ENTRY_OTT, &ott) ? ott_explain(&work, &ott) : NULL;
}

static json_t *list_legs(Tx *tx, Request *request, OceanEntryKind kind)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    OceanEntry entry;
    return fetch(&work, request, kind, &entry)
               ? legs_list(&work, &entry, request_argument(request, "type"), &page)
               : NULL;
}

static json_t *list_ott_legs(Tx *tx, Request *request)
{
    return list_legs(tx, request, ENTRY_OTT);
}

static json_t *list_group_legs(Tx *tx, Request *request)
{
    return list_legs(tx, request, ENTRY_EXCEPTIONS);
}

static json_t *list_history(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    return history_list(&work, request->operands[1], &page);
}

static json_t *get_container(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const char *container = container_typed(request->operands[1], request->arena);
    json_t *answer = legs_of(&work, LEG_CONTAINER, container);
    json_object_set_new(answer, "left_out", left_out_of(&work, str_of(container)));
    return answer;
}

static json_t *get_delta(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    return legs_of(&work, LEG_DELTA, request->operands[1]);
}

static json_t *list_calls(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    int64_t around = time_argument(request, "around"), reach = (int64_t)DAYS_AROUND * DAY_SECONDS;
    return calls_list(&work, name_of(request, request->operands[1]), around - reach,
                      around ? around + reach : INT64_MAX);
}

static json_t *get_sheet(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const char *name = request->operands[1];
    if (!g_strv_contains(export_names, name)) {
        request_refuse(request, MHD_HTTP_NOT_FOUND, "The sheets are otts, legs, baseline and exceptions.");
        return NULL;
    }
    Str sheet = export_sheet(&work, name);
    if (!tx_failed(tx))
        request_answer_attachment(request, arena_printf(request->arena, "%s.csv", name), sheet);
    return NULL;
}

static json_t *list_pins(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    return entries_list(&work, ENTRY_PIN,
                        &(EntryFilter){.vessel = "", .id = "", .standing = -1, .until = INT64_MAX}, &page);
}

const Route *const ocean_routes[] = {
    &(const Route){"GET", OCEAN_PATH, READERS, admit, .read = get_summary},
    &(const Route){"GET", OCEAN_PATH "/otts", READERS, admit, .read = list_otts},
    &(const Route){"GET", OCEAN_PATH "/otts/*", READERS, admit, .read = get_ott},
    &(const Route){"GET", OCEAN_PATH "/otts/*/legs", READERS, admit, .read = list_ott_legs},
    &(const Route){"GET", OCEAN_PATH "/otts/*/history", READERS, admit, .read = list_history},
    &(const Route){"GET", OCEAN_PATH "/containers/*", READERS, admit, .read = get_container},
    &(const Route){"GET", OCEAN_PATH "/deltas/*", READERS, admit, .read = get_delta},
    &(const Route){"GET", OCEAN_PATH "/exceptions", READERS, admit, .read = list_groups},
    &(const Route){"GET", OCEAN_PATH "/exceptions/*", READERS, admit, .read = list_group_legs},
    &(const Route){"GET", OCEAN_PATH "/vessels/*/calls", READERS, admit, .read = list_calls},
    &(const Route){"GET", OCEAN_PATH "/sheets/*", READERS, admit, .read = get_sheet, .lane = LANE_EXPORT},
    &(const Route){"GET", OCEAN_PATH "/pins", READERS, admit, .read = list_pins},
    &(const Route){"POST", OCEAN_PATH "/pins", OPERATORS, admit, .handle = pin_post, .max_body = MAX_PIN},
    NULL,
};
