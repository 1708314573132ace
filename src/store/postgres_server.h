/* Finds the server that a PostgreSQL URL leads to, and keeps a process's connections on it.
 *
 *  1. Only a server that takes writes is used, whatever the URL asks for.
 *  2. All connections with one URL are on one server. So reads, writes and claims see the same store.
 *  3. Each connection has a session to itself, which a pooler in transaction mode does not give. */
#pragma once

#include "base/error.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* The error has only the reason. It is an ERROR_SETUP if to wait would not help. */
PGconn *postgres_server_connect(const char *url, GError **error);

/* Takes NULL too. */
void postgres_server_disconnect(PGconn *connection);

/* Whether the connection has been ended from outside. It must be idle. */
bool postgres_server_hung_up(const PGconn *connection);

/* As of its last answer. */
bool postgres_server_is_read_only(const PGconn *connection);

/* For a server that has turned read-only. Ends all connections with this one's URL, even those that are idle
 * or in another thread's hands. */
void postgres_server_leave(const PGconn *connection);
