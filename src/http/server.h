/* The HTTP server. */
#pragma once

#include "http/listen.h"
#include "http/route.h"

typedef struct Server Server;

/* Listens where the hub's configuration says. Until the hub is enrolled, every answer is 503. `routes` ends
 * with NULL. */
Server *server_start(Hub *hub, const Route *const *routes, GError **error);

/* Gives new requests to `hub`, and new connections `credentials`, which it takes and which may be NULL. The
 * former hub must last until its `n_users` is 0. */
void server_renew(Server *server, Hub *hub, Credentials *credentials);

/* Answers the requests that are in hand, and then closes. Those that still wait in a slow lane get 503, and a
 * download of several pieces breaks off. */
void server_stop(Server *server);
