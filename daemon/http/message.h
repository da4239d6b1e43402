/* Requests and replies as plain data, which any thread may work on. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define HTTP_JSON "application/json"
#define HTTP_TEXT "text/plain; charset=utf-8"

struct http_request {
    char *method; /* HEAD arrives as GET */
    char *path;
    json_t *query;
    json_t *headers;  /* names in lower case */
    const char *body; /* the server's; followed by a zero byte */
    size_t body_length;
};

struct http_reply {
    unsigned status;
    const char *content_type;
    json_t *headers; /* optional */
    struct text body;
};

void http_request_fini(struct http_request *request);
void http_reply_fini(struct http_reply *reply);
void http_reply_set_header(struct http_reply *reply, const char *name, const char *value);
/* As RFC 9457 has it. */
json_t *http_problem_of(const struct error *error);
/* Makes the reply that. Headers already set are kept. */
void http_reply_problem(struct http_reply *reply, const struct error *error);

struct http_preference {
    double quality; /* 0 when it is not listed */
    size_t place;
};

/* How much a header such as Accept wants `name`. */
struct http_preference http_preference(const char *header, const char *name);
