/* A pin that an operator posts. It is checked against the stored legs, and then arrives as a sheet. */
#include "flow/ocean/hub/views.h"
#include "http/submit.h"

typedef struct {
    const char *container, *delta, *load_time, *end, *call;
} PinRequest;

static bool is_for_origin(const PinRequest *pin)
{
    return g_str_equal(pin->end, "origin");
}

/* As a run compares them: by their actual arrivals, if both have one. */
static bool comes_after(const json_t *destination, const json_t *origin)
{
    bool actual = json_text_at(destination, "actual_arrival") && json_text_at(origin, "actual_arrival");
    const char *time = actual ? "actual_arrival" : "arrival";
    return g_strcmp0(json_text_at(destination, time), json_text_at(origin, time)) > 0;
}

/* A destination that the rules chose is chosen afresh for another origin, so only a pinned one is in the way.
 */
static void check_call(Work *work, Request *request, const json_t *leg)
{
    const PinRequest *pin = request->state;
    const char *vessel = json_text_at(leg, "vessel");
    json_auto_t *call = call_find(calls_by_id(calls_of(work, vessel), work->arena), str_of(pin->call));
    const json_t *other_end = json_object_get(leg, is_for_origin(pin) ? "destination" : "origin");
    const json_t *other = json_object_get(other_end, "call");
    if (json_is_null(call))
        request_refuse(request, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s has no call %s.", vessel, pin->call);
    else if (!is_for_origin(pin) && json_is_object(other) && !comes_after(call, other))
        request_refuse(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                       "A destination must come after the origin, call %s, and %s does not.",
                       json_text_at(other, "id"), pin->call);
    else if (is_for_origin(pin) && g_strcmp0(json_text_at(other_end, "rule"), "pinned") == 0 &&
             !comes_after(other, call))
        request_refuse(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                       "An origin must come before the pinned destination, call %s, and %s does not.",
                       json_text_at(other, "id"), pin->call);
}

/* Whether there is a pin with this very time, which may have lost its leg. */
static bool is_listed(Work *work, const PinRequest *pin)
{
    const Str values[] = {[PIN_CONTAINER] = str_of(pin->container),
                          [PIN_DELTA] = str_of(pin->delta),
                          [PIN_LOAD_TIME] = str_of(pin->load_time),
                          [PIN_END] = arena_upper(work->arena, str_of(pin->end))};
    OceanEntry entry;
    return entry_fetch(work, ENTRY_PIN, fact_key(FACT_PIN, values, work->arena), &entry);
}

static void check_pin(Tx *tx, Request *request)
{
    const PinRequest *pin = request->state;
    Work work = flow_work(request->flow, tx);
    if (!*pin->call && is_listed(&work, pin))
        return;
    json_auto_t *legs = *pin->container ? legs_of(&work, LEG_CONTAINER, pin->container)
                                        : legs_of(&work, LEG_DELTA, pin->delta);
    EACH_IN (leg, json_object_get(legs, "items")) {
        if (g_strcmp0(json_text_at(json_object_get(leg, "origin"), "time"), pin->load_time) != 0)
            continue;
        if (*pin->call)
            check_call(&work, request, leg);
        return;
    }
    request_refuse(request, MHD_HTTP_NOT_FOUND, "%s%s has no leg with that `load_time`.", pin->container,
                   pin->delta);
}

static Str pin_sheet(const PinRequest *pin, Arena *arena)
{
    Table table = {TABLE_CSV, arena_string(arena)};
    const Str cells[] = {str_of(pin->container), str_of(pin->delta), str_of(pin->load_time), str_of(pin->end),
                         str_of(pin->call)};
    table_add_names(&table, "container,delta,load_time,end,pinned_call");
    table_add(&table, cells, G_N_ELEMENTS(cells));
    return str_of_string(table.text);
}

void pin_post(Request *request)
{
    PinRequest *pin = request->state = arena_make(request->arena, PinRequest, 1);
    *pin = (PinRequest){"", ""};
    if (!request_unpack(request, "{s?s s?s ss ss ss !}", "container", &pin->container, "delta", &pin->delta,
                        "load_time", &pin->load_time, "end", &pin->end, "call", &pin->call))
        return;
    pin->container = container_typed(pin->container, request->arena);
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
