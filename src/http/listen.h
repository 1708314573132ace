/* The socket that the server listens on, and its certificate. */
#pragma once

#include "config/config.h"

#include <gnutls/gnutls.h>

/* Whether people reach the hub by HTTPS: its own, or a proxy's. */
bool listen_is_secure(const Config *config);

/* Returns the socket, or -1. It logs the address, since port 0 stands for any that is free. */
int listen_open(const Config *config, GError **error);

/* A certificate and its key. */
typedef struct gnutls_certificate_credentials_st Credentials;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Credentials, gnutls_certificate_free_credentials)

Credentials *credentials_read(const Tls *tls, GError **error);
