/* The HTTP server. */
#pragma once

#include "http/route.h"

typedef struct Server Server;

/* Listens where the hub's configuration says. Until the hub is enrolled, every answer is 503. `routes` ends
 * with NULL. */
Server *server_start(Hub *hub, const Route *const *routes, GError **error);

/* Answers the requests that are in hand, and then closes. */
void server_stop(Server *server);
