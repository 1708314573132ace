/* What `serve` keeps running: a hub, its workers and its server. A reload puts a new hub in the old one's
 * place. The server stays, with its socket and its connections, and a request ends on the hub that it began
 * on. So does a worker's turn. */
#pragma once

#include "app/commands.h"
#include "engine/schedule/workers.h"
#include "http/server.h"

typedef struct {
    const Call *call;
    Hub *hub;
    Server *server;   /* NULL with no `listen`. */
    Workers *workers; /* NULL until the store is ready. */
    GQueue editions;  /* Each configuration that is still in use, with its hub. */
} Service;

/* Reads the configuration, and makes the first hub. */
bool service_open(Service *service, GError **error);

/* Reads the configuration again. If that fails, all goes on as before, under an alert. */
bool service_reload(Service *service, GError **error);

/* For every second: keeps in step with the other nodes, and frees the former hubs that nothing uses. */
void service_tend(Service *service);

/* Once the server and the workers have stopped. */
void service_clear(Service *service);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Service, service_clear)
