/* What a route is. */
#pragma once

#include "engine/body.h"
#include "ops/token.h"

typedef struct {
    Hub *hub;
    Arena *arena;
    const char *operand; /* What stood for the path's `*`. */
    Caller caller;

    int64_t max_body; /* Set by admit; 0 refuses any. */
    Draft *body;      /* For write and handle. */
    void *state;      /* The route's own. */

    unsigned status; /* 0 until it is answered. */
    const char *answer;
} Request;

#define ROLE_BIT(role) (1U << (role))

typedef struct {
    const char *method;
    const char *path; /* One segment may be `*`. */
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

/* Takes `json`. */
void request_answer(Request *request, unsigned status, json_t *json);

/* Answers {"error": ...}. */
void request_refuse(Request *request, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Answers that the fault is ours. Its words go to the log, not to a stranger. */
void request_fail(Request *request, const GError *error);

/* Runs `read` in a read transaction, whose rows last as long as the request. */
bool request_read(Request *request, void (*read)(Tx *tx, Request *request), GError **error);

extern const Route health_route, arrivals_route;
