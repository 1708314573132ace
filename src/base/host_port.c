#include "base/host_port.h"

#include <glib.h>
#include <stdint.h>

char *host_port_split(const char *address, const char **port)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
        return NULL;
    *port = colon + 1;
    if (address[0] == '[' && colon[-1] == ']')
        return g_strndup(address + 1, (size_t)(colon - address) - 2);
    return address + strcspn(address, ":/") == colon ? g_strndup(address, (size_t)(colon - address)) : NULL;
}
