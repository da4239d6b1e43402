/* Who may make a request. Without tokens that is every program on this machine, but no web page of
 * another origin, which a browser would otherwise let reach a loopback port. The checks and the
 * reload belong to the loop's thread. */
#pragma once

#include "http/message.h"
#include "protocol/tokens.h"

/* The caller sets the first three, which are optional and outlive it, and frees the arena. */
struct access {
    const char *token_file;
    const char *url;          /* as others reach the hub, perhaps through a proxy */
    const struct secret *key; /* signs credentials */
    struct arena arena;
    struct tokens tokens; /* empty without a token file */
};

/* Reads the tokens. A file that cannot be used leaves the tokens as they were. */
int access_reload(struct access *access, struct error *error);

/* Stops DNS rebinding. With tokens any name is welcome, since a rebound page has no token. */
int access_check_host(const struct access *access, const struct http_request *request,
                      struct error *error);
int access_check_origin(const struct access *access, const struct http_request *request,
                        struct error *error);
/* A bit for each role. That of ROLE_ANYONE says that there are no tokens. */
unsigned access_roles_of(const struct access *access, const struct http_request *request);
int access_check_role(const struct access *access, const struct http_request *request,
                      enum role needed, struct error *error);

/* The empty id unless the request has a genuine credential. */
struct id access_allocation_of(const struct access *access, const struct http_request *request);
