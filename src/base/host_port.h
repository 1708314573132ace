/* An address written as HOST:PORT, where an IPv6 host stands in brackets. */
#pragma once

/* Returns the host, for the caller to free; or NULL if `address` has another form. *port points into it. */
char *host_port_split(const char *address, const char **port);
