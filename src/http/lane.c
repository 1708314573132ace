/* Takes a suspended exchange through its steps, each on a thread of its lane. */
#include "base/clock.h"
#include "http/exchange.h"

enum {
    LONGEST_QUEUE = 200,
    QUEUE_GRACE = 5 * SECOND, /* How much longer than one slow read a request may wait for its turn. */
};

typedef struct {
    size_t width; /* 0 if it follows from the console's share of the connections. */
    ReadKind reads;
    bool has_time_limit;
    const char
        *load; /* What fills it, for a 503. With none, only the limit on connections bounds its queue. */
} LaneRules;

static const LaneRules lane_rules[N_LANES] = {
    [LANE_QUICK] = {.width = 64, .reads = READ_QUICK},
    [LANE_PAGE] = {.reads = READ_CONSOLE, .has_time_limit = true, .load = "slow reads"},
    [LANE_ACTION] = {.width = 16,
                     .reads = READ_CONSOLE,
                     .has_time_limit = true,
                     .load = "operators' actions"},
    [LANE_EXPORT] = {.reads = READ_CONSOLE, .load = "exports and previews"},
    [LANE_PASSWORD] = {.width = 2, .reads = READ_QUICK, .load = "passwords to check"},
    [LANE_DOWNLOAD] = {.width = 2, .reads = READ_QUICK},
};

/* Exports have no time limit, so they leave a connection to the pages if there are two. */
static size_t width_of(HttpLane lane, const DbPool *readers)
{
    size_t share = db_pool_share(readers, READ_CONSOLE);
    if (lane_rules[lane].width > 0)
        return lane_rules[lane].width;
    return lane == LANE_EXPORT && share > 1 ? share - 1 : share;
}

void lanes_start(Server *server, const DbPool *readers)
{
    for (HttpLane lane = LANE_QUICK; lane < N_LANES; lane++)
        server->lanes[lane] = thread_pool_new(width_of(lane, readers));
}

void lanes_stop(Server *server)
{
    for (HttpLane lane = LANE_QUICK; lane < N_LANES; lane++)
        thread_pool_free(server->lanes[lane]);
}

HttpLane lane_of_route(const Route *route)
{
    if (route->lane != LANE_USUAL)
        return route->lane;
    if (route->read)
        return LANE_PAGE;
    bool is_for_staff = route->roles && !(route->roles & ~READERS);
    return is_for_staff ? LANE_ACTION : LANE_QUICK;
}

Tx *exchange_read(Exchange *exchange, Arena *arena)
{
    if (exchange->db)
        return db_begin(exchange->db, TX_READ, arena);
    Hub *hub = exchange->request.hub;
    const LaneRules *rules = &lane_rules[exchange->lane];
    Tx *tx = hub_read(hub, rules->reads, arena);
    if (rules->has_time_limit)
        tx_limit_time(tx, hub->config->read_timeout);
    return tx;
}

static void refuse_as_stopping(Exchange *exchange)
{
    request_refuse(&exchange->request, MHD_HTTP_SERVICE_UNAVAILABLE,
                   "The hub is stopping. Try again shortly.");
}

static void refuse_as_busy(Exchange *exchange)
{
    request_refuse(&exchange->request, MHD_HTTP_SERVICE_UNAVAILABLE,
                   "The hub is busy with too many %s. Try again shortly.", lane_rules[exchange->lane].load);
}

bool exchange_suspend(Exchange *exchange)
{
    /* It is counted first, so that server_stop either sees it or is seen. */
    Server *server = exchange->server;
    server->n_suspended++;
    if (server->stopping) {
        server->n_suspended--;
        if (!exchange->request.status)
            refuse_as_stopping(exchange);
        return false;
    }
    connection_limit_touch(&server->limit, exchange->slot, true);
    exchange->suspended = true;
    MHD_suspend_connection(exchange->connection);
    return true;
}

void exchange_resume(Exchange *exchange)
{
    Server *server = exchange->server;
    struct MHD_Connection *connection = exchange->connection;
    connection_limit_touch(&server->limit, exchange->slot, false);
    exchange->suspended = false;
    MHD_resume_connection(connection);
    server->n_suspended--;
}

void exchange_proceed(Exchange *exchange)
{
    ExchangeStep *sequel = exchange->sequel;
    exchange->sequel = NULL;
    if (sequel)
        sequel(exchange);
    else
        exchange_resume(exchange);
}

/* Its caller has probably given up, and to serve it would only keep the queue long. */
static bool has_waited_too_long(const Exchange *exchange)
{
    int64_t longest = exchange->request.hub->config->read_timeout + QUEUE_GRACE;
    return lane_rules[exchange->lane].has_time_limit && clock_steady() - exchange->queued_at > longest;
}

static void run_step(ThreadJob *job)
{
    Exchange *exchange = (Exchange *)((char *)job - offsetof(Exchange, job));
    if (lane_rules[exchange->lane].load && exchange->server->stopping)
        refuse_as_stopping(exchange);
    else if (has_waited_too_long(exchange))
        refuse_as_busy(exchange);
    else
        exchange->step(exchange);
    exchange_proceed(exchange);
}

void exchange_queue(Exchange *exchange, HttpLane lane, ExchangeStep *step)
{
    ThreadPool *threads = exchange->server->lanes[lane];
    exchange->lane = lane;
    if (lane_rules[lane].load && thread_pool_n_queued(threads) >= LONGEST_QUEUE) {
        refuse_as_busy(exchange);
        exchange_resume(exchange);
        return;
    }
    exchange->step = step;
    exchange->queued_at = clock_steady();
    exchange->job = (ThreadJob){.run = run_step, .patience = NEVER};
    thread_pool_add(threads, &exchange->job);
}
