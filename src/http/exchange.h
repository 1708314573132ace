/* A request and its connection. Only http/ includes this.
 *
 * One thread at a time has an exchange: the one that watches its connection, or while it is suspended,
 * whichever it was last handed to. */
#pragma once

#include "base/thread_pool.h"
#include "engine/process/outcome.h"
#include "http/connection_limit.h"
#include "http/server.h"
#include "http/throttle.h"

struct Server {
    Arena *arena;         /* It keeps all the credentials that a connection may have. */
    pthread_mutex_t lock; /* Of the next two, which a reload replaces. */
    Hub *hub;
    Credentials *credentials;
    const Route *const *routes;
    struct MHD_Daemon *daemon;
    ThreadPool *lanes[N_LANES];
    OutcomeWatch *outcomes;
    ConnectionLimit limit;
    Throttle *throttle;
    bool reads_are_quick; /* The store is a local file. */
    atomic_bool stopping;
    atomic_int n_suspended;
    atomic_int n_owed; /* Requests that have come whole, and whose answers have yet to leave. */
    atomic_int n_lingering;
};

typedef struct Download Download;

typedef struct {
    const char *type, *attachment;
    Str bytes;
    Download *download; /* In place of `bytes`; or NULL. */
    Headers headers;
} Answer;

typedef struct Exchange Exchange;
typedef void ExchangeStep(Exchange *exchange);

struct Exchange {
    Request request;
    Answer answer;
    Server *server;
    struct MHD_Connection *connection;
    ConnectionSlot *slot;
    const Route *route;

    enum { PHASE_ADMITTING, PHASE_RECEIVING, PHASE_RECEIVED } phase;
    bool admitted;
    int64_t declared; /* Content-Length; -1 for a body in chunks. */
    int64_t received;
    GString *pending;      /* What the draft has yet to get. */
    Write write;           /* The route's, once it has been posted. */
    PasswordTry *password; /* NULL until one is checked. */
    Db *db;                /* Set while the thread that watches the connection reads for it. */

    atomic_bool suspended;
    HttpLane lane; /* Where `step` waits or runs. */
    ExchangeStep *step;
    ThreadJob job;
    int64_t queued_at;

    /* A step may set this. It is then called once the step has returned, to hand the exchange on or resume
     * it. */
    ExchangeStep *sequel;
};

/* Finds the route, or else refuses. */
void exchange_route(Exchange *exchange, const char *method, const char *path);

/* Steps. */

/* Checks the caller, unless that is done, and the size so far. */
void exchange_admit(Exchange *exchange);

/* Admits, and passes on the pending bytes. Once all have come, it has the route write or answer. */
void exchange_advance(Exchange *exchange);

/* A sequel: has a route that does not write give its answer, in its lane. */
void exchange_queue_for_route(Exchange *exchange);

/* Finds who is calling, and refuses one who may not use the route. */
void exchange_sign_in(Exchange *exchange);

/* Answering. */

/* Answers a request whose route's write has ended. */
void exchange_conclude(Exchange *exchange);

enum MHD_Result exchange_respond(Exchange *exchange);
struct MHD_Response *download_response(Exchange *exchange);

/* Lanes. */

void lanes_start(Server *server, const DbPool *readers);
void lanes_stop(Server *server);
HttpLane lane_of_route(const Route *route);

/* Begins a read of the kind, and with the time limit, that the exchange's lane has. */
Tx *exchange_read(Exchange *exchange, Arena *arena);

/* For the thread that watches the connection. If the server is stopping, it refuses the request and returns
 * false. */
bool exchange_suspend(Exchange *exchange);

/* Each of these three hands a suspended exchange on, so its caller must not touch that again. */

/* Has a thread of `lane` run `step`, and then proceed. If the lane is full, the answer is 503. */
void exchange_queue(Exchange *exchange, HttpLane lane, ExchangeStep *step);

/* Calls the sequel, or with none resumes. */
void exchange_proceed(Exchange *exchange);
void exchange_resume(Exchange *exchange);
