/* The API of an ocean flow. A pin is checked here, and then goes the way of any other arrival. */
#include "flow/ocean/hub/report.h"
#include "http/submit.h"

#define OCEAN_PATH "/api/v1/flows/*/ocean"

enum { DAYS_AROUND = 30, MAX_PIN = 2048 };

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

static json_t *list_shelf(Tx *tx, Request *request, Shelf shelf, int standing, const char *id)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    int64_t last = time_argument(request, "to");
    EntryFilter filter = {name_of(request, request_argument(request, "vessel")), id ? id : "", standing,
                          time_argument(request, "from"), last ? last + DAY_SECONDS : INT64_MAX};
    return entries_list(&work, shelf, &filter, &page);
}

static json_t *list_otts(Tx *tx, Request *request)
{
    return list_shelf(tx, request, SHELF_OTTS, request_choice(request, "standing", ott_standing_names),
                      request_argument(request, "id"));
}

static json_t *list_groups(Tx *tx, Request *request)
{
    int code = request_choice(request, "code", fault_codes + 1);
    return list_shelf(tx, request, SHELF_EXCEPTIONS, code < 0 ? -1 : code + 1, NULL);
}

static bool fetch(Work *work, Request *request, Shelf shelf, Entry *entry)
{
    const char *key = request->operands[1];
    if (entry_fetch(work, shelf, key, entry))
        return true;
    if (shelf == SHELF_OTTS)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no OTT %s now.", key);
    else
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no such group of exceptions now.");
    return false;
}

static json_t *get_ott(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Entry ott;
    return fetch(&work, request, SHELF_OTTS, &ott) ? ott_explain(&work, &ott) : NULL;
}

static json_t *list_legs(Tx *tx, Request *request, Shelf shelf)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    Entry entry;
    return fetch(&work, request, shelf, &entry)
               ? legs_list(&work, &entry, request_argument(request, "type"), &page)
               : NULL;
}

static json_t *list_ott_legs(Tx *tx, Request *request)
{
    return list_legs(tx, request, SHELF_OTTS);
}

static json_t *list_group_legs(Tx *tx, Request *request)
{
    return list_legs(tx, request, SHELF_EXCEPTIONS);
}

static json_t *list_history(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    return history_list(&work, request->operands[1], &page);
}

static const char *container_of(Request *request, const char *text)
{
    GString *number = g_string_assign(arena_string(request->arena), name_of(request, text));
    g_string_replace(number, " ", "", 0);
    g_string_replace(number, "-", "", 0);
    return number->str;
}

static json_t *get_container(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    return legs_of(&work, LEG_CONTAINER, container_of(request, request->operands[1]));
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

typedef struct {
    const char *container, *delta, *load_time, *end, *call;
} Pin;

static bool has_call(Work *work, const json_t *leg, const char *id)
{
    json_auto_t *call = call_find(calls_of(work, json_text_at(leg, "vessel")), str_of(id));
    return !json_is_null(call);
}

static void check_pin(Tx *tx, Request *request)
{
    const Pin *pin = request->state;
    Work work = flow_work(request->flow, tx);
    json_auto_t *legs = *pin->container ? legs_of(&work, LEG_CONTAINER, pin->container)
                                        : legs_of(&work, LEG_DELTA, pin->delta);
    EACH_IN (leg, json_object_get(legs, "items")) {
        if (g_strcmp0(json_text_at(json_object_get(leg, "origin"), "time"), pin->load_time) != 0)
            continue;
        if (*pin->call && !has_call(&work, leg, pin->call))
            request_refuse(request, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s has no call %s.",
                           json_text_at(leg, "vessel"), pin->call);
        return;
    }
    request_refuse(request, MHD_HTTP_NOT_FOUND, "%s%s has no leg with that `load_time`.", pin->container,
                   pin->delta);
}

static Str pin_sheet(const Pin *pin, Arena *arena)
{
    Table table = {TABLE_CSV, arena_string(arena)};
    const Str cells[] = {str_of(pin->container), str_of(pin->delta), str_of(pin->load_time), str_of(pin->end),
                         str_of(pin->call)};
    table_add_names(&table, "container,delta,load_time,end,pinned_call");
    table_add(&table, cells, G_N_ELEMENTS(cells));
    return str_of_string(table.text);
}

static void post_pin(Request *request)
{
    Pin *pin = request->state = arena_make(request->arena, Pin, 1);
    *pin = (Pin){"", ""};
    if (!request_unpack(request, "{s?s s?s ss ss ss !}", "container", &pin->container, "delta", &pin->delta,
                        "load_time", &pin->load_time, "end", &pin->end, "call", &pin->call))
        return;
    pin->container = container_of(request, pin->container);
    if (!*pin->container == !*pin->delta)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "Give either a `container` or a `delta`.");
    else if (!g_str_equal(pin->end, "origin") && !g_str_equal(pin->end, "destination"))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The `end` must be origin or destination.");
    else
        request_answer_from_store(request, check_pin);
    if (request->status)
        return;
    request_submit_act(request, "pins.csv", pin_sheet(pin, request->arena));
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
    &(const Route){"GET", OCEAN_PATH "/sheets/*", READERS, admit, .read = get_sheet},
    &(const Route){"POST", OCEAN_PATH "/pins", OPERATORS, admit, .handle = post_pin, .max_body = MAX_PIN},
    NULL,
};
