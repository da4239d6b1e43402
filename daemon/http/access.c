#include "http/access.h"
#include "protocol/credential.h"

#include <arpa/inet.h>
#include <string.h>

int access_reload(struct access *access, struct error *error)
{
    if (!access->token_file)
        return 0;
    struct arena arena = {0};
    struct tokens tokens;
    if (tokens_load(&arena, access->token_file, &tokens, error)) {
        arena_fini(&arena);
        return -1;
    }
    arena_fini(&access->arena);
    access->arena = arena;
    access->tokens = tokens;
    return 0;
}

static bool names_loopback(const char *host)
{
    size_t length = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length > strlen(host))
        return false;
    const char *port = host + length + (host[length] == ':');
    LOCAL_ARENA(arena);
    const char *name = arena_printf(&arena, "%.*s", (int)length, host);
    struct in_addr address;
    bool loopback =
        strcasecmp(name, "localhost") == 0 || string_is(name, "[::1]") ||
        (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
    return loopback && strspn(port, "0123456789") == strlen(port);
}

int access_check_host(const struct access *access, const struct http_request *request,
                      struct error *error)
{
    const char *host = http_header(request, "host", NULL);
    if (access->tokens.count || !host || names_loopback(host))
        return 0;
    return error_set(error, ERROR_FORBIDDEN,
                     "The Host \"%.80s\" is not this machine's loopback. Use localhost or "
                     "127.0.0.1, or start benchd with --token-file.",
                     host);
}

static bool is_origin_of(const char *origin, const char *url)
{
    size_t length = strlen(origin);
    return url && strncasecmp(url, origin, length) == 0 && (!url[length] || url[length] == '/');
}

int access_check_origin(const struct access *access, const struct http_request *request,
                        struct error *error)
{
    const char *site = http_header(request, "sec-fetch-site", "none");
    const char *origin = http_header(request, "origin", NULL);
    const char *authority = origin ? strstr(origin, "://") : NULL;
    const char *host = http_header(request, "host", "");
    bool own = authority && (!strcasecmp(authority + 3, host) || is_origin_of(origin, access->url));
    if ((!origin || own) && (string_is(site, "none") || string_is(site, "same-origin")))
        return 0;
    return error_set(error, ERROR_FORBIDDEN, "Requests from a page of another origin are refused.");
}

/* NULL without one. */
static const char *token_of(const struct http_request *request)
{
    const char *header = http_header(request, "authorization", "");
    return strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 + strspn(header + 7, " ") : NULL;
}

struct id access_allocation_of(const struct access *access, const struct http_request *request)
{
    const char *token = token_of(request);
    return access->key && token ? credential_allocation(access->key, token) : (struct id){0};
}

unsigned access_roles_of(const struct access *access, const struct http_request *request)
{
    if (!access->tokens.count)
        return 1U << ROLE_ANYONE | 1U << ROLE_READ | 1U << ROLE_WRITE | 1U << ROLE_AGENT |
               1U << ROLE_RUN;
    if (*access_allocation_of(access, request).text)
        return 1U << ROLE_AGENT;
    unsigned roles = token_of(request) ? tokens_roles_of(access->tokens, token_of(request)) : 0;
    roles |= roles & 1U << ROLE_RUN ? 1U << ROLE_WRITE : 0;
    return roles & 1U << ROLE_WRITE ? roles | 1U << ROLE_READ : roles;
}

int access_check_role(const struct access *access, const struct http_request *request,
                      enum role needed, struct error *error)
{
    unsigned roles = access_roles_of(access, request);
    if (needed == ROLE_ANYONE || roles & 1U << needed)
        return 0;
    if (!roles)
        return error_set(error, ERROR_UNAUTHENTICATED,
                         token_of(request) ? "That token is not known here."
                                           : "Send a token: Authorization: Bearer TOKEN.");
    return error_set(error, ERROR_FORBIDDEN, "This needs a token with the role %s.",
                     role_name(needed));
}
