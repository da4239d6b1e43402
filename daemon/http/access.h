/* Who may make a request. Without tokens that is every program on this machine, but no web page of
 * another origin, which a browser would otherwise let reach a loopback port. */
#pragma once

#include "http/message.h"

enum role { ROLE_ANYONE, ROLE_READ, ROLE_WRITE, ROLE_AGENT };

struct access;

/* `token_file` may be NULL. */
struct access *access_create(const char *token_file, struct error *error);
void access_destroy(struct access *access);

/* Stops DNS rebinding. With tokens any name is welcome, since a rebound page has no token. */
int access_check_host(const struct access *access, const struct http_request *request,
                      struct error *error);
int access_check_origin(const struct http_request *request, struct error *error);
int access_check_role(const struct access *access, const struct http_request *request,
                      enum role needed, struct error *error);
