/* The API of a trips flow. A change is checked here, and then goes the way of any other arrival. */
#include "engine/flow.h"
#include "flow/trips/hub/condition.h"
#include "flow/trips/hub/describe.h"
#include "flow/trips/hub/list.h"
#include "flow/trips/hub/log.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/resend.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/json.h"
#include "flow/trips/rules/owners.h"
#include "flow/trips/trips.h"
#include "format/json/values.h"
#include "http/submit.h"

#include <microhttpd.h>

#define TRIPS_PATH "/api/v1/flows/*/trips"
#define TRIP_PATH TRIPS_PATH "/*/*"
#define ORDER_PATH TRIP_PATH "/orders/*"

/* The members that the address gives, after the flow. */
static const char *const addressed[] = {"schedule", "trip_id", "oms_ref"};

/* The message that the request would become, as far as its sender and its conditions tell. */
static Message message_of(Request *request)
{
    Message message = {.file = "",
                       .origin = request_incoming(request, NULL).origin,
                       .headers = request_conditions(request),
                       .problems.arena = request->arena};
    message_set_sender(&message, request->flow);
    return message;
}

static const TripRules *rules_of_sender(Request *request)
{
    return &((const TripSettings *)message_of(request).settings)->rules;
}

static void admit(Request *request)
{
    if (request_admit_flow(request, &trips_flow))
        request->max_body = rules_of_sender(request)->reading.max_record;
}

static void refuse_unknown_trip(Request *request)
{
    request_refuse(request, MHD_HTTP_NOT_FOUND, "Schedule %s has no trip %s.", request->operands[1],
                   request->operands[2]);
}

static json_t *get_trip(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    json_t *report = describe_trip(&work, trip_key(request->operands[1], request->operands[2], work.arena));
    if (!report)
        refuse_unknown_trip(request);
    else
        request_set_header(request, MHD_HTTP_HEADER_ETAG,
                           arena_printf(work.arena, "\"%s\"", json_text_at(report, "version")));
    return report;
}

static json_t *list_trips(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    TripFilter filter = {request_argument(request, "schedule"), request_argument(request, "id"),
                         request_argument(request, "day"), request_flag(request, "failed")};
    if (!!filter.schedule + !!filter.id + !!filter.day + filter.failed > 1)
        request_refuse(request, MHD_HTTP_BAD_REQUEST,
                       "Give only one of `schedule`, `id`, `day` and `failed`.");
    return trips_list(&work, &filter, &page);
}

static json_t *list_records(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    int status = request_choice(request, "status", record_status_names);
    RecordFilter filter = {status < 0 ? RECORD_ANY : (RecordStatus)status, .limit = page_rows(&page),
                           .before_round = page_key(&page, 0, 0), .before_id = page_key(&page, 1, 0)};
    json_auto_t *oldest_first = records_list(&work, &filter);
    json_t *items = json_array();
    EACH_IN (record, oldest_first)
        json_array_insert(items, 0, record);
    return page_json(&page, items, "round", "id");
}

static void choose_trips(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Strs *trips = request->state;
    if (!request->operands[1]) {
        *trips = records_trips_to_come(&work);
        return;
    }
    Board board = board_new(work.arena);
    const char *key = trip_key(request->operands[1], request->operands[2], work.arena);
    if (stored_trip(&work, &board, key))
        list_add(work.arena, trips, str_of(key));
    else
        refuse_unknown_trip(request);
}

static void resend(Request *request)
{
    Strs *trips = request->state = arena_make(request->arena, Strs, 1);
    request_answer_from_store(request, choose_trips);
    if (request->status)
        return;
    g_autoptr(GError) error = NULL;
    if (resend_trips(request->hub, request->flow, trips, request->caller.name, &error))
        request_answer(request, MHD_HTTP_OK, json_pack("{sI}", "count", (json_int_t)trips->n));
    else
        request_fail(request, error);
}

static void check_order(Request *request, const TripChange *change, const Trip *trip, const Placing *placing)
{
    const PlacingState *now = &placing->now;
    bool is_as_filed = request->caller.role == AS_PARTNER && now->filed_on == trip;
    Problems problems = {.arena = request->arena};
    if (change->kind == CHANGE_DELETE_ORDER && now->trip != trip && !is_as_filed)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "The trip has no order %s.", request->operands[3]);
    else if (change->kind == CHANGE_PUT_ORDER && !placing_is_known(placing) &&
             !change_check_new_order(change, "", &problems))
        request_refuse_problems(request, &problems);
}

/* Refuses what would only be refused when it ran. While messages wait, they may yet bring what the change
 * needs. A repeated request gets its first answer. One that its sender has no right to make goes on, whatever
 * else is wrong with it, and becomes a case. */
static void check_subject(Tx *tx, Request *request)
{
    const TripChange *change = request->state;
    Incoming incoming = request_incoming(request, NULL);
    Message message = message_of(request);
    bool makes_trip = change->kind == CHANGE_TRIP || change->kind == CHANGE_HEADING;
    Work work = flow_work(request->flow, tx);
    if ((makes_trip && message.headers.n == 0) || work_has_waiting(&work) ||
        arrival_key_came_before(tx, &incoming))
        return;

    Board board = board_new(work.arena);
    stored_load_subjects(&work, &board, &change, 1);
    if (!message_check_sends(&message, NULL) || !owners_check(&board, change, &message))
        return;
    const Trip *trip = board_trip(&board, change->trip);
    const char *unmet = condition_unmet(&board, change, &message);
    if (unmet)
        request_refuse(request, MHD_HTTP_PRECONDITION_FAILED, "%s", unmet);
    else if (!makes_trip && (!trip->known || (trip->deleted && change->kind != CHANGE_DELETE)))
        refuse_unknown_trip(request);
    else if (change_is_of_order(change))
        check_order(request, change, trip, board_placing_in(&board, change, change->orders.items[0].oms_ref));
}

static bool add_address(Request *request, json_t *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(addressed); i++) {
        const char *name = addressed[i], *value = request->operands[i + 1];
        const json_t *given = json_object_get(object, name);
        if (given && !value)
            request_refuse(request, MHD_HTTP_BAD_REQUEST,
                           "A trip has no %s. Put its orders in a list, `orders`.", name);
        else if (given && g_strcmp0(json_as_cell(given, request->arena), value) != 0)
            request_refuse(request, MHD_HTTP_BAD_REQUEST, "The body has another %s than the address.", name);
        else if (value)
            json_object_set_new(object, name, json_string(value));
    }
    return !request->status;
}

static const char *deed_of(const TripChange *change, Arena *arena)
{
    if (change->kind == CHANGE_PUT_ORDER)
        return arena_printf(arena, "put order %s on trip %s", change->orders.items[0].oms_ref, change->trip);
    if (change->kind == CHANGE_DELETE_ORDER)
        return arena_printf(arena, "took order %s off trip %s", change->orders.items[0].oms_ref,
                            change->trip);
    return arena_printf(arena, "%s trip %s", change->kind == CHANGE_DELETE ? "deleted" : "set", change->trip);
}

static void submit(Request *request, json_t *object)
{
    if (!object || !add_address(request, object))
        return;
    Str body = str_of(json_indented(object, request->arena));
    const TripRules *rules = rules_of_sender(request);
    Problems problems = {.arena = request->arena};
    TripChange *change = request->state = change_from_json(rules, body, "", &problems);
    if (change->refused) {
        request_refuse_problems(request, &problems);
        return;
    }
    request_answer_from_store(request, check_subject);
    if (!request->status)
        request_submit_change(request, "trip.json", body, deed_of(change, request->arena));
}

static void put_subject(Request *request)
{
    json_auto_t *object = request_json(request);
    submit(request, object);
}

static void delete_subject(Request *request)
{
    json_auto_t *object = json_pack("{sb}", "deleted", true);
    submit(request, object);
}

const Route *const trips_routes[] = {
    &(const Route){"GET", TRIPS_PATH, READERS, admit, .read = list_trips},
    &(const Route){"GET", TRIPS_PATH "/records", READERS, admit, .read = list_records},
    &(const Route){"POST", TRIPS_PATH "/resend", OPERATORS, admit, .handle = resend},
    &(const Route){"POST", TRIP_PATH "/resend", OPERATORS, admit, .handle = resend},
    &(const Route){"GET", TRIP_PATH, READERS, admit, .read = get_trip},
    &(const Route){"PUT", TRIP_PATH, SENDERS, admit, .handle = put_subject},
    &(const Route){"DELETE", TRIP_PATH, SENDERS, admit, .handle = delete_subject},
    &(const Route){"PUT", ORDER_PATH, SENDERS, admit, .handle = put_subject},
    &(const Route){"DELETE", ORDER_PATH, SENDERS, admit, .handle = delete_subject},
    NULL,
};
