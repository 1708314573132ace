/* What a route is. */
#pragma once

#include "engine/arrival.h"
#include "ops/token.h"

enum { MAX_OPERANDS = 5 };

typedef struct {
    Hub *hub;
    Arena *arena;
    const char *operands[MAX_OPERANDS]; /* What stood for each `*` of the path, as UTF-8; then NULL. */
    Caller caller;
    const Flow *flow; /* Set by request_admit_flow. */

    int64_t max_body; /* Set by admit; 0 refuses any. */
    Draft *body;      /* For a route that writes. */
    Str bytes;        /* The body for any other, which is held in memory. */
    void *state;      /* The route's own. */

    unsigned status; /* 0 until it is answered. */
    const char *answer;
} Request;

#define ROLE_BIT(role) (1U << (role))

#define READERS (ROLE_BIT(AS_VIEWER) | ROLE_BIT(AS_OPERATOR) | ROLE_BIT(AS_ADMIN))
#define SENDERS (ROLE_BIT(AS_PARTNER) | ROLE_BIT(AS_OPERATOR) | ROLE_BIT(AS_ADMIN))

typedef struct Route {
    const char *method;
    const char *path; /* A segment may be `*`. */
    unsigned roles;   /* Who may call it; 0 for anyone, with no sign-in. */

    /* Optional. Runs before the body is read, and may answer. It does not block. */
    void (*admit)(Request *request);

    /* Optional. A WriteFn whose argument is the request. */
    WriteFn *write;

    /* Answers. It may block, unless it follows a `write`, which is durable by then. */
    void (*handle)(Request *request);
} Route;

/* NULL if there is none. */
const char *request_header(const Request *request, const char *name);
const char *request_argument(const Request *request, const char *name);

/* For admit, where the first operand is a flow's name: finds that flow, or refuses. `kind` may be NULL. */
bool request_admit_flow(Request *request, const FlowKind *kind);

/* The start of an arrival that the request brings for its flow. */
Incoming request_incoming(const Request *request, const char *name);

/* The body as a JSON object; or NULL, after refusing. */
json_t *request_json(Request *request);

/* Takes `json`. */
void request_answer(Request *request, unsigned status, json_t *json);

/* Answers {"error": ...}. */
void request_refuse(Request *request, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Answers 422, with {"error": ..., "problems": [...]}. */
void request_refuse_problems(Request *request, const Problems *problems);

/* Answers that the fault is ours. Its words go to the log, not to a stranger. */
void request_fail(Request *request, const GError *error);

/* Runs `read` in a read transaction, whose rows last as long as the request. */
bool request_read(Request *request, void (*read)(Tx *tx, Request *request), GError **error);

/* The same for a `read` that may answer. If the store fails, that is the answer. */
void request_answer_from_store(Request *request, void (*read)(Tx *tx, Request *request));

extern const Route health_route, arrivals_route;
