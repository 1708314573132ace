/* The dispatcher's lists: a day's loads, and the drivers. */
#include "flow/epod/hub/stored.h"
#include "flow/epod/hub/tell.h"
#include "http/signin.h"
#include "ops/audit.h"
#include "ops/json.h"

/* Long enough to scan it. Signing on with it gives a token that lasts. */
#define CODE_LIFE (15 * G_TIME_SPAN_MINUTE)

static json_t *list_loads(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    const char *day = request_argument(request, "date");
    Rows rows =
        day ? db_query(tx,
                       "SELECT id FROM epod_loads WHERE flow = :flow AND deleted = 0 AND day <= :day "
                       "AND (day, id) > (:day, :after) ORDER BY day, id LIMIT :n",
                       work.flow, day, page.after, page_rows(&page))
            : db_query(tx,
                       "SELECT id FROM epod_loads WHERE flow = :flow AND (has_work, id) > (1, :after) "
                       "ORDER BY has_work, id LIMIT :n",
                       work.flow, page.after, page_rows(&page));
    Strs ids = rows_texts(rows, work.arena);
    Desk desk = desk_fetch(&work, &ids, &(Strs){0});
    json_t *list = json_array();
    for (size_t i = 0; i < ids.n; i++)
        json_array_append_new(list, load_in_detail(&work, &desk, desk_load(&desk, ids.items[i].p)));
    return page_json(&page, list, "id", NULL);
}

static json_t *list_drivers(Tx *tx, Request *request)
{
    Page page = request_page(request);
    return user_list_for(tx, AS_DRIVER, request->flow->name, &page);
}

/* The code lets its bearer act as the driver, so it must give nothing that the caller lacks. */
static void read_driver(Tx *tx, Request *request)
{
    Account *account = request->state;
    *account = account_read(tx, request->operands[1]);
    const Caller *driver = &account->caller;
    if (!account->hash || driver->role != AS_DRIVER || !caller_may_use(driver, request->flow->name))
        tx_fail(tx, ERROR_NOT_FOUND, "the flow has no driver %s who can sign on", request->operands[1]);
    const Config *config = request->hub->config;
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        if (flow->kind == &epod_flow && caller_may_use(driver, flow->name) &&
            !caller_may_use(&request->caller, flow->name))
            tx_fail(tx, ERROR_REQUEST, "that driver also works for flows that you may not use; ask an admin");
    }
}

static void audit_code(Tx *tx, void *arg)
{
    const Request *request = arg;
    audit_add(tx, request->caller.name, request->flow->name, "made a code that signs %s on",
              request->operands[1]);
}

static void make_code(Request *request)
{
    const Account *account = request->state = arena_make(request->arena, Account, 1);
    g_autoptr(GError) error = NULL;
    const char *token =
        request_read(request, read_driver, &error) && hub_write(request->hub, audit_code, request, &error)
            ? user_sign_in(request->hub, account, CODE_LIFE, request->arena, &error)
            : NULL;
    if (token)
        request_answer(request, MHD_HTTP_OK,
                       json_pack("{ss ss ss so}", "site",
                                 ((const EpodSettings *)request->flow->settings)->site, "user",
                                 account->caller.name, "token", token, "expires",
                                 json_time(clock_now() + CODE_LIFE, request->arena)));
    else
        request_fail(request, error);
}

const Route loads_route = {"GET", EPOD_PATH "/loads", READERS, epod_admit, .read = list_loads};
const Route drivers_route = {"GET", EPOD_PATH "/drivers", READERS, epod_admit, .read = list_drivers};
const Route driver_code_route = {"POST", EPOD_PATH "/drivers/*/code", OPERATORS, epod_admit,
                                 .handle = make_code};
