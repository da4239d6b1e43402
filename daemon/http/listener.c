/* The listening socket. */

#include "base/units.h"
#include "http/server.h"
#include "os/os.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

int listener_resolve(struct listener *listener, const char *address, bool loopback_only,
                     struct error *error)
{
    const char *colon = strrchr(address, ':');
    int64_t port = -1;
    if (!colon || colon == address || units_parse_integer(colon + 1, &port) || port < 0 ||
        port > 65535)
        return error_set(error, ERROR_INVALID,
                         "listen: \"%s\" is not HOST:PORT, such as 127.0.0.1:8470", address);
    LOCAL_TEXT(host);
    int bracketed = address[0] == '[' && colon[-1] == ']';
    text_addf(&host, "%.*s", (int)(colon - address) - 2 * bracketed, address + bracketed);
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(text_get(&host), colon + 1, &hints, &found);
    if (failure)
        return error_set(error, ERROR_INVALID, "listen: cannot resolve %s: %s", text_get(&host),
                         gai_strerror(failure));
    *listener = (struct listener){.given = address, .length = found->ai_addrlen, .fd = -1};
    memcpy(&listener->address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    if (!loopback_only || is_loopback(&listener->address))
        return 0;
    return error_set(error, ERROR_INVALID,
                     "%s is reachable from other machines, so it needs --token-file; or listen on "
                     "127.0.0.1",
                     address);
}

int listener_open(struct listener *listener, const char *scheme, struct error *error)
{
    const int on = 1;
    /* Connections inherit it, so a stream to a machine that has vanished ends. */
    const int unanswered_ms = 60000;
    struct sockaddr *address = (struct sockaddr *)&listener->address;
    char host[64];
    char port[8];
    int fd = socket_open_tcp(address->sa_family, unanswered_ms);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) ||
        bind(fd, address, listener->length) || listen(fd, SOMAXCONN) ||
        getsockname(fd, address, &listener->length) ||
        getnameinfo(address, listener->length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV)) {
        files_close(&fd);
        return error_from_errno(error, "cannot listen on %s", listener->given);
    }
    listener->fd = fd;
    snprintf(listener->url, sizeof listener->url,
             address->sa_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s", scheme, host, port);
    return 0;
}
