#include "http/access.h"

#include "base/files.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TOKEN = 255 };

struct token {
    enum role role;
    char padded[LONGEST_TOKEN + 1];
};

struct access {
    struct token *tokens;
    size_t count;
};

static const char *const role_names[] = {
    [ROLE_READ] = "read", [ROLE_WRITE] = "write", [ROLE_AGENT] = "agent"};

/* Returns what is wrong with the line, never quoting it: it may hold a secret. */
static const char *add_token(struct access *access, char *line)
{
    char *rest;
    const char *role = strtok_r(line, " \t", &rest);
    const char *secret = strtok_r(NULL, " \t", &rest);
    if (!secret || strtok_r(NULL, " \t", &rest))
        return "expected ROLE TOKEN";
    if (strlen(secret) > LONGEST_TOKEN)
        return "the token is longer than 255 bytes";
    struct token token = {0};
    for (enum role known = ROLE_READ; known <= ROLE_AGENT; known++)
        if (strcasecmp(role, role_names[known]) == 0)
            token.role = known;
    if (!token.role)
        return "the role must be read, write or agent";
    memcpy(token.padded, secret, strlen(secret) + 1);
    access->tokens = xrealloc(access->tokens, (access->count + 1) * sizeof token);
    access->tokens[access->count++] = token;
    return NULL;
}

static int take_line(void *access, char *line, struct error *error)
{
    const char *problem = add_token(access, line);
    return problem ? error_set(error, ERROR_INVALID, "%s", problem) : 0;
}

struct access *access_create(const char *token_file, struct error *error)
{
    struct access *access = xcalloc(1, sizeof *access);
    if (!token_file)
        return access;
    if (files_each_line(token_file, take_line, access, error) == 0) {
        if (access->count)
            return access;
        error_set(error, ERROR_INVALID, "%s holds no token; add a line such as: write SECRET",
                  token_file);
    }
    access_destroy(access);
    return NULL;
}

void access_destroy(struct access *access)
{
    if (access)
        free(access->tokens);
    free(access);
}

static bool names_loopback(const char *host)
{
    size_t length = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length > strlen(host))
        return false;
    const char *port = host + length + (host[length] == ':');
    char *name = xasprintf("%.*s", (int)length, host);
    struct in_addr address;
    bool loopback =
        strcasecmp(name, "localhost") == 0 || string_is(name, "[::1]") ||
        (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
    free(name);
    return loopback && strspn(port, "0123456789") == strlen(port);
}

int access_check_host(const struct access *access, const struct http_request *request,
                      struct error *error)
{
    const char *host = json_get_text(request->headers, "host");
    if (access->count || !host || names_loopback(host))
        return 0;
    return error_set(
        error, ERROR_FORBIDDEN,
        "The Host \"%.80s\" is not this machine's loopback. Use localhost or 127.0.0.1, "
        "or start benchd with --token-file.",
        host);
}

int access_check_origin(const struct http_request *request, struct error *error)
{
    const char *site = json_get_text_or(request->headers, "sec-fetch-site", "none");
    const char *origin = json_get_text(request->headers, "origin");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    const char *host = json_get_text_or(request->headers, "host", "");
    bool own_origin = !origin || (authority && strcasecmp(authority + 3, host) == 0);
    if (own_origin && (string_is(site, "none") || string_is(site, "same-origin")))
        return 0;
    return error_set(error, ERROR_FORBIDDEN, "Requests from a page of another origin are refused.");
}

/* Takes the same time whichever token matches, and however much of it. */
static unsigned roles_of(const struct access *access, const char *secret)
{
    char padded[LONGEST_TOKEN + 1] = {0};
    if (strlen(secret) > LONGEST_TOKEN)
        return 0;
    memcpy(padded, secret, strlen(secret) + 1);
    unsigned roles = 0;
    for (const struct token *token = access->tokens; token < access->tokens + access->count;
         token++) {
        volatile unsigned difference = 0;
        for (size_t i = 0; i < sizeof padded; i++)
            difference |= (unsigned char)(padded[i] ^ token->padded[i]);
        roles |= (unsigned)(difference == 0) << token->role;
    }
    return roles;
}

int access_check_role(const struct access *access, const struct http_request *request,
                      enum role needed, struct error *error)
{
    if (!access->count || needed == ROLE_ANYONE)
        return 0;
    const char *header = json_get_text_or(request->headers, "authorization", "");
    if (strncasecmp(header, "Bearer ", 7) != 0)
        return error_set(error, ERROR_UNAUTHENTICATED,
                         "Send a token: Authorization: Bearer TOKEN.");
    unsigned roles = roles_of(access, header + 7 + strspn(header + 7, " "));
    if (!roles)
        return error_set(error, ERROR_UNAUTHENTICATED, "That token is not known here.");
    if (roles & 1U << ROLE_WRITE)
        roles |= 1U << ROLE_READ;
    if (roles & 1U << needed)
        return 0;
    return error_set(error, ERROR_FORBIDDEN, "This needs a token with the role %s.",
                     role_names[needed]);
}
