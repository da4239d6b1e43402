#include "http/listener.h"

#include "base/units.h"
#include "os/os.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool is_loopback(const struct addrinfo *address)
{
    const void *raw = address->ai_addr;
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)raw)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)raw)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static struct addrinfo *resolve(const char *address, struct error *error)
{
    const char *colon = strrchr(address, ':');
    int64_t port = -1;
    if (!colon || colon == address || units_parse_integer(colon + 1, &port) || port < 0 ||
        port > 65535) {
        error_set(error, ERROR_INVALID, "listen: \"%s\" is not HOST:PORT, such as 127.0.0.1:8470",
                  address);
        return NULL;
    }
    int bracketed = address[0] == '[' && colon[-1] == ']';
    char *host = xasprintf("%.*s", (int)(colon - address) - 2 * bracketed, address + bracketed);
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(host, colon + 1, &hints, &found);
    if (failure)
        error_set(error, ERROR_INVALID, "listen: cannot resolve %s: %s", host,
                  gai_strerror(failure));
    free(host);
    return failure ? NULL : found;
}

static int describe(struct listener *listener, const char *scheme)
{
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    char host[64];
    char port[8];
    if (getsockname(listener->fd, (struct sockaddr *)&bound, &length) ||
        getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV))
        return -1;
    snprintf(listener->url, sizeof listener->url,
             bound.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s", scheme, host, port);
    return 0;
}

static int listen_at(struct listener *listener, const struct addrinfo *address, const char *scheme)
{
    const int on = 1;
    /* Connections inherit it, so a stream to a machine that has vanished ends. */
    const int unanswered_ms = 60000;
    listener->fd = socket_open_tcp(address->ai_family, unanswered_ms);
    if (listener->fd >= 0 && !setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) &&
        !bind(listener->fd, address->ai_addr, address->ai_addrlen) &&
        !listen(listener->fd, SOMAXCONN) && !describe(listener, scheme))
        return 0;
    files_close(&listener->fd);
    return -1;
}

static struct addrinfo *resolve_allowed(const char *address, bool loopback_only,
                                        struct error *error)
{
    struct addrinfo *found = resolve(address, error);
    if (!found || !loopback_only || is_loopback(found))
        return found;
    freeaddrinfo(found);
    error_set(error, ERROR_INVALID,
              "%s is reachable from other machines, so it needs --token-file; or listen on "
              "127.0.0.1",
              address);
    return NULL;
}

int listener_check(const char *address, bool loopback_only, struct error *error)
{
    struct addrinfo *found = resolve_allowed(address, loopback_only, error);
    if (!found)
        return -1;
    freeaddrinfo(found);
    return 0;
}

int listener_open(struct listener *listener, const char *address, bool loopback_only,
                  const char *scheme, struct error *error)
{
    struct addrinfo *found = resolve_allowed(address, loopback_only, error);
    if (!found)
        return -1;
    int result = listen_at(listener, found, scheme)
                     ? error_from_errno(error, "cannot listen on %s", address)
                     : 0;
    freeaddrinfo(found);
    return result;
}
