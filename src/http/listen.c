#include "http/listen.h"

#include "base/file.h"
#include "base/host_port.h"
#include "base/log.h"

#include <netdb.h>
#include <netinet/in.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

bool listen_is_secure(const Config *config)
{
    return config->tls || str_starts(str_of(config->public_url), STR("https:"));
}

static void announce(int fd, const Config *config)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool v6 = address.ss_family == AF_INET6;
    log_event(LOG_NOTE, "listening on %s://%s%s%s:%s", config->tls ? "https" : "http", v6 ? "[" : "", host,
              v6 ? "]" : "", port);
    if (!listen_is_secure(config) && !g_str_has_prefix(host, "127.") && !g_str_equal(host, "::1"))
        log_event(LOG_WARNING, "passwords and messages cross the network in the clear; set `tls`, or put a "
                               "TLS proxy in front and set `public_url` to its https:// address");
}

int listen_open(const Config *config, GError **error)
{
    const char *address = config->listen, *port = NULL;
    g_autofree char *host = host_port_split(address, &port);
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
    announce(fd, config);
    return fd;
}

static gnutls_datum_t datum_of(Str bytes)
{
    return (gnutls_datum_t){(unsigned char *)bytes.p, (unsigned)bytes.n};
}

Credentials *credentials_read(const Tls *tls, GError **error)
{
    enum { MAX_PEM = 1 << 20 };
    g_autoptr(Arena) arena = arena_new();
    Str cert, key;
    if (!file_read(tls->cert, MAX_PEM, arena, &cert, error) ||
        !file_read(tls->key, MAX_PEM, arena, &key, error))
        return NULL;
    g_autoptr(Credentials) credentials = NULL;
    gnutls_datum_t pair[] = {datum_of(cert), datum_of(key)};
    int result = gnutls_certificate_allocate_credentials(&credentials);
    if (result == 0)
        result = gnutls_certificate_set_x509_key_mem(credentials, &pair[0], &pair[1], GNUTLS_X509_FMT_PEM);
    if (result >= 0)
        return g_steal_pointer(&credentials);
    fail(error, ERROR_SETUP, "`tls` needs a PEM certificate in %s and its key in %s: %s", tls->cert, tls->key,
         gnutls_strerror(result));
    return NULL;
}
