/* Who may make a request. Without tokens that is every program on this machine, but no web page of
 * another origin, which a browser would otherwise let reach a loopback port. The checks and the
 * reload belong to the loop's thread. */
#pragma once

#include "base/random.h"
#include "http/message.h"
#include "protocol/tokens.h"

struct access;

/* The strings outlive the access. */
struct access_options {
    const char *token_file; /* optional */
    const char *key_file;   /* optional: signs credentials, and is made when it is missing */
    const char *url;        /* optional: as others reach the hub, perhaps through a proxy */
};

struct access *access_create(const struct access_options *options, struct error *error);
void access_destroy(struct access *access);
/* A file that cannot be used leaves the tokens as they were. */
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

/* The key that signs credentials. */
const struct secret *access_key(const struct access *access);
/* The empty id unless the request has a genuine credential. */
struct id access_allocation_of(const struct access *access, const struct http_request *request);
