/* The API of an air flow. An act is checked here, and then goes the way of any other arrival. */
#include "flow/air/air.h"
#include "flow/air/hub/act.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/outbox.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/view.h"
#include "format/json/values.h"
#include "http/submit.h"

#define MASTERS_PATH "/api/v1/flows/*/masters"
#define MASTER_PATH MASTERS_PATH "/*"
#define HOUSE_PATH MASTER_PATH "/houses/*"

static void admit(Request *request)
{
    const char *master = request->operands[1];
    if (request_admit_flow(request, &air_flow) && master && !key_is_master_number(str_of(master)))
        request_refuse(request, MHD_HTTP_NOT_FOUND, "Write a master's number as in 020-12345675.");
}

/* Reading */

/* The start of a master's number, from however a person wrote it. */
static const char *number_start(const char *typed, Arena *arena)
{
    GString *start = arena_string(arena);
    for (const char *p = typed; *p; p++)
        if (*p != '-' && *p != ' ')
            g_string_append_printf(start, start->len == PREFIX_DIGITS ? "-%c" : "%c", *p);
    return start->str;
}

static json_t *list_masters(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    const char *typed = request_argument(request, "number");
    bool only_blocked = request_flag(request, "blocked");
    if (typed && only_blocked)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "Give `number` or `blocked`, but not both.");
    ListedMasters masters = typed ? masters_starting(&work, number_start(typed, work.arena), &page)
                                  : masters_latest(&work, only_blocked, &page);
    size_t n = MIN(masters.n, (size_t)page.limit);
    json_t *items = json_array();
    for (size_t i = 0; i < n; i++) {
        json_auto_t *master = master_to_json(&work, masters.items[i].number);
        if (!only_blocked || g_strcmp0(json_text_at(master, "state"), "blocked") == 0)
            json_array_append(items, master);
    }
    return json_pack("{so ss?}", "items", items, "next",
                     masters.n > n ? masters.items[n - 1].position : NULL);
}

static json_t *need_master(Work *work, const Request *request)
{
    json_t *master = master_to_json(work, str_of(request->operands[1]));
    if (!master)
        tx_fail(work->tx, ERROR_NOT_FOUND, "this flow has no master %s", request->operands[1]);
    return master;
}

static json_t *show_master(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    json_t *master = need_master(&work, request);
    Ints cases = masters_cases(&work, str_of(request->operands[1]));
    json_object_set_new(master, "cases", work_cases_to_json(&work, &cases));
    return master;
}

static Strs keys_of_undelivered(Work *work, Str master)
{
    Strs keys = {0};
    StoredHouses open = outbox_houses(work, master);
    for (const StoredHouse *stored = open.items; stored < open.items + open.n; stored++) {
        const Undelivered *undelivered = copies_foremost(&stored->copies)->undelivered;
        if (undelivered && undelivered->state != OUTPUT_WAITING)
            list_add(work->arena, &keys, str_of(stored->house.key.text));
    }
    return keys;
}

static json_t *list_houses(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    Str master = str_of(request->operands[1]);
    bool only_blocked = request_flag(request, "blocked");
    Strs undelivered = only_blocked ? keys_of_undelivered(&work, master) : (Strs){0};
    StoredHouses houses = stored_page(&work, master, only_blocked ? &undelivered : NULL, &page);
    outbox_fill(&work, &houses);
    json_t *items = json_array();
    for (size_t i = 0; i < houses.n; i++)
        json_array_append_new(items, house_to_json(&work, &houses.items[i]));
    return page_json(&page, items, "house", NULL);
}

/* Fails the transaction if there is none. */
static const StoredHouse *need_house(Work *work, const Request *request)
{
    HouseKey key;
    StoredHouses found = {0};
    if (key_parse(str_of(request->operands[1]), str_of(request->operands[2]), &key))
        found = stored_by_keys(work, &(Strs){(Str[]){str_of(key.text)}, 1});
    if (found.n == 0)
        tx_fail(work->tx, ERROR_NOT_FOUND, "master %s has no house %s that has loaded", request->operands[1],
                request->operands[2]);
    outbox_fill(work, &found);
    return found.n > 0 ? found.items : NULL;
}

static json_t *show_house(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const StoredHouse *stored = need_house(&work, request);
    return stored ? house_to_json_in_full(&work, stored) : NULL;
}

/* Acting */

static void check_subject(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    if (request->operands[2])
        need_house(&work, request);
    else
        json_decref(need_master(&work, request));
}

/* A house that is only in the hospital can be cancelled too. */
static void check_cancellable(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    HouseKey key;
    if (!key_parse(str_of(request->operands[1]), str_of(request->operands[2]), &key) ||
        !refusals_have(&work, &key))
        need_house(&work, request);
}

/* `members` are those that the act takes from the request's body; or NULL if it takes no body. */
static void submit(Request *request, AirActKind kind, const char *const *members)
{
    json_auto_t *given = members ? request_json(request) : NULL;
    if (!request->status)
        request_answer_from_store(request, kind == ACT_CANCEL ? check_cancellable : check_subject);
    if (request->status)
        return;

    Arena *arena = request->arena;
    json_auto_t *object = json_pack("{ss ss ss*}", "action", air_acts[kind].action, "master",
                                    request->operands[1], "house", request->operands[2]);
    for (; members && *members; members++)
        json_object_set(object, *members, json_object_get(given, *members));
    Problems problems = {.arena = arena};
    if (air_act_read(request->flow, kind, object, "", &problems))
        request_submit_act(request, arena_printf(arena, "%s.json", air_acts[kind].action),
                           str_of(json_indented(object, arena)));
    else
        request_refuse_problems(request, &problems);
}

static void enter(Request *request)
{
    submit(request, ACT_ENTER, CHOICES("pieces", "weight", "unit"));
}

static void cancel(Request *request)
{
    submit(request, ACT_CANCEL, NULL);
}

static void restore(Request *request)
{
    submit(request, ACT_RESTORE, NULL);
}

static void keep(Request *request)
{
    submit(request, ACT_KEEP, NULL);
}

static void clear(Request *request)
{
    submit(request, ACT_CLEAR, NULL);
}

static void send_now(Request *request)
{
    submit(request, ACT_SEND, NULL);
}

static void choose_route(Request *request)
{
    submit(request, ACT_ROUTE, CHOICES("origin", "destination"));
}

const Route *const air_routes[] = {
    &(const Route){"GET", MASTERS_PATH, READERS, admit, .read = list_masters},
    &(const Route){"GET", MASTER_PATH, READERS, admit, .read = show_master},
    &(const Route){"POST", MASTER_PATH "/send", OPERATORS, admit, .handle = send_now},
    &(const Route){"PUT", MASTER_PATH "/route", OPERATORS, admit, .handle = choose_route,
                   .max_body = MAX_ACT / 2},
    &(const Route){"POST", MASTER_PATH "/clear", OPERATORS, admit, .handle = clear},
    &(const Route){"GET", MASTER_PATH "/houses", READERS, admit, .read = list_houses},
    &(const Route){"GET", HOUSE_PATH, READERS, admit, .read = show_house},
    &(const Route){"PUT", HOUSE_PATH "/goods", OPERATORS, admit, .handle = enter, .max_body = MAX_ACT / 2},
    &(const Route){"POST", HOUSE_PATH "/cancel", OPERATORS, admit, .handle = cancel},
    &(const Route){"POST", HOUSE_PATH "/restore", OPERATORS, admit, .handle = restore},
    &(const Route){"POST", HOUSE_PATH "/keep", OPERATORS, admit, .handle = keep},
    &(const Route){"POST", HOUSE_PATH "/clear", OPERATORS, admit, .handle = clear},
    NULL,
};
