/* The socket that the server listens on, and its certificate. */
#pragma once

#include "engine/config.h"

#include <microhttpd.h>

/* HOST:PORT, where an IPv6 host stands in brackets. */
bool listen_address_is_valid(const char *address);

/* Returns the socket, or -1. It logs the address, since port 0 stands for any that is free. */
int listen_open(const Config *config, GError **error);

enum { N_TLS_OPTIONS = 4 };

/* Reads and checks the certificate and its key, for MHD_OPTION_ARRAY. `tls` may be NULL. */
bool listen_tls_options(const Tls *tls, struct MHD_OptionItem options[static N_TLS_OPTIONS], Arena *arena,
                        GError **error);
