#include "http/listen.h"

#include "base/file.h"
#include "base/log.h"

#include <netdb.h>
#include <netinet/in.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

/* Returns the host, or NULL. */
static char *split(const char *address, const char **port)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
        return NULL;
    *port = colon + 1;
    if (address[0] == '[' && colon[-1] == ']')
        return g_strndup(address + 1, (size_t)(colon - address) - 2);
    return address + strcspn(address, ":/") == colon ? g_strndup(address, (size_t)(colon - address)) : NULL;
}

bool listen_address_is_valid(const char *address)
{
    const char *port;
    g_autofree char *host = split(address, &port);
    return host != NULL;
}

static void announce(int fd)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool v6 = address.ss_family == AF_INET6;
    log_event(LOG_NOTE, "listening on http://%s%s%s:%s", v6 ? "[" : "", host, v6 ? "]" : "", port);
    if (!g_str_has_prefix(host, "127.") && !g_str_equal(host, "::1"))
        log_event(LOG_WARNING,
                  "tokens and messages cross the network in the clear; put a TLS proxy in front");
}

int listen_open(const char *address, GError **error)
{
    const char *port = NULL;
    g_autofree char *host = split(address, &port);
    g_autoptr(AddressInfo) found = NULL;
    int failure = getaddrinfo(host, port, &(AddressInfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure) {
        fail(error, ERROR_SETUP, "cannot listen on %s: %s", address, gai_strerror(failure));
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        fail_errno(error, ERROR_SETUP, "cannot listen on %s", address);
        fd_close(&fd);
        return -1;
    }
    announce(fd);
    return fd;
}
