/* What a route is. */
#pragma once

#include "auth/caller.h"
#include "engine/intake/arrival.h"
#include "http/lane.h"

#include <microhttpd.h>

enum { MAX_OPERANDS = 5, MAX_FORM = 64 * 1024 };

typedef struct {
    Hub *hub;
    Arena *arena;
    const char *operands[MAX_OPERANDS]; /* What stood for each `*` of the path, as UTF-8; then NULL. */
    Caller caller;
    const Flow *flow; /* Set by request_admit_flow. */

    int64_t max_body; /* The route's, unless admit changes it. */
    Draft *body;      /* For a route that writes. */
    Str bytes;        /* The body for any other, which is held in memory. */
    void *state;      /* The route's own. */

    unsigned status; /* 0 until it is answered. */
} Request;

#define ROLE_BIT(role) (1U << (role))

#define ADMINS ROLE_BIT(AS_ADMIN)
#define OPERATORS (ROLE_BIT(AS_OPERATOR) | ADMINS)
#define READERS (ROLE_BIT(AS_VIEWER) | OPERATORS)
#define SENDERS (ROLE_BIT(AS_PARTNER) | OPERATORS)
#define EVERYONE (READERS | SENDERS | ROLE_BIT(AS_DRIVER))

/* docs/openapi.yaml has each, and a test holds the two together. */
typedef struct Route {
    const char *method;
    const char *path; /* A segment may be `*`. Of routes that match, the first in the list counts. */
    unsigned roles;   /* Who may call it; 0 for anyone, with no sign-in. */

    /* Optional. Runs before the body is read, and may answer. It does not block. */
    void (*admit)(Request *request);

    /* Optional. A WriteFn whose argument is the request. */
    WriteFn *write;

    /* Answers. It may block, unless it follows a `write`, which is durable by then. */
    void (*handle)(Request *request);

    /* In place of `handle`: gives the answer from a snapshot, unless it answers itself or the transaction
     * fails. */
    json_t *(*read)(Tx *tx, Request *request);

    /* Optional, for a route with no roles: whether `handle` will make no more than a small read for this
     * request. Where the store is a local file, that then runs on the thread that watches the connections. */
    bool (*is_quick)(Request *request);

    HttpLane lane;    /* Where `handle` or `read` runs, if the route does not write. */
    int64_t max_body; /* 0 refuses any. */
    bool storeless;   /* It works before the store is ready. */

    /* Its answers go without the headers that guard a browser, which would outweigh a poll's. */
    bool is_terse;
} Route;

/* Asking. Those that can refuse do nothing to a request that is answered already, so a route may make several
 * such calls and then look at `status` once. */

/* NULL if there is none. */
const char *request_header(const Request *request, const char *name);
const char *request_argument(const Request *request, const char *name);

/* Refuses if it is missing. With `choices` it must be one of those. */
const char *request_need(Request *request, const char *name, const char *const *choices);

/* An argument's place among `choices`; -1 if there is none. */
int request_choice(Request *request, const char *name, const char *const *choices);
/* An argument that is a whole number; 0 if there is none. */
int64_t request_number(Request *request, const char *name);

/* An argument that is true, false, 1 or 0. */
bool request_flag(Request *request, const char *name);

/* An operand that is an id. */
int64_t request_id(Request *request, size_t operand);

/* The arguments `after` and `limit`. */
Page request_page(Request *request);

/* For admit, where the first operand is a flow's name: finds that flow, or refuses. `kind` may be NULL. */
bool request_admit_flow(Request *request, const FlowKind *kind);
void request_admit_any_flow(Request *request);

/* The start of an arrival that the request brings for its flow. */
Incoming request_incoming(const Request *request, const char *name);

/* The same for a PUT or a DELETE of one record, as JSON. An operator's is an edit, and a partner's is data.
 */
Incoming request_incoming_change(const Request *request, const char *name);

/* The body as a JSON object; or NULL, after refusing. It reads the store, to bring the flow's code tables up
 * to date for the checks on that body. */
json_t *request_json(Request *request);

/* Reads the body by a format of json_unpack, or refuses. What it gives lasts as long as the request. */
bool request_unpack(Request *request, const char *format, ...);

/* Runs `read` in a read transaction, whose rows last as long as the request. The route's lane says which
 * connections it may use, and for how long. */
bool request_read(Request *request, void (*read)(Tx *tx, Request *request), GError **error);

/* The same for a `read` that may answer. If the transaction fails, that is the answer. */
void request_answer_from_store(Request *request, void (*read)(Tx *tx, Request *request));

/* Answering. */

/* Takes `json`. */
void request_answer(Request *request, unsigned status, json_t *json);

/* `bytes` must last as long as the request. */
void request_answer_bytes(Request *request, unsigned status, const char *type, Str bytes);

/* Bytes that a browser saves and never shows. */
void request_answer_attachment(Request *request, const char *name, Str bytes);

/* An attachment that is a body in the store, of any size. A big one is read as the client takes it, after
 * `tx` has ended. */
void request_answer_body(Request *request, Tx *tx, const char *name, int64_t body);

/* Adds a header to the answer, or replaces one of the defaults. Both must last as long as the request. */
void request_set_header(Request *request, const char *name, const char *value);

/* Answers {"error": ...}, unless it has been refused already. */
void request_refuse(Request *request, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Answers 422, with {"error": ..., "problems": [...]}. A partner gets its wording. */
void request_refuse_problems(Request *request, const Problems *problems);

/* Answers as the error's code says. Where the fault is ours its words go to the log, not to a stranger. */
void request_fail(Request *request, const GError *error);

/* Answers 200 with {}, or if there is an error with that. Takes the error. */
void request_conclude(Request *request, GError *error);
