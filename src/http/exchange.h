/* A request and its connection. Only http/ includes this. */
#pragma once

#include "base/file.h"
#include "http/connection_limit.h"
#include "http/pool.h"
#include "http/server.h"
#include "http/throttle.h"

enum { MOST_WATCHERS = 4 };

struct Server {
    Arena *arena;         /* It keeps all the credentials that a connection may have. */
    pthread_mutex_t lock; /* Of the next two, which a reload replaces. */
    Hub *hub;
    Credentials *credentials;
    const Route *const *routes;
    struct MHD_Daemon *daemon;
    Pool *pool;
    ConnectionLimit limit;
    Throttle *throttle;
    bool reads_are_quick; /* The store is a local file. */
    atomic_bool stopping;
    atomic_int n_suspended;
    atomic_int n_owed; /* Requests that have come whole, and whose answers have yet to leave. */
    atomic_int n_lingering;
};

typedef struct {
    const char *type, *attachment;
    Str bytes;
    Fd file; /* If it is open, it has the bytes, and `bytes` only their number. */
    Headers headers;
} Answer;

typedef struct {
    Request request;
    Answer answer;
    Server *server;
    struct MHD_Connection *connection;
    ConnectionSlot *slot;
    const Route *route;

    enum { PHASE_ADMITTING, PHASE_RECEIVING, PHASE_RECEIVED } phase;
    atomic_bool suspended;
    bool in_pool;
    bool admitted;
    int64_t declared; /* Content-Length; -1 for a body in chunks. */
    int64_t received;
    GString *pending; /* What the draft has yet to get. */
    Write write;      /* The route's, once it has been posted. */
} Exchange;

/* Finds the route, or else refuses. */
void exchange_route(Exchange *exchange, const char *method, const char *path);

/* These two block. The first checks the caller and the declared size, unless that is done. The second also
 * passes on the pending bytes, and once all have come handles a route that does not write. */
void exchange_admit(Exchange *exchange);
void exchange_advance(Exchange *exchange);

/* Finds who is calling, and refuses one who may not use the route. It blocks. */
void exchange_sign_in(Exchange *exchange);

enum MHD_Result exchange_respond(Exchange *exchange);

/* Answers a request whose write has ended. */
void exchange_conclude(Exchange *exchange);
