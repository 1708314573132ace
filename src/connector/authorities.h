/* The certificate authorities that the system trusts.
 *
 * libcurl parses the whole bundle of them for each endpoint that connects, and keeps that copy while the
 * connection lasts. From a folder with a file for each, it reads only the one that a server's chain needs. */
#pragma once

#include <stdbool.h>

/* Whether libcurl's folder can stand in for its bundle. It cannot where someone has added to the bundle
 * alone, or mounted another over it. */
bool authorities_are_in_folder(void);
