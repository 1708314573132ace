/* The dispatcher's lists: a day's loads and its counts, and the drivers. */
#include "engine/flow.h"
#include "flow/epod/hub/view.h"
#include "flow/epod/hub/workset_store.h"
#include "format/json/values.h"
#include "http/signin.h"

/* Long enough to scan it. Signing on with it gives a token that lasts. */
#define CODE_LIFE (15 * G_TIME_SPAN_MINUTE)

/* These are for a query that has `epod_loads l`. */
#define OF_THE_DAY "l.flow = :flow AND l.deleted = 0 AND l.day = :day"
#define UNASSIGNED "unindexed(l.has_work) = 1 AND l.driver = ''"
#define BEHIND "unindexed(l.has_work) = 1 AND l.driver <> '' AND l.seen < l.planned"
#define UNKNOWN_DRIVER                                                                                       \
    "unindexed(l.has_work) = 1 AND l.driver <> '' AND unindexed_text(l.driver_key) NOT IN :drivers"

/* These are for one that has `epod_attempts j`, and the first two `epod_loads l` or `epod_days d`. */
#define ON_THE_LOAD "j.flow = l.flow AND j.load_id = l.id AND j.past = 0"
#define ON_THE_PAST_DAY "j.flow = d.flow AND j.load_id = d.id AND j.past = 1 AND j.day = d.day"
#define IS_SHORT                                                                                             \
    "EXISTS (SELECT 1 FROM epod_results r WHERE r.id = j.result AND unindexed_text(r.goods) <> 'whole')"
#define IS_WANTED "(j.status = :only OR (:only = 'short' AND " IS_SHORT "))"

static Strs names_in(GHashTable *drivers, Arena *arena)
{
    Strs names = {0};
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, drivers);
    for (void *name; g_hash_table_iter_next(&iter, &name, NULL);)
        list_add(arena, &names, str_of(name));
    return names;
}

static Rows loads_of_day(Work *work, const char *day, const char *only, const Page *page, GHashTable *drivers)
{
    if (only && !g_strv_contains(
                    CHOICES("P", "I", "C", "X", "short", "unassigned", "unknown_driver", "behind"), only))
        tx_fail(work->tx, ERROR_REQUEST,
                "only must be P, I, C, X, short, unassigned, unknown_driver or behind");
    Strs names = g_strcmp0(only, "unknown_driver") == 0 ? names_in(drivers, work->arena) : (Strs){0};
    return db_query(
        work->tx,
        "SELECT id FROM (SELECT id FROM epod_loads l WHERE flow = :flow AND deleted = 0 AND day <= :day "
        "AND (day, id) > (:day, :after) AND (:only = '' OR (:only = 'unassigned' AND " UNASSIGNED
        ") OR (:only = 'behind' AND " BEHIND ") OR (:only = 'unknown_driver' AND " UNKNOWN_DRIVER
        ") OR EXISTS (SELECT 1 FROM epod_attempts j WHERE " ON_THE_LOAD " AND " IS_WANTED ")) "
        "ORDER BY day, id LIMIT :n) present UNION "
        "SELECT id FROM (SELECT id FROM epod_days d WHERE flow = :flow AND day = :day AND id > :after "
        "AND EXISTS (SELECT 1 FROM epod_attempts j WHERE " ON_THE_PAST_DAY " AND (:only = '' OR " IS_WANTED
        ")) ORDER BY id LIMIT :n) earlier ORDER BY id LIMIT :n",
        work->flow, day, page->after, PARAM(only, only ? only : ""), PARAM(drivers, db_texts(&names)),
        PARAM(n, page_rows(page)));
}

static Rows open_loads(Work *work, const char *before, const Page *page)
{
    return db_query(work->tx,
                    "SELECT id FROM epod_loads WHERE flow = :flow AND (has_work, id) > (1, :after) "
                    "AND (:before = '' OR unindexed_text(day) < :before) ORDER BY has_work, id LIMIT :n",
                    work->flow, page->after, PARAM(before, before ? before : ""), PARAM(n, page_rows(page)));
}

static json_t *list_loads(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    Page page = request_page(request);
    const char *day = request_argument(request, "date");
    GHashTable *drivers = known_drivers(&work);
    Rows rows = day ? loads_of_day(&work, day, request_argument(request, "only"), &page, drivers)
                    : open_loads(&work, request_argument(request, "before"), &page);
    Strs ids = rows_texts(rows, work.arena);

    /* A load that has left the day is shown as it was then. */
    GHashTable *sets = arena_table(work.arena);
    Workset present = workset_fetch_loads(&work, &ids);
    workset_split_by_load(&present, sets);
    if (day) {
        Workset past = workset_fetch_past(&work, &ids, day);
        workset_split_by_load(&past, sets);
    }
    json_t *list = json_array();
    for (size_t i = 0; i < ids.n; i++) {
        const Workset *set = g_hash_table_lookup(sets, ids.items[i].p);
        if (set)
            json_array_append_new(list, load_in_detail(&work, set, set->loads.items[0], drivers));
    }
    return page_json(&page, list, "id", NULL);
}

static void set_count(json_t *counts, const char *name, int64_t n)
{
    json_object_set_new(counts, name, json_integer(n));
}

static void count_jobs(Work *work, const char *day, json_t *counts)
{
    json_t *jobs = json_pack("{si si si si}", "P", 0, "I", 0, "C", 0, "X", 0);
    Rows rows =
        db_query(work->tx,
                 "SELECT status, COUNT(*), COUNT(CASE WHEN " IS_SHORT " THEN 1 END) FROM ("
                 "SELECT j.status, j.result FROM epod_loads l CROSS JOIN epod_attempts j WHERE " OF_THE_DAY
                 " AND " ON_THE_LOAD " UNION ALL SELECT j.status, j.result FROM epod_days d "
                 "CROSS JOIN epod_attempts j WHERE d.flow = :flow AND d.day = :day AND " ON_THE_PAST_DAY
                 ") j GROUP BY status",
                 work->flow, day);
    const char *status;
    int64_t all_short = 0;
    for (int64_t n, n_short; rows_next(&rows, &status, &n, &n_short);) {
        set_count(jobs, status, n);
        all_short += n_short;
    }
    json_object_set_new(counts, "jobs", jobs);
    set_count(counts, "short", all_short);
}

static void count_open_loads(Work *work, const char *day, json_t *counts)
{
    Strs drivers = names_in(known_drivers(work), work->arena);
    int64_t unassigned = 0, behind = 0, unknown = 0, left_open = 0, undated = 0;
    Rows rows = db_query(work->tx,
                         "SELECT COUNT(CASE WHEN day = :day AND " UNASSIGNED " THEN 1 END), "
                         "COUNT(CASE WHEN day = :day AND " BEHIND " THEN 1 END), "
                         "COUNT(CASE WHEN day = :day AND " UNKNOWN_DRIVER " THEN 1 END), "
                         "COUNT(CASE WHEN day < :day THEN 1 END), COUNT(CASE WHEN day = '' THEN 1 END) "
                         "FROM epod_loads l WHERE has_work = 1 AND unindexed_text(flow) = :flow",
                         day, db_texts(&drivers), work->flow);
    rows_next(&rows, &unassigned, &behind, &unknown, &left_open, &undated);
    set_count(counts, "unassigned", unassigned);
    set_count(counts, "behind", behind);
    set_count(counts, "unknown_driver", unknown);
    set_count(counts, "left_open", left_open);
    set_count(counts, "undated", undated);
}

static json_t *show_day(Tx *tx, Request *request)
{
    Work work = flow_work(request->flow, tx);
    const char *day = request->operands[1];
    json_t *counts = json_object();
    set_count(counts, "loads",
              db_number(tx,
                        "SELECT (SELECT COUNT(*) FROM epod_loads l WHERE " OF_THE_DAY ") + (SELECT COUNT(*) "
                        "FROM epod_days d WHERE flow = :flow AND day = :day AND " HAS_PAST_JOBS ")",
                        work.flow, day));
    count_open_loads(&work, day, counts);
    count_jobs(&work, day, counts);
    set_count(counts, "conflicts",
              db_number(tx,
                        "SELECT COUNT(*) FROM epod_results WHERE flow = :flow AND conflict IS NOT NULL "
                        "AND settled IS NULL",
                        work.flow));
    set_count(counts, "cases", work_count_cases(&work));
    return counts;
}

static json_t *list_drivers(Tx *tx, Request *request)
{
    Page page = request_page(request);
    return user_list_for(tx, AS_DRIVER, flow_name(request->flow), &page);
}

/* A load may spell its driver in another case than the account does. */
static Account drivers_account(Tx *tx, const char *flow, const char *name)
{
    Account account = account_read(tx, name);
    json_auto_t *drivers = account.hash ? NULL : user_list_for(tx, AS_DRIVER, flow, WHOLE_LIST);
    EACH_IN (driver, json_object_get(drivers, "items"))
        if (!account.hash && names_equal(json_text_at(driver, "name"), name))
            account = account_read(tx, json_text_at(driver, "name"));
    return account;
}

/* The code lets its bearer act as the driver, so it must give nothing that the caller lacks. */
static void read_driver(Tx *tx, Request *request)
{
    Account *account = request->state;
    *account = drivers_account(tx, flow_name(request->flow), request->operands[1]);
    const Caller *driver = &account->caller;
    if (!account->hash || driver->role != AS_DRIVER || !caller_may_use(driver, flow_name(request->flow)))
        tx_fail(tx, ERROR_NOT_FOUND, "the flow has no driver %s who can sign on", request->operands[1]);
    Flows flows = config_flows_of_kind(request->hub->config, &epod_flow, request->arena);
    for (size_t i = 0; i < flows.n; i++) {
        const char *flow = flow_name(flows.items[i]);
        if (caller_may_use(driver, flow) && !caller_may_use(&request->caller, flow))
            tx_fail(tx, ERROR_REQUEST, "that driver also works for flows that you may not use; ask an admin");
    }
}

static void audit_code(Tx *tx, void *arg)
{
    const Request *request = arg;
    audit_add(tx, request->caller.name, flow_name(request->flow), "made a code that signs %s on",
              ((const Account *)request->state)->caller.name);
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
                                 ((const EpodSettings *)flow_settings(request->flow))->site, "user",
                                 account->caller.name, "token", token, "expires",
                                 json_time(clock_now() + CODE_LIFE, request->arena)));
    else
        request_fail(request, error);
}

const Route loads_route = {"GET", EPOD_PATH "/loads", READERS, epod_admit, .read = list_loads};
const Route day_route = {"GET", EPOD_PATH "/days/*", READERS, epod_admit, .read = show_day};
const Route drivers_route = {"GET", EPOD_PATH "/drivers", READERS, epod_admit, .read = list_drivers};
const Route driver_code_route = {"POST", EPOD_PATH "/drivers/*/code", OPERATORS, epod_admit,
                                 .handle = make_code};
