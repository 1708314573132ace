/* The listening socket. */
#pragma once

#include "base/error.h"

/* Whether `address` is HOST:PORT or [IPV6]:PORT. */
bool listen_address_is_valid(const char *address);

/* Returns the socket, or -1. Port 0 takes a free one; the log says which. */
int listen_open(const char *address, GError **error);
